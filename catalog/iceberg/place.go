package iceberg

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/storage/store"
)

// place is where a table's files are, and how they are reached.
type place struct {
	env table.Env
	// location is where the metadata says that the table is, and folder where it was found. Both are clean.
	location, folder string
	// isPrivate is set if the settings of env have secrets from a catalog, which executors are not sent.
	isPrivate bool
}

// locate returns where a stored path leads.
func (p place) locate(stored string) string {
	path := storage.Clean(stored)
	if p.location == p.folder {
		if storage.IsURL(stored) && strings.HasPrefix(stored, p.location+"//") && !strings.Contains(stored, "/.") {
			return stored // a key of a writer that added a slash to a location which had one
		}
		return path
	}
	if inside, ok := strings.CutPrefix(filepath.ToSlash(path), filepath.ToSlash(p.location)+"/"); ok {
		return storage.Join(p.folder, inside)
	}
	return path
}

func (p place) storageOf(path string) (*storage.Storage, error) {
	return p.env.Files.Find(p.env.Settings, path)
}

// finder returns a function from a stored path and its size to a file. It is quick for many in one folder tree.
func (p place) finder() func(stored string, size int64) (storage.File, error) {
	own, _ := p.storageOf(p.folder) // an error comes again for a file
	inside := p.folder + "/"
	return func(stored string, size int64) (storage.File, error) {
		info := store.Info{Path: p.locate(stored), Size: size}
		if own != nil && strings.HasPrefix(info.Path, inside) {
			return own.File(info), nil // which checks the fence whenever it is opened
		}
		in, err := p.storageOf(info.Path)
		if err != nil {
			return storage.File{}, err
		}
		return in.File(info), nil
	}
}

func (p place) stat(ctx context.Context, path string) (storage.File, error) {
	in, err := p.storageOf(path)
	if err != nil {
		return storage.File{}, err
	}
	info, err := in.Stat(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return storage.File{}, storage.ErrGone.Errorf("%s, which the table's metadata names, is not there", path)
	}
	return in.File(info), storage.ReadError(path, err)
}

// mostFileBytes bounds a file of metadata, which is read whole.
const mostFileBytes = 1 << 30

func readWhole(ctx context.Context, file storage.File) ([]byte, error) {
	if file.Size > mostFileBytes {
		return nil, errFeature.Errorf("%s has %d bytes, and Flint reads files of metadata up to 1 GiB", file.Path, file.Size)
	}
	return file.Read(ctx, storage.Range{End: file.Size})
}

// read returns all of the file at a stored path. Its size is 0 if that is not known.
func (p place) read(ctx context.Context, stored string, size int64) ([]byte, error) {
	file, err := p.finder()(stored, size)
	if err == nil && (size <= 0 || file.Storage.IsLocal()) {
		file, err = p.stat(ctx, file.Path)
	}
	if err != nil {
		return nil, err
	}
	return readWhole(ctx, file)
}

// put writes a file under a new name.
func (p place) put(ctx context.Context, stored string, data []byte) error {
	err := p.putAs(ctx, stored, data, store.Replace)
	return storage.ReadError(p.locate(stored), commit.WriteError(err)) // which adds the path, and keeps the class
}

func (p place) putAs(ctx context.Context, stored string, data []byte, mode store.Mode) error {
	path := p.locate(stored)
	in, err := p.storageOf(path)
	if err != nil {
		return err
	}
	return in.Put(ctx, path, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), mode)
}

// discard deletes files that no commit names. What it cannot delete does no harm.
func (p place) discard(ctx context.Context, stored []string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleTime)
	defer cancel()
	byFolder := map[string][]string{}
	for _, path := range stored {
		path = p.locate(path)
		byFolder[storage.Dir(path)] = append(byFolder[storage.Dir(path)], path)
	}
	for folder, paths := range byFolder {
		if in, err := p.storageOf(folder); err == nil {
			_ = in.Delete(ctx, paths)
		}
	}
}
