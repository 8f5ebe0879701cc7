package web

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/flint/flint/storage/internal/transport"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/storage/store/storetest"
)

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func signed(server *httptest.Server) string {
	return strings.Replace(server.URL, "://", "://me:HUSH@", 1) + "/file?signature=HUSH"
}

func content(w http.ResponseWriter, r *http.Request, text string) {
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(text))
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
	for ; err != nil; err = errors.Unwrap(err) {
		if strings.Contains(err.Error(), "HUSH") {
			t.Errorf("%q shows a secret", err)
		}
	}
}

func TestContract(t *testing.T) {
	files := map[string][]byte{
		"empty": {}, "a+b": []byte("0123456789"), "d/größe 1": bytes.Repeat([]byte("abc"), 99_999),
	}
	held := fstest.MapFS{}
	for name, data := range files {
		held[name] = &fstest.MapFile{Data: data, ModTime: time.Now()}
	}
	for name, ranges := range map[string]bool{"ranges": true, "no ranges": false} {
		t.Run(name, func(t *testing.T) {
			server := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if !ranges {
					r.Header.Del("Range")
				}
				http.FileServerFS(held).ServeHTTP(w, r)
			})
			storetest.RunReadOnly(t, New(), server.URL, files)
			info, err := New().Stat(t.Context(), server.URL+"/a+b")
			if err != nil || (info.Size != store.UnknownSize) != ranges {
				t.Errorf("Stat gives %+v, %v", info, err)
			}
		})
	}
}

func TestReadsArePinned(t *testing.T) {
	const monday, tuesday = "Mon, 01 Jan 2024 00:00:00 GMT", "Tue, 02 Jan 2024 00:00:00 GMT"
	type file struct{ etag, date, text string }
	for name, test := range map[string]struct {
		before, after file
		want          error
	}{
		"etag":      {file{`"1"`, monday, "abc"}, file{`"2"`, monday, "xyz"}, store.ErrChanged},
		"weak etag": {file{`W/"1"`, monday, "abc"}, file{`W/"2"`, monday, "abc"}, nil},
		"date":      {file{"", tuesday, "abc"}, file{"", monday, "xyz"}, store.ErrChanged},
		"size":      {file{"", "", "abc"}, file{"", "", "abcd"}, store.ErrChanged},
		"shorter":   {file{"", "", "abc"}, file{"", "", "a"}, store.ErrChanged},
	} {
		for _, obeys := range []bool{true, false} {
			t.Run(name, func(t *testing.T) {
				var requests atomic.Int32
				server := serve(t, func(w http.ResponseWriter, r *http.Request) {
					current := test.after
					if requests.Add(1) == 1 {
						current = test.before
					}
					if !obeys {
						r.Header.Del("If-Match")
					}
					w.Header().Set("ETag", current.etag)
					w.Header().Set("Last-Modified", current.date)
					content(w, r, current.text)
				})
				info, err := New().Stat(t.Context(), signed(server))
				wantError(t, err, nil)
				_, err = New().Read(t.Context(), info, 1, 2)
				wantError(t, err, test.want)
			})
		}
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func TestFailures(t *testing.T) {
	status := func(code int, header ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			for i := 0; i < len(header); i += 2 {
				w.Header().Set(header[i], header[i+1])
			}
			w.WriteHeader(code)
			_, _ = io.WriteString(w, "HUSH")
		}
	}
	for name, test := range map[string]struct {
		handler   http.HandlerFunc
		want      error
		transient bool
	}{
		"missing":     {status(404), fs.ErrNotExist, false},
		"denied":      {status(403), store.ErrDenied, false},
		"busy":        {status(503), store.ErrFailed, true},
		"reset":       {hangUp, store.ErrFailed, true},
		"other range": {status(206, "Content-Range", "bytes 0-3/10"), store.ErrFailed, false},
		"compressed":  {status(206, "Content-Range", "bytes 2-5/10", "Content-Encoding", "br"), store.ErrFailed, false},
		"loop":        {status(302, "Location", "/again?HUSH"), store.ErrFailed, false},
		"to a file":   {status(302, "Location", "file:///HUSH"), store.ErrFailed, false},
		"malformed":   {status(302, "Location", "/%HUSH"), store.ErrFailed, false},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := New().Read(t.Context(), store.Info{Path: signed(serve(t, test.handler)), Size: 10}, 2, 4)
			wantError(t, err, test.want)
			if store.IsTransient(err) != test.transient {
				t.Errorf("transient is not %v: %v", test.transient, err)
			}
		})
	}
	dead := serve(t, status(200))
	dead.Close()
	_, err := New().Stat(t.Context(), signed(dead))
	wantError(t, err, store.ErrUnreachable)
	_, err = New().Stat(t.Context(), dead.URL+"/%zz?HUSH")
	wantError(t, err, store.ErrFailed)
}

func TestRedirectsCarryNoSecrets(t *testing.T) {
	var arrivals atomic.Int32
	target := serve(t, func(w http.ResponseWriter, r *http.Request) {
		arrivals.Add(1)
		if r.Referer() != "" || r.Header.Get("Authorization") != "" {
			t.Errorf("the target got %v", r.Header)
		}
		content(w, r, "abc")
	})
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "HUSH" || r.URL.RawQuery != "signature=HUSH" {
			t.Errorf("the origin got %v with %v", r.URL, r.Header)
		}
		http.Redirect(w, r, target.URL+"/next?token=HUSH", http.StatusFound)
	})
	if info, err := New().Stat(t.Context(), signed(origin)); err != nil || info.Size != 3 {
		t.Fatalf("Stat gives %+v, %v", info, err)
	}

	fenced, err := New().Configure(store.Config{Allow: func(url string) error {
		return &fs.PathError{Path: url, Err: fs.ErrPermission}
	}})
	wantError(t, err, nil)
	_, err = fenced.Stat(t.Context(), signed(origin))
	wantError(t, err, fs.ErrPermission)
	if !strings.Contains(err.Error(), target.URL+"/next") || arrivals.Load() != 1 {
		t.Errorf("%v, after %d requests to the target", err, arrivals.Load())
	}
}

func TestAtMostTenRedirects(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if left, _ := strconv.Atoi(r.URL.Path[1:]); left > 0 {
			http.Redirect(w, r, strconv.Itoa(left-1), http.StatusTemporaryRedirect)
		}
	})
	for path, want := range map[string]error{"/10": nil, "/11": store.ErrFailed} {
		_, err := New().Stat(t.Context(), server.URL+path)
		wantError(t, err, want)
	}
}

func TestHTTPS(t *testing.T) {
	plain := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the request was downgraded") })
	secure := httptest.NewTLSServer(http.RedirectHandler(plain.URL, http.StatusFound))
	defer secure.Close()
	_, err := New().Stat(t.Context(), signed(secure))
	wantError(t, err, store.ErrUnreachable)
	if store.IsTransient(err) {
		t.Error("an unknown certificate is transient")
	}
	trusting := &Store{client: transport.NewClient(secure.Client().Transport.(*http.Transport).TLSClientConfig)}
	_, err = trusting.Stat(t.Context(), signed(secure))
	wantError(t, err, store.ErrFailed)
}
