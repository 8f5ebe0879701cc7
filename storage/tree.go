package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/flint/flint/storage/store"
)

// tree is the reading half of a store over a file system that has real folders.
type tree interface {
	direct
	stat(path string) (fs.FileInfo, error)
	readDir(path string) ([]fs.DirEntry, error)
}

func infoOf(path string, info fs.FileInfo) store.Info {
	return store.Info{
		Path: path, IsFolder: info.IsDir(), Size: info.Size(), Modified: info.ModTime(),
		Version: strconv.FormatInt(info.ModTime().UnixNano(), 16) + "-" + strconv.FormatInt(info.Size(), 16),
	}
}

func statIn(ctx context.Context, t tree, path string) (store.Info, error) {
	info, err := t.stat(path)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return store.Info{}, err
	}
	return infoOf(path, info), nil
}

// listIn gives all in one page. It follows links, but never down. What is neither a file nor a folder has an unknown size.
func listIn(ctx context.Context, t tree, query store.Query) (page store.Page, _ error) {
	entries, err := t.readDir(query.Folder)
	if err != nil && !isAbsent(err) {
		return page, err
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), query.Prefix) || entry.Name() <= query.After || ctx.Err() != nil {
			continue
		}
		path := filepath.Join(query.Folder, entry.Name())
		if !entry.IsDir() {
			page.Entries = append(page.Entries, entryAt(t, path))
			continue
		}
		if !query.Recursive {
			page.Entries = append(page.Entries, store.Info{Path: path, IsFolder: true})
			continue
		}
		inner, err := listIn(ctx, t, store.Query{Folder: path, Recursive: true})
		if err != nil {
			return page, err
		}
		page.Entries = append(page.Entries, inner.Entries...)
	}
	return page, ctx.Err()
}

func entryAt(t tree, path string) store.Info {
	info, err := t.stat(path)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return store.Info{Path: path, Size: store.UnknownSize}
	}
	return infoOf(path, info)
}

func readIn(ctx context.Context, t tree, wanted store.Info, offset, length int64) (io.ReadCloser, error) {
	file, err := t.open(wanted.Path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && wanted.Version != "" && infoOf(wanted.Path, info).Version != wanted.Version {
		err = store.ErrChanged
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		_ = file.Close()
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, offset, length), file}, nil
}

// readOnly is the writing half of a store that cannot write.
type readOnly struct{}

func (readOnly) Put(context.Context, string, *io.SectionReader, store.Mode) error {
	return errors.ErrUnsupported
}

func (readOnly) Begin(context.Context, string, store.Mode) (store.Upload, error) {
	return nil, errors.ErrUnsupported
}

func (readOnly) Delete(context.Context, []string) error { return errors.ErrUnsupported }
