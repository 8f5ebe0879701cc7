package iceberg

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	ice "github.com/apache/iceberg-go"

	"github.com/flint/flint/catalog/iceberg/rest"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/store"
)

// Lake is Iceberg as a table.Lake. It holds what its sessions remember of tables and catalogs. The zero Lake is ready.
type Lake struct {
	metadata  cache[*metadata]
	schemas   cache[*schema]
	lists     cache[[]ice.ManifestFile]
	manifests cache[[]*file]
	facts     cache[*facts]
	clients   rest.Clients
}

// Close implements table.Lake.
func (l *Lake) Close() { l.clients.Close() }

const metadataFolder = "metadata"

// Open implements table.Lake.
func (l *Lake) Open(ctx context.Context, env table.Env, path string) (table.Versioned, error) {
	at := place{env: env}
	found, err := at.findMetadata(ctx, path)
	if err != nil {
		return nil, err
	}
	key := fmt.Sprintln(found.Address(), found.Size, found.Modified.UnixNano(), found.Version)
	m, err := l.metadata.get(key, func() (*metadata, int64, error) { return readMetadata(ctx, found) })
	if err != nil {
		return nil, err
	}
	at.location = storage.Clean(m.Location)
	at.folder = at.location
	if inside := storage.Dir(found.Path); filepath.Base(inside) == metadataFolder && inside != storage.Clean(m.Properties["write.metadata.path"]) {
		at.folder = storage.Dir(inside)
	}
	return (&Table{lake: l, place: at, shownName: path}).with(m, m.current(), m.SchemaID)
}

func readMetadata(ctx context.Context, file storage.File) (*metadata, int64, error) {
	text, err := readWhole(ctx, file)
	if err != nil {
		return nil, 0, err
	}
	if strings.HasSuffix(file.Path, ".gz"+storage.IcebergSuffix) || strings.HasSuffix(file.Path, ".gz") {
		text, err = gunzip(text)
	}
	if err != nil {
		return nil, 0, damaged(file.Path, err)
	}
	m, err := parseMetadata(text)
	return m, 3 * int64(len(text)), damaged(file.Path, err)
}

func gunzip(data []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(reader, mostFileBytes))
}

// findMetadata returns the file at a path, or the newest of the table in a folder.
func (p place) findMetadata(ctx context.Context, path string) (storage.File, error) {
	in, err := p.storageOf(path)
	if err != nil {
		return storage.File{}, err
	}
	if storage.IsIcebergMetadata(path) {
		info, err := in.Stat(ctx, path)
		if errors.Is(err, fs.ErrNotExist) {
			return storage.File{}, storage.ErrNotFound.Errorf("there is no file %s", path)
		}
		return in.File(info), storage.ReadError(path, err)
	}
	entries, err := in.List(ctx, store.Query{Folder: storage.Join(path, metadataFolder)})
	if err != nil && !errors.Is(err, syscall.ENOTDIR) {
		return storage.File{}, storage.ReadError(path, err)
	}
	hint := ""
	if at := slices.IndexFunc(entries, func(e store.Info) bool { return filepath.Base(e.Path) == "version-hint.text" }); at >= 0 {
		text, err := readWhole(ctx, in.File(entries[at]))
		if err != nil {
			return storage.File{}, err
		}
		hint = strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))
	}
	newest, err := newestMetadata(path, entries, hint)
	return in.File(newest), err
}

// stemOf returns the name of a metadata file without its endings.
func stemOf(path string) string {
	stem, _, _ := strings.Cut(filepath.Base(path), storage.IcebergSuffix)
	return strings.TrimSuffix(stem, ".gz")
}

// numberOf returns the N of a stem vN or N-UUID, or -1.
func numberOf(stem string) int64 {
	digits, _, _ := strings.Cut(strings.TrimPrefix(stem, "v"), "-")
	number, err := strconv.ParseUint(digits, 10, 63)
	if err != nil {
		return -1
	}
	return int64(number)
}

// newestMetadata chooses among the entries of a table's metadata folder. A hint that is a number may lag, as it is
// written after the commit, so the versions that follow it count too.
func newestMetadata(table string, entries []store.Info, hint string) (store.Info, error) {
	byStem := map[string]store.Info{}
	var highest []store.Info
	most := int64(0)
	beginnings := 0 // a table that was dropped may have left its files, with higher numbers
	for _, entry := range entries {
		if !storage.IsIcebergMetadata(entry.Path) {
			continue
		}
		stem := stemOf(entry.Path)
		byStem[stem] = entry
		beginnings += vector.OneIf(numberOf(stem) == 0)
		if number := numberOf(stem); number > most {
			most = number
			highest = []store.Info{entry}
		} else if number == most {
			highest = append(highest, entry)
		}
	}
	hinted, isThere := byStem[stemOf(hint)]
	if number, err := strconv.ParseInt(hint, 10, 64); err == nil {
		for ; byStem[fmt.Sprint("v", number)].Path != ""; number++ {
			hinted = byStem[fmt.Sprint("v", number)]
			isThere = true
		}
	}
	switch {
	case isThere:
		return hinted, nil
	case len(byStem) == 0:
		return hinted, errNoTable.Errorf("%s is not an Iceberg table: it has no metadata/*%s", table, storage.IcebergSuffix)
	case hint != "":
		return hinted, errDamaged.Errorf("the version-hint.text of %s names a file that is not there; give the path of a metadata file", table)
	case len(highest) != 1 || beginnings > 1:
		return hinted, errNoTable.Errorf("only its catalog knows which metadata of %s is the newest; use that, or give the path "+
			"of a metadata file", table)
	}
	return highest[0], nil
}
