package s3

import (
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

// isolate hides the machine's own AWS settings, and keeps the chain of credentials from the metadata service.
func isolate(t *testing.T) {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
}

// fake is the endpoint of the environment, which also has keys. Every secret in these tests has the word HUSH.
type fake struct {
	*httptest.Server
	mu       sync.Mutex
	requests []*http.Request
}

func serve(t *testing.T, handler http.HandlerFunc) *fake {
	isolate(t)
	f := &fake{}
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		f.requests = append(f.requests, r)
		f.mu.Unlock()
		_, _ = io.Copy(io.Discard, r.Body)
		handler(w, r)
	}))
	t.Cleanup(f.Close)
	t.Setenv("AWS_ENDPOINT_URL", f.URL)
	t.Setenv("AWS_ACCESS_KEY_ID", "HUSHENV")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "HUSHKEY")
	t.Setenv("AWS_SESSION_TOKEN", "HUSHTOKEN")
	return f
}

func (f *fake) seen() []*http.Request {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.requests)
}

func reply(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

// refuse quotes the request's credentials, as S3 does when a signature is wrong.
func refuse(status int, code string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s %s</Message></Error>",
			code, r.Header.Get("Authorization"), r.Header.Get("X-Amz-Security-Token"))
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func text(s string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(s), 0, int64(len(s)))
}

func wantError(t *testing.T, err, want error, words ...string) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q lacks %q", err, word)
		}
	}
	for ; err != nil; err = errors.Unwrap(err) {
		if strings.Contains(err.Error(), "HUSH") || strings.Contains(err.Error(), "?") {
			t.Errorf("%q shows a secret or a query", err)
		}
	}
}

func put(t *testing.T, s store.Store, path string) error {
	return s.Put(t.Context(), path, text("data"), store.IfAbsent)
}

func TestFailures(t *testing.T) {
	for name, test := range map[string]struct {
		handler   http.HandlerFunc
		want      error
		transient bool
	}{
		"denied":      {refuse(403, "SignatureDoesNotMatch"), store.ErrDenied, false},
		"expired":     {refuse(400, "ExpiredToken"), store.ErrDenied, false},
		"no bucket":   {refuse(404, "NoSuchBucket"), store.ErrNoBucket, false},
		"moved":       {refuse(301, "PermanentRedirect"), store.ErrWrongRegion, false},
		"exists":      {refuse(412, "PreconditionFailed"), fs.ErrExist, false},
		"conflict":    {refuse(409, "ConditionalRequestConflict"), store.ErrFailed, true},
		"slow down":   {refuse(503, "SlowDown"), store.ErrFailed, true},
		"bad gateway": {refuse(502, ""), store.ErrFailed, true},
		"odd code":    {refuse(400, "key HUSH"), store.ErrFailed, false},
		"reset":       {hangUp, store.ErrFailed, true},
	} {
		t.Run(name, func(t *testing.T) {
			server := serve(t, test.handler)
			t.Setenv("AWS_MAX_ATTEMPTS", "5")
			err := put(t, New(), "s3://lake/file")
			wantError(t, err, test.want)
			if store.IsTransient(err) != test.transient || len(server.seen()) != 1 {
				t.Errorf("transient is %v after %d requests", store.IsTransient(err), len(server.seen()))
			}
		})
	}
}

func TestDeadEndpoint(t *testing.T) {
	serve(t, hangUp).Close()
	_, err := New().List(t.Context(), store.Query{Folder: "s3://lake"})
	wantError(t, err, store.ErrUnreachable, "AWS_ENDPOINT_URL")
	if !store.IsTransient(err) {
		t.Error("a refused connection is not transient")
	}
}

func TestStatExplainsRepliesWithoutBodies(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/private") {
			w.WriteHeader(http.StatusForbidden)
		} else if r.URL.Path != "/lake" {
			w.WriteHeader(http.StatusNotFound)
		}
	})
	s := New()
	for path, want := range map[string]error{
		"s3://private/a": store.ErrDenied, "s3://gone/a": store.ErrNoBucket,
		"s3://lake": fs.ErrNotExist, "s3://lake/a": fs.ErrNotExist, "s3://lake/b": fs.ErrNotExist,
	} {
		_, err := s.Stat(t.Context(), path)
		wantError(t, err, want)
	}
	if got := len(server.seen()); got != 6 {
		t.Errorf("%d requests, want one for each of 4 files and 2 buckets", got)
	}
}

