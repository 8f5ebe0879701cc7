package storage

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/flint/flint/storage/store/storetest"
)

func TestDiskKeepsTheContract(t *testing.T) { storetest.Run(t, disk{}, t.TempDir()) }

func TestFSKeepsTheContract(t *testing.T) {
	files := map[string][]byte{"a.csv": []byte("n\n1\n"), "empty": nil, "k=a b/c%20.json": []byte("{}")}
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	mapped := fstest.MapFS{}
	for name, data := range files {
		mapped["data/"+name] = &fstest.MapFile{Data: data}
	}
	if err := errors.Join(zipper.AddFS(mapped), zipper.Close()); err != nil {
		t.Fatal(err)
	}
	zipped, err := zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	if err != nil {
		t.Fatal(err)
	}
	for name, system := range map[string]fs.FS{"with ranges": mapped, "without": zipped} {
		t.Run(name, func(t *testing.T) { storetest.RunReadOnly(t, NewFS(system).store, "data", files) })
	}
}
