//go:build servers

package gcs

import (
	"crypto/rand"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/flint/flint/storage/internal/transport"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/storage/store/storetest"
)

func TestServerKeepsTheContract(t *testing.T) {
	endpoint := os.Getenv("FLINT_TEST_GCS")
	if !strings.HasPrefix(endpoint, "http://127.0.0.1:") {
		t.Fatal("run this test with .ci/stores")
	}
	isolate(t, endpoint)
	s := New()
	bucket := strings.ToLower(rand.Text())
	_, err := s.List(t.Context(), store.Query{Folder: "gs://" + bucket})
	wantError(t, err, store.ErrNoBucket)

	create := request{method: http.MethodPost, path: "/storage/v1/b", body: text(`{"name":"` + bucket + `"}`)}
	reply, err := s.call(t.Context(), create)
	wantError(t, err, nil)
	transport.Discard(reply)
	storetest.Run(t, s, "gs://"+bucket)
}