func TestMissingCredentials(t *testing.T) {
	server := serve(t, reply(""))
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	wantError(t, put(t, New(), "s3://lake/a"), store.ErrNoCredentials, "AWS_ACCESS_KEY_ID", "Anonymous")
	wantError(t, put(t, New(Profile("nobody")), "s3://lake/a"), store.ErrNoCredentials, "nobody")
	if len(server.seen()) > 0 {
		t.Error("a request went out")
	}
}

func TestInstanceCredentials(t *testing.T) {
	server := serve(t, reply(""))
	metadata := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "60")
		if strings.HasSuffix(r.URL.Path, "/role") {
			reply(`{"Code":"Success","AccessKeyId":"ROLE","SecretAccessKey":"x",
				"Expiration":"2999-01-01T00:00:00Z"}`)(w, r)
		} else {
			reply("role")(w, r)
		}
	}))
	defer metadata.Close()
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", metadata.URL)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	wantError(t, put(t, New(), "s3://lake/a"), nil)
	if got := server.seen()[0].Header.Get("Authorization"); !strings.Contains(got, "=ROLE/") {
		t.Errorf("signed with %q", got)
	}
	metadata.Close()
	wantError(t, put(t, New(), "s3://lake/a"), store.ErrNoCredentials)
}

func TestCertificateAuthorities(t *testing.T) {
	serve(t, hangUp)
	secure := httptest.NewTLSServer(reply(""))
	defer secure.Close()
	wantError(t, put(t, New(Endpoint(secure.URL)), "s3://lake/a"), store.ErrUnreachable, "certificate")
	bundle := filepath.Join(t.TempDir(), "bundle.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
	wantError(t, os.WriteFile(bundle, certificate, 0o600), nil)
	t.Setenv("AWS_CA_BUNDLE", bundle)
	wantError(t, put(t, New(Endpoint(secure.URL)), "s3://lake/a"), nil)
}

func TestConfigurationThatTheSDKRefusesIsNotRetried(t *testing.T) {
	serve(t, hangUp)
	t.Setenv("AWS_USE_DUALSTACK_ENDPOINT", "true")
	err := put(t, New(), "s3://lake/a")
	wantError(t, err, store.ErrFailed, "custom endpoint")
	if store.IsTransient(err) {
		t.Error("the error is transient")
	}
}

func TestRegion(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/") {
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			w.WriteHeader(http.StatusMovedPermanently)
		} else if r.ContentLength != int64(len("data")) {
			w.WriteHeader(http.StatusBadRequest)
		}
	})
	s := New()
	wantError(t, errors.Join(put(t, s, "s3://lake/a"), put(t, s, "s3://lake/b")), nil)
	if got := len(server.seen()); got != 3 {
		t.Errorf("%d requests, want one more than the 2 files", got)
	}
	wantError(t, put(t, New(Region("us-west-2")), "s3://lake/a"), store.ErrWrongRegion, "is in eu-north-1")
}

func TestPathsCannotSteerRequests(t *testing.T) {
	server := serve(t, reply(""))
	for _, bucket := range []string{"", "arn:aws:s3:us-east-1:1:accesspoint", "key:HUSH@lake", "a#b", "a?b", ".."} {
		wantError(t, put(t, New(), "s3://"+bucket+"/a"), store.ErrNoBucket)
	}
	wantError(t, put(t, New(), "s3://lake/../other/a"), store.ErrFailed)
	wantError(t, put(t, New(), "s3://lake"), store.ErrFailed)
	if len(server.seen()) > 0 {
		t.Error("a request went out")
	}
}

func configured(pairs ...string) (store.Store, error) {
	config := store.Config{Settings: map[string]string{}}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		config.Settings["fs.s3a."+key] = value
	}
	return New().Configure(config)
}

