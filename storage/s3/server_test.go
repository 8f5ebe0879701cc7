//go:build servers

package s3

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/storage/store/storetest"
)

// onServer returns a store for the server that .ci/stores started, and a new bucket there.
func onServer(t *testing.T) (*Store, *bucket) {
	endpoint := os.Getenv("FLINT_TEST_S3")
	if !strings.HasPrefix(endpoint, "http://127.0.0.1:") {
		t.Fatal("run this test with .ci/stores")
	}
	isolate(t)
	s := New(Endpoint(endpoint), Keys("flint", "flint-secret", ""))
	b, err := s.bucket(t.Context(), strings.ToLower(rand.Text()))
	if err != nil {
		t.Fatal(err)
	}
	// The port opens before the server is ready.
	for range 300 {
		_, err = call(t.Context(), b, (*sdk.Client).CreateBucket, func() *sdk.CreateBucketInput {
			return &sdk.CreateBucketInput{Bucket: &b.name}
		})
		if err == nil {
			return s, b
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatal(err)
	return nil, nil
}

func TestServerKeepsTheContract(t *testing.T) {
	s, b := onServer(t)
	storetest.Run(t, s, "s3a://"+b.name)
}

func TestServerRefusals(t *testing.T) {
	s, b := onServer(t)
	path := "s3://" + b.name + "/file"
	if _, err := s.Stat(t.Context(), path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
	if _, err := s.Stat(t.Context(), "s3://no-bucket/file"); !errors.Is(err, store.ErrNoBucket) {
		t.Errorf("Stat in a missing bucket: %v", err)
	}
	if _, err := s.List(t.Context(), store.Query{Folder: "s3://no-bucket"}); !errors.Is(err, store.ErrNoBucket) {
		t.Errorf("List of a missing bucket: %v", err)
	}
	for _, identity := range []Option{Anonymous(), Keys("flint", "wrong", "")} {
		_, err := New(Endpoint(s.connection.endpoint), identity).Stat(t.Context(), path)
		if !errors.Is(err, store.ErrDenied) {
			t.Errorf("a stranger: %v", err)
		}
	}
}

func TestServerSweepsOnlyEmptyUploadsOfTheKey(t *testing.T) {
	s, b := onServer(t)
	start := time.Now()
	var uploads []store.Upload
	for _, key := range []string{"file", "file", "file2"} {
		begun, err := s.Begin(t.Context(), "s3://"+b.name+"/"+key, store.Replace)
		if err != nil {
			t.Fatal(err)
		}
		uploads = append(uploads, begun)
	}
	if err := uploads[1].Add(t.Context(), store.Part{Number: 1, Data: text("x")}); err != nil {
		t.Fatal(err)
	}
	b.sweep(t.Context(), "file", start)
	for i, want := range []error{fs.ErrNotExist, nil, nil} {
		if err := uploads[i].Complete(t.Context(), store.Part{Number: 1, Data: text("x")}); !errors.Is(err, want) {
			t.Errorf("upload %d: got %v, want %v", i, err, want)
		}
	}
}
