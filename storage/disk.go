package storage

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/storage/store"
)

// disk is the store of the operating system's files.
type disk struct{}

func (disk) stat(path string) (fs.FileInfo, error)      { return os.Stat(path) }
func (disk) readDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }
func (disk) open(path string) (openFile, error)         { return os.Open(path) }
func (disk) Schemes() []string                          { return []string{"file"} }

func (d disk) Stat(ctx context.Context, path string) (store.Info, error) { return statIn(ctx, d, path) }

func (d disk) List(ctx context.Context, query store.Query) (store.Page, error) {
	return listIn(ctx, d, query)
}

func (d disk) Read(ctx context.Context, file store.Info, offset, length int64) (io.ReadCloser, error) {
	return readIn(ctx, d, file, offset, length)
}

func (d disk) Put(ctx context.Context, path string, data *io.SectionReader, mode store.Mode) error {
	upload, err := d.Begin(ctx, path, mode)
	if err != nil {
		return err
	}
	defer func() { _ = upload.Abort(ctx) }()
	return upload.Complete(ctx, store.Part{Number: 1, Data: data})
}

func (disk) Begin(ctx context.Context, path string, mode store.Mode) (store.Upload, error) {
	return &diskUpload{path: path, mode: mode, hidden: filepath.Join(filepath.Dir(path), "."+rand.Text())}, ctx.Err()
}

func (disk) Delete(ctx context.Context, paths []string) error {
	for _, path := range paths {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := os.Remove(path); err != nil && !isAbsent(err) {
			return err
		}
	}
	return nil
}

// diskUpload gathers the parts in a hidden file beside its own.
type diskUpload struct {
	path, hidden string
	mode         store.Mode
}

func (u *diskUpload) Add(ctx context.Context, part store.Part) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if _, err := commit.MakeFolder(ctx, filepath.Dir(u.path)); err != nil {
		return err
	}
	flags := os.O_WRONLY
	if part.Offset == 0 {
		flags |= os.O_CREATE
	}
	file, err := os.OpenFile(u.hidden, flags, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.NewOffsetWriter(file, part.Offset), part.Data)
	return errors.Join(err, file.Sync(), file.Close())
}

func (u *diskUpload) Complete(ctx context.Context, last store.Part) error {
	if err := u.Add(ctx, last); err != nil {
		return err
	}
	place := os.Rename
	if u.mode == store.IfAbsent {
		place = os.Link // which, unlike a rename, fails if the name is taken
	}
	if err := cmp.Or(place(u.hidden, u.path), u.Abort(ctx)); err != nil {
		return err
	}
	return commit.SyncFolder(filepath.Dir(u.path))
}

func (u *diskUpload) Abort(context.Context) error {
	if err := os.Remove(u.hidden); !isAbsent(err) {
		return err
	}
	return nil
}