func TestSettingsChooseTheIdentity(t *testing.T) {
	const providers = "aws.credentials.provider=org.apache.hadoop.fs.s3a."
	server := serve(t, reply(""))
	for _, test := range []struct {
		signature string
		settings  []string
	}{
		{"=HUSHENV/", []string{"connection.maximum=9", "encryption.algorithm="}},
		{"=A/", []string{"access.key=A", "secret.key=B", "bucket.other.access.key=C"}},
		{"=C/", []string{"access.key=A", "secret.key=B", "bucket.my.lake.access.key=C"}},
		{"/eu-west-3/", []string{"bucket.my.lake.endpoint.region=eu-west-3"}},
		{"", []string{"access.key=A", "secret.key=B", providers + "AnonymousAWSCredentialsProvider"}},
		{"", []string{providers + "SimpleAWSCredentialsProvider, a.AnonymousAWSCredentialsProvider"}},
	} {
		s, err := configured(test.settings...)
		wantError(t, err, nil)
		wantError(t, put(t, s, "s3a://my.lake/a"), nil)
		seen := server.seen()
		got := seen[len(seen)-1].Header.Get("Authorization")
		if !strings.Contains(got, test.signature) || (got == "") != (test.signature == "") {
			t.Errorf("%v signs with %q", test.settings, got)
		}
	}
}

func TestSettingsChooseTheEndpoint(t *testing.T) {
	chosen := serve(t, reply(""))
	serve(t, hangUp)
	for _, settings := range [][]string{
		{"endpoint=" + chosen.URL},
		{"endpoint=" + chosen.Listener.Addr().String(), "connection.ssl.enabled=false", "path.style.access=true"},
	} {
		s, err := configured(settings...)
		wantError(t, err, nil)
		wantError(t, put(t, s, "s3a://lake/a"), nil)
	}
	s, err := configured("endpoint=" + chosen.Listener.Addr().String())
	wantError(t, err, nil)
	wantError(t, put(t, s, "s3a://lake/a"), store.ErrUnreachable, "HTTPS")
}

func TestRefusedSettings(t *testing.T) {
	serve(t, hangUp)
	for setting, want := range map[string]error{
		"assumed.role.arn=HUSH":                     types.UnsupportedFeature,
		"encryption.key=HUSH":                       types.UnsupportedFeature,
		"bucket.lake.server-side-encryption.key=ab": types.UnsupportedFeature,
		"aws.credentials.provider=my.Provider":      types.UnsupportedFeature,
		"path.style.access=maybe":                   errBadSetting,
		"endpoint=http://me:HUSH@127.0.0.1":         errBadSetting,
		"endpoint.region=a/b":                       errBadSetting,
		"secret.key=HUSH":                           store.ErrNoCredentials,
	} {
		s, err := configured(setting)
		if err == nil {
			err = put(t, s, "s3://lake/a")
		}
		key, _, _ := strings.Cut(setting, "=")
		wantError(t, err, want, key)
	}
}

func TestProfile(t *testing.T) {
	server := serve(t, reply(""))
	file := filepath.Join(t.TempDir(), "config")
	profile := "[profile work]\nregion=sa-east-1\naws_access_key_id=WORK\naws_secret_access_key=x\n"
	wantError(t, os.WriteFile(file, []byte(profile), 0o600), nil)
	t.Setenv("AWS_CONFIG_FILE", file)
	wantError(t, put(t, New(Profile("work")), "s3://lake/a"), nil)
	got := server.seen()[0].Header.Get("Authorization")
	if !strings.Contains(got, "=WORK/") || !strings.Contains(got, "/sa-east-1/") {
		t.Errorf("signed with %q", got)
	}
}

func TestBodyIsNotHashed(t *testing.T) {
	server := serve(t, reply(""))
	wantError(t, put(t, New(), "s3://lake/a"), nil)
	header := server.seen()[0].Header
	if header.Get("X-Amz-Content-Sha256") != "UNSIGNED-PAYLOAD" || header.Get("X-Amz-Checksum-Crc32") != "" {
		t.Errorf("the headers are %v", header)
	}
}

