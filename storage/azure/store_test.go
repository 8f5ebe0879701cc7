package azure

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

// isolate hides the machine's own Azure settings, and keeps the chain of credentials from the metadata service.
func isolate(t *testing.T) {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "AZURE_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AZURE_TOKEN_CREDENTIALS", "EnvironmentCredential")
}

// serve returns a store that has a signature for a new server. Every secret in these tests has the word HUSH.
func serve(t *testing.T, handler http.HandlerFunc) (*Store, *httptest.Server) {
	isolate(t)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return New(ConnectionString("BlobEndpoint=" + server.URL + ";SharedAccessSignature=sig=HUSH")), server
}

func refuse(status int, code string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Ms-Error-Code", code)
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, r.URL.RawQuery)
	}
}

func text(s string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(s), 0, int64(len(s)))
}

func put(t *testing.T, s store.Store, path string) error {
	return s.Put(t.Context(), path, text("data"), store.IfAbsent)
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
	for ; err != nil; err = errors.Unwrap(err) {
		if strings.Contains(err.Error(), "HUSH") || strings.Contains(err.Error(), "sig=") {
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
		"denied":       {refuse(403, "AuthenticationFailed"), store.ErrDenied, false},
		"not public":   {refuse(409, "PublicAccessNotPermitted"), store.ErrDenied, false},
		"no container": {refuse(404, "ContainerNotFound"), store.ErrNoBucket, false},
		"exists":       {refuse(409, "BlobAlreadyExists"), fs.ErrExist, false},
		"condition":    {refuse(412, "ConditionNotMet"), fs.ErrExist, false},
		"leased":       {refuse(412, "LeaseIdMissing"), store.ErrFailed, false},
		"busy":         {refuse(503, "ServerBusy"), store.ErrFailed, true},
		"reset":        {hangUp, store.ErrFailed, true},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			s, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				test.handler(w, r)
			})
			err := put(t, s, "az://lake/a")
			wantError(t, err, test.want)
			if store.IsTransient(err) != test.transient || requests.Load() != 1 {
				t.Errorf("transient is %v after %d requests", store.IsTransient(err), requests.Load())
			}
		})
	}
	s, server := serve(t, func(http.ResponseWriter, *http.Request) {})
	_, err := s.List(t.Context(), store.Query{Folder: "az://lake"})
	wantError(t, err, store.ErrFailed)
	server.Close()
	wantError(t, s.Close(), nil)
	wantError(t, put(t, s, "az://lake/a"), store.ErrUnreachable)
}

func TestMissingCredentials(t *testing.T) {
	isolate(t)
	wantError(t, put(t, New(), "az://lake/a"), store.ErrNoCredentials)
	for _, server := range []*httptest.Server{httptest.NewServer(nil), httptest.NewTLSServer(nil)} {
		wantError(t, put(t, New(ConnectionString("BlobEndpoint="+server.URL)), "az://lake/a"), store.ErrNoCredentials)
		server.Close()
	}
}

// The tests from here on only resolve accounts, and send nothing.

func TestOnlyAzureHostsAreAccepted(t *testing.T) {
	isolate(t)
	for _, authority := range []string{
		"lake@example.com", "lake@one.dfs.core.windows.net.example.com", "lake@one.dfs.core.windows.net:8080",
		"lake@example.com#one.dfs.core.windows.net", "lake@one.web.core.windows.net", "lake@",
		"lake:HUSH@one.dfs.core.windows.net", "lake?x", "..", "",
	} {
		_, _, err := options{}.resolve(authority)
		wantError(t, err, store.ErrNoBucket)
	}
}

func TestSecretsStayWithTheirAccount(t *testing.T) {
	const one, two = "lake@one.dfs.core.windows.net", "lake@two.blob.core.windows.net"
	environment := []string{"AZURE_STORAGE_ACCOUNT=one", "AZURE_STORAGE_SAS_TOKEN=sig=1"}
	connection := []string{
		"AZURE_STORAGE_CONNECTION_STRING=BlobEndpoint=https://one.blob.core.windows.net/;SharedAccessSignature=sig=1",
	}
	twosKey := settings{"fs.azure.account.key.two.dfs.core.windows.net": "K"}
	for _, test := range []struct {
		environment []string
		settings    settings
		authority   string
		want        string
	}{
		{environment, nil, "lake", "https://one.blob.core.windows.net sig=1"},
		{environment, nil, one, "https://one.blob.core.windows.net sig=1"},
		{environment, nil, two, "https://two.blob.core.windows.net "},
		{environment, nil, "lake@one.dfs.core.chinacloudapi.cn", "https://one.blob.core.chinacloudapi.cn "},
		{connection, nil, one, "https://one.blob.core.windows.net sig=1"},
		{connection, nil, two, "https://two.blob.core.windows.net "},
		{connection, twosKey, one, "https://one.blob.core.windows.net sig=1"},
		{connection, twosKey, two, "https://two.blob.core.windows.net K"},
		{nil, settings{"fs.azure.sas.lake.two.blob.core.windows.net": "S"}, two, "https://two.blob.core.windows.net S"},
		{nil, settings{authTypeKey: "None"}, two, "https://two.blob.core.windows.net anonymous"},
	} {
		isolate(t)
		for _, pair := range test.environment {
			name, value, _ := strings.Cut(pair, "=")
			t.Setenv(name, value)
		}
		found, container, err := options{}.resolve(test.authority)
		wantError(t, err, nil)
		found, err = test.settings.apply(found, container)
		wantError(t, err, nil)
		got := found.endpoint + " " + found.key + found.signature
		if found.anonymous {
			got += "anonymous"
		}
		if got != test.want {
			t.Errorf("%+v gives %q", test, got)
		}
	}
}

func TestRefusedSettings(t *testing.T) {
	for key, value := range map[string]string{
		authTypeKey + ".one.dfs.core.windows.net": "OAuth",
		"fs.azure.account.oauth2.client.secret":   "HUSH",
		signatureKey:                              "HUSH",
	} {
		_, err := New().Configure(store.Config{Settings: map[string]string{key: value}})
		wantError(t, err, types.UnsupportedFeature)
		if !strings.Contains(err.Error(), key) {
			t.Errorf("%q does not name %s", err, key)
		}
	}
}

func FuzzConnectionString(f *testing.F) {
	f.Add("AccountName=one;AccountKey=HUSH==;EndpointSuffix=core.usgovcloudapi.net")
	f.Add("BlobEndpoint=https://host/?sig=HUSH")
	f.Add("HUSH")
	f.Fuzz(func(t *testing.T, text string) {
		found, err := parseConnectionString(text)
		if err != nil {
			wantError(t, err, errBadSetting)
		} else if !strings.HasPrefix(strings.ToLower(found.endpoint), "http") {
			t.Errorf("the endpoint is %q", found.endpoint)
		}
	})
}
