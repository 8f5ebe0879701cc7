package gcs

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

// isolate names an emulator, and a key file that is missing, so that the search ends before the metadata service.
func isolate(t *testing.T, emulator string) {
	t.Setenv("STORAGE_EMULATOR_HOST", strings.TrimPrefix(emulator, "http://"))
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", filepath.Join(t.TempDir(), "key.json"))
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	isolate(t, server.URL)
	return server
}

func refuse(status int, message string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, `{"error":{"message":"%s HUSH","errors":[{"reason":"some"}]}}`, message)
	}
}

func text(s string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(s), 0, int64(len(s)))
}

func put(t *testing.T, s store.Store, path string) error {
	return s.Put(t.Context(), path, text("data"), store.IfAbsent)
}

// wantError also looks for secrets, which in these tests all have the word HUSH.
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

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func TestFailures(t *testing.T) {
	for name, test := range map[string]struct {
		handler   http.HandlerFunc
		want      error
		transient bool
	}{
		"denied":    {refuse(401, ""), store.ErrDenied, false},
		"no bucket": {refuse(404, "The specified bucket does not exist."), store.ErrNoBucket, false},
		"no object": {refuse(404, "No such object: lake/a"), fs.ErrNotExist, false},
		"not GCS":   {refuse(200, ""), store.ErrFailed, false},
		"busy":      {refuse(429, ""), store.ErrFailed, true},
		"reset":     {hangUp, store.ErrFailed, true},
	} {
		t.Run(name, func(t *testing.T) {
			serve(t, test.handler)
			_, err := New().Stat(t.Context(), "gs://lake/a")
			wantError(t, err, test.want)
			if store.IsTransient(err) != test.transient {
				t.Errorf("transient is not %v: %v", test.transient, err)
			}
		})
	}
	serve(t, refuse(500, "")).Close()
	wantError(t, put(t, New(), "gs://lake/a"), store.ErrUnreachable)
	wantError(t, put(t, New(), "gs://me:HUSH@lake/a"), store.ErrNoBucket)
}

func writeKey(t *testing.T, path, tokenURL string) {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	wantError(t, err, nil)
	private := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	file, err := json.Marshal(map[string]string{
		"type": "service_account", "client_email": "a@example.com",
		"private_key": string(private), "token_uri": tokenURL,
	})
	wantError(t, errors.Join(err, os.WriteFile(path, file, 0o600)), nil)
}

func TestCredentials(t *testing.T) {
	var issued atomic.Int32
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/token" {
			issued.Add(1)
			_, _ = io.WriteString(w, `{"access_token":"HUSH","token_type":"Bearer","expires_in":3600}`)
		} else if r.Header.Get("Authorization") != "Bearer HUSH" {
			refuse(http.StatusUnauthorized, "")(w, r)
		}
	})
	s := New(Endpoint(server.URL))
	keyFile := os.Getenv("GOOGLE_APPLICATION_CREDENTIALS")
	wantError(t, put(t, s, "gs://lake/a"), store.ErrNoCredentials)
	writeKey(t, keyFile, server.URL+"/revoked")
	wantError(t, put(t, s, "gs://lake/a"), store.ErrNoCredentials)
	writeKey(t, keyFile, server.URL+"/token")
	wantError(t, errors.Join(put(t, s, "gs://lake/a"), put(t, s, "gs://lake/b")), nil)
	if issued.Load() != 1 {
		t.Errorf("%d tokens were issued, want 1", issued.Load())
	}

	// An emulator is sent no token.
	wantError(t, put(t, New(), "gs://lake/a"), store.ErrDenied)
	wantError(t, put(t, New(Endpoint(server.URL), Anonymous()), "gs://lake/a"), store.ErrDenied)
	anonymous, err := s.Configure(store.Config{Settings: map[string]string{authTypeKey: "UNAUTHENTICATED"}})
	wantError(t, err, nil)
	wantError(t, put(t, anonymous, "gs://lake/a"), store.ErrDenied)

	isolate(t, server.URL)
	wantError(t, put(t, New(Endpoint(server.URL), KeyFile(keyFile)), "gs://lake/a"), nil)
	_, err = s.Configure(store.Config{Settings: map[string]string{"fs.gs.encryption.key": "HUSH"}})
	wantError(t, err, types.UnsupportedFeature)
}

func TestUploadSendsWhatTheServerDidNotKeep(t *testing.T) {
	received := make(chan string, 3)
	replies := make(chan string, 3)
	replies <- "bytes=0-1"
	replies <- "bytes=0-3"
	close(replies)
	serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			w.Header().Set("Location", "/session?upload_id=HUSH")
			return
		}
		body, _ := io.ReadAll(r.Body)
		received <- r.Header.Get("Content-Range") + " " + string(body)
		if kept, ok := <-replies; ok {
			w.Header().Set("Range", kept)
			w.WriteHeader(statusIncomplete)
		}
	})
	begun, err := New().Begin(t.Context(), "gs://lake/a", store.Replace)
	wantError(t, err, nil)
	first := store.Part{Number: 1, Data: text("abcd")}
	if err := begun.Add(t.Context(), first); !store.IsTransient(err) {
		t.Fatalf("Add gives %v", err)
	}
	wantError(t, begun.Add(t.Context(), first), nil)
	wantError(t, begun.Complete(t.Context(), store.Part{Number: 2, Offset: 4, Data: text("e")}), nil)
	for _, want := range []string{"bytes 0-3/* abcd", "bytes 2-3/* cd", "bytes 4-4/5 e"} {
		if got := <-received; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