func TestListing(t *testing.T) {
	serve(t, reply(`<ListBucketResult><IsTruncated>false</IsTruncated><EncodingType>url</EncodingType>
		<Contents><Key>d/</Key><Size>0</Size></Contents>
		<Contents><Key>d/a+b%2B</Key><Size>3</Size><ETag>"e"</ETag></Contents>
		<CommonPrefixes><Prefix>d/k%3D1/</Prefix></CommonPrefixes></ListBucketResult>`))
	page, err := New().List(t.Context(), store.Query{Folder: "s3n://lake/d"})
	want := []store.Info{{Path: "s3n://lake/d/a b+", Size: 3, Version: "e"}, {Path: "s3n://lake/d/k=1", IsFolder: true}}
	if err != nil || !slices.Equal(page.Entries, want) {
		t.Errorf("got %+v, %v", page, err)
	}
	const cutShort = "<ListBucketResult><IsTruncated>false</IsTruncated><Con"
	for _, body := range []string{"", "<html>Welcome</html>", cutShort} {
		serve(t, reply(body))
		_, err = New().List(t.Context(), store.Query{Folder: "s3://lake/d"})
		wantError(t, err, store.ErrFailed)
	}
}

func TestReadChecksTheReply(t *testing.T) {
	serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"new"`)
		reply("0123456789")(w, r)
	})
	_, err := New().Read(t.Context(), store.Info{Path: "s3://lake/a", Size: 10, Version: "old"}, 0, 10)
	wantError(t, err, store.ErrChanged)
	_, err = New().Read(t.Context(), store.Info{Path: "s3://lake/a", Size: 10, Version: "new"}, 2, 3)
	wantError(t, err, store.ErrFailed, "other bytes")
}

func TestErrorsInsideSuccessfulReplies(t *testing.T) {
	serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case query.Has("delete"):
			reply("<DeleteResult><Error><Key>a</Key><Code>AccessDenied</Code></Error></DeleteResult>")(w, r)
		case query.Has("uploads"):
			reply("<InitiateMultipartUploadResult><UploadId>1</UploadId></InitiateMultipartUploadResult>")(w, r)
		case r.Method == http.MethodPost:
			refuse(http.StatusOK, "InternalError")(w, r)
		}
	})
	wantError(t, New().Delete(t.Context(), []string{"s3://lake/a"}), store.ErrDenied)
	begun, err := New().Begin(t.Context(), "s3://lake/a", store.Replace)
	wantError(t, err, nil)
	if err := begun.Complete(t.Context(), store.Part{Number: 1, Data: text("x")}); !store.IsTransient(err) {
		t.Errorf("Complete gives %v", err)
	}
}

func TestBeginWithLostReplyLeavesNoUpload(t *testing.T) {
	now := time.Now().Add(-time.Hour).UTC() // The server's clock is slow.
	open := func(key, id string, age time.Duration) string {
		return fmt.Sprintf("<Upload><Key>%s</Key><UploadId>%s</UploadId><Initiated>%s</Initiated></Upload>",
			key, id, now.Add(-age).Format(time.RFC3339))
	}
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Date", now.Format(http.TimeFormat))
		switch query := r.URL.Query(); {
		case r.Method == http.MethodPost:
			hangUp(w, r)
		case query.Has("uploads"):
			all := open("a", "old", time.Minute) + open("a", "busy", 0) + open("a", "lost", 0) + open("ab", "other", 0)
			reply("<ListMultipartUploadsResult>"+all+"</ListMultipartUploadsResult>")(w, r)
		case query.Get("uploadId") == "busy":
			reply("<ListPartsResult><Part><PartNumber>1</PartNumber></Part></ListPartsResult>")(w, r)
		}
	})
	if _, err := New().Begin(t.Context(), "s3://lake/a", store.Replace); !store.IsTransient(err) {
		t.Fatalf("Begin gives %v", err)
	}
	var aborted []string
	for _, request := range server.seen() {
		if request.Method == http.MethodDelete {
			aborted = append(aborted, request.URL.Query().Get("uploadId"))
		}
	}
	if !slices.Equal(aborted, []string{"lost"}) {
		t.Errorf("aborted %v", aborted)
	}
}
