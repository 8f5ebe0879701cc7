package storetest

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/flint/flint/storage/store"
)

// Run checks a store that reads, lists and writes. The folder must be empty or absent. Files are left in it.
func Run(t *testing.T, s store.Store, folder string) {
	for _, test := range []struct {
		name string
		run  func(suite)
	}{
		{"Files", suite.files},
		{"Pinning", suite.pinning},
		{"Paging", suite.paging},
		{"IfAbsent", suite.ifAbsent},
		{"Race", suite.race},
		{"Upload", suite.upload},
		{"UploadIfAbsent", suite.uploadIfAbsent},
		{"Abort", suite.abort},
		{"Delete", suite.delete},
		{"CancelledWrites", suite.cancelledWrites},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(suite{t, s, folder + "/" + test.name}) })
	}
}

// RunReadOnly checks a store that cannot write, and perhaps cannot list. Files has all that the folder holds, by the
// rest of their paths, such as "a/b.csv". At least one is not empty.
func RunReadOnly(t *testing.T, s store.Store, folder string, files map[string][]byte) {
	c := suite{t, s, folder}
	c.checkReading(files)
	if _, err := s.List(t.Context(), store.Query{Folder: folder}); !errors.Is(err, errors.ErrUnsupported) {
		c.checkListing(files)
	}
	c.wantError("Put", c.tryPut("new", []byte("x"), store.Replace), errors.ErrUnsupported)
	_, err := s.Begin(t.Context(), c.path("new"), store.Replace)
	c.wantError("Begin", err, errors.ErrUnsupported)
	c.wantError("Delete", s.Delete(t.Context(), []string{c.path("new")}), errors.ErrUnsupported)
}

// suite is one test, with a folder of its own.
type suite struct {
	*testing.T
	store  store.Store
	folder string
}

func (c suite) path(name string) string { return c.folder + "/" + name }

func (c suite) must(what string, err error) {
	c.Helper()
	if err != nil {
		c.Fatalf("%s: %v", what, err)
	}
}

func (c suite) wantError(what string, err, want error) {
	c.Helper()
	if !errors.Is(err, want) {
		c.Errorf("%s: got the error %v, want %v", what, err, want)
	}
}

func retry(call func() error) error {
	err := call()
	for wait := 10 * time.Millisecond; store.IsTransient(err) && wait < 2*time.Second; wait *= 2 {
		time.Sleep(wait)
		err = call()
	}
	return err
}

// noise returns bytes in which a wrong offset shows.
func noise(size int, seed byte) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // It never fails.
	return data
}

// section returns a reader of data that lies inside a larger buffer, of which a store must send no more.
func section(data []byte) *io.SectionReader {
	padded := bytes.Join([][]byte{[]byte("<"), data, []byte(">")}, nil)
	return io.NewSectionReader(bytes.NewReader(padded), 1, int64(len(data)))
}

func (c suite) tryPut(name string, data []byte, mode store.Mode) error {
	return retry(func() error { return c.store.Put(c.Context(), c.path(name), section(data), mode) })
}

func (c suite) put(name string, data []byte) {
	c.Helper()
	c.must("Put "+name, c.tryPut(name, data, store.Replace))
}

func (c suite) tryStat(path string) (info store.Info, err error) {
	err = retry(func() error {
		info, err = c.store.Stat(c.Context(), path)
		return err
	})
	return info, err
}

func (c suite) stat(name string) store.Info {
	c.Helper()
	info, err := c.tryStat(c.path(name))
	c.must("Stat "+name, err)
	return info
}

func (c suite) tryRead(file store.Info, offset, length int64) ([]byte, error) {
	var body io.ReadCloser
	err := retry(func() (err error) {
		body, err = c.store.Read(c.Context(), file, offset, length)
		return err
	})
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(body)
	return data, errors.Join(err, body.Close())
}

func (c suite) wantContent(name string, want []byte) {
	c.Helper()
	info := c.stat(name)
	got, err := c.tryRead(info, 0, info.Size)
	c.must("Read "+name, err)
	if !bytes.Equal(got, want) {
		c.Errorf("%s has %d bytes that are not the %d wanted", name, len(got), len(want))
	}
}

func (c suite) wantAbsent(name string) {
	c.Helper()
	_, err := c.tryStat(c.path(name))
	c.wantError("Stat "+name, err, fs.ErrNotExist)
}

func (c suite) remove(names ...string) {
	c.Helper()
	var paths []string
	for _, name := range names {
		paths = append(paths, c.path(name))
	}
	c.must("Delete", retry(func() error { return c.store.Delete(c.Context(), paths) }))
}
