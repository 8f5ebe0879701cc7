package store

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// pageSize is that of S3's listings.
const pageSize = 1000

// Memory keeps files in memory, under URLs such as memory://bucket/key. The zero value is empty and ready.
type Memory struct {
	mu    sync.Mutex
	files map[string]memoryFile
	// paths has the keys of files, in order.
	paths  []string
	writes int
}

type memoryFile struct {
	info Info
	data []byte
}

// Schemes returns "memory".
func (*Memory) Schemes() []string { return []string{"memory"} }

func (m *Memory) find(ctx context.Context, path string) (memoryFile, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	file, ok := m.files[path]
	if !ok && ctx.Err() == nil {
		return file, fs.ErrNotExist
	}
	return file, ctx.Err()
}

// Stat implements Store.
func (m *Memory) Stat(ctx context.Context, path string) (Info, error) {
	file, err := m.find(ctx, path)
	return file.info, err
}

// List implements Store. A token is the first path that is not yet listed.
func (m *Memory) List(ctx context.Context, query Query) (Page, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	folder := query.Folder + "/"
	prefix := folder + query.Prefix
	var page Page
	at, _ := slices.BinarySearch(m.paths, max(prefix, query.Token))
	for at < len(m.paths) && strings.HasPrefix(m.paths[at], prefix) {
		path := m.paths[at]
		if len(page.Entries) == pageSize {
			page.Next = path
			break
		}
		name, _, isDeeper := strings.Cut(path[len(folder):], "/")
		if isDeeper && !query.Recursive {
			page.Entries = append(page.Entries, Info{Path: folder + name, IsFolder: true})
			at, _ = slices.BinarySearch(m.paths, folder+name+string('/'+1))
		} else {
			page.Entries = append(page.Entries, m.files[path].info)
			at++
		}
	}
	return page, ctx.Err()
}

// Read implements Store.
func (m *Memory) Read(ctx context.Context, wanted Info, offset, length int64) (io.ReadCloser, error) {
	file, err := m.find(ctx, wanted.Path)
	if err != nil {
		return nil, err
	}
	if wanted.Version != "" && file.info.Version != wanted.Version {
		return nil, ErrChanged
	}
	return io.NopCloser(io.NewSectionReader(bytes.NewReader(file.data), offset, length)), nil
}

// Put implements Store.
func (m *Memory) Put(ctx context.Context, path string, data *io.SectionReader, mode Mode) error {
	upload := memoryUpload{store: m, path: path, mode: mode}
	return upload.Complete(ctx, Part{Number: 1, Data: data})
}

// Begin implements Store.
func (m *Memory) Begin(ctx context.Context, path string, mode Mode) (Upload, error) {
	return &memoryUpload{store: m, path: path, mode: mode}, ctx.Err()
}

// Delete implements Store.
func (m *Memory) Delete(ctx context.Context, paths []string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, path := range paths {
		delete(m.files, path)
	}
	m.paths = slices.DeleteFunc(m.paths, func(path string) bool { return m.files[path].info.Path == "" })
	return nil
}

func (m *Memory) keep(path string, data []byte, mode Mode) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	at, exists := slices.BinarySearch(m.paths, path)
	if exists && mode == IfAbsent {
		return fs.ErrExist
	}
	if !exists {
		m.paths = slices.Insert(m.paths, at, path)
	}
	if m.files == nil {
		m.files = map[string]memoryFile{}
	}
	m.writes++
	info := Info{Path: path, Size: int64(len(data)), Modified: time.Now(), Version: strconv.Itoa(m.writes)}
	m.files[path] = memoryFile{info, data}
	return nil
}

type memoryUpload struct {
	store *Memory
	path  string
	mode  Mode
	data  []byte
}

func (u *memoryUpload) Add(ctx context.Context, part Part) error {
	data, err := io.ReadAll(part.Data)
	if err != nil {
		return err
	}
	u.data = append(u.data[:part.Offset], data...)
	return ctx.Err()
}

func (u *memoryUpload) Complete(ctx context.Context, last Part) error {
	if err := u.Add(ctx, last); err != nil {
		return err
	}
	return u.store.keep(u.path, u.data, u.mode)
}

func (u *memoryUpload) Abort(context.Context) error {
	u.data = nil
	return nil
}
