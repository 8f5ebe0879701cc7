//go:build servers

package azure

import (
	"crypto/rand"
	"encoding/base64"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"

	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/storage/store/storetest"
)

// withAccess returns a store for the server that .ci/stores started.
func withAccess(t *testing.T, access string, options ...Option) *Store {
	endpoint := os.Getenv("FLINT_TEST_AZURE")
	if !strings.HasPrefix(endpoint, "http://127.0.0.1:") {
		t.Fatal("run this test with .ci/stores")
	}
	isolate(t)
	return New(append(options, ConnectionString("AccountName=flint;BlobEndpoint="+endpoint+"/flint;"+access))...)
}

// onServer returns a store with the account's key, and a new container.
func onServer(t *testing.T) (*Store, *client) {
	s := withAccess(t, "AccountKey="+base64.StdEncoding.EncodeToString([]byte("flint-secret")))
	c, err := s.client(strings.ToLower(rand.Text()))
	wantError(t, err, nil)
	_, err = c.Create(t.Context(), nil)
	wantError(t, err, nil)
	return s, c
}

func TestServerKeepsTheContract(t *testing.T) {
	s, c := onServer(t)
	storetest.Run(t, s, "abfss://"+c.name+"@flint.dfs.core.windows.net")
}

func TestServerChecksCredentials(t *testing.T) {
	s, c := onServer(t)
	path := "az://" + c.name + "/a b"
	wantError(t, put(t, s, path), nil)
	wantError(t, put(t, s, "az://nothing/a"), store.ErrNoBucket)
	wantError(t, put(t, withAccess(t, "AccountKey=HUSH"), path), store.ErrDenied)
	wantError(t, put(t, withAccess(t, "", Anonymous()), path), store.ErrDenied)

	signed, err := c.GetSASURL(sas.ContainerPermissions{Read: true, List: true}, time.Now().Add(time.Hour), nil)
	wantError(t, err, nil)
	_, signature, _ := strings.Cut(signed, "?")
	reader := withAccess(t, "SharedAccessSignature="+signature)
	page, err := reader.List(t.Context(), store.Query{Folder: "az://" + c.name})
	if err != nil || len(page.Entries) != 1 {
		t.Fatalf("List gives %+v, %v", page, err)
	}
	_, err = reader.Stat(t.Context(), path)
	wantError(t, err, nil)
	wantError(t, put(t, reader, path+"2"), store.ErrDenied)
}

func TestServerPlaceholdersAreNotFiles(t *testing.T) {
	s, c := onServer(t)
	root := "az://" + c.name
	placeholder := blockblob.UploadOptions{Metadata: map[string]*string{"hdi_isfolder": new("true")}}
	_, err := c.NewBlockBlobClient("d").Upload(t.Context(), fromStart(text("")), &placeholder)
	wantError(t, err, nil)
	wantError(t, put(t, s, root+"/d/a"), nil)

	_, err = s.Stat(t.Context(), root+"/d")
	wantError(t, err, fs.ErrNotExist)
	for _, recursive := range []bool{true, false} {
		page, err := s.List(t.Context(), store.Query{Folder: root, Recursive: recursive})
		if err != nil || len(page.Entries) != 1 || page.Entries[0].IsFolder == recursive {
			t.Errorf("List gives %+v, %v", page, err)
		}
	}
}
