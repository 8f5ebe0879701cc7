package delta

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

// finder returns the storage of a path, if the session may reach that.
type finder func(path string) (*storage.Storage, error)

// manifest is some files of a table as a definition reads them. It is a folder.Manifest.
type manifest struct {
	*definition
	table string
	find  finder
	live  []liveFile
	files []storage.File

	mu         sync.Mutex
	bounds     map[string]*folder.FileBounds
	statistics *format.Statistics
}

// finder returns one that holds nothing of the statement, so that a manifest may keep it.
func (t *Table) finder() finder {
	own, files, settings := t.base.Folder, t.env.Files, t.env.Settings
	inside := own.Path + "/"
	return func(path string) (*storage.Storage, error) {
		if strings.HasPrefix(path, inside) {
			return own.Storage, nil // which checks the fence whenever a file is opened
		}
		return files.Find(settings, path)
	}
}

func (t *Table) newManifest(live []liveFile) (*manifest, error) {
	m := &manifest{
		definition: t.definition, table: t.base.Path, find: t.finder(), live: live,
		files: make([]storage.File, len(live)), bounds: map[string]*folder.FileBounds{},
	}
	stored := t.storedPartitions()
	values := make([]storage.PartitionValue, 0, len(live)*len(stored))
	for i, file := range live {
		in, err := m.find(file.key.location)
		if err != nil {
			return nil, err
		}
		m.files[i] = in.File(store.Info{Path: file.key.location, Size: file.Size, Modified: time.UnixMilli(file.ModificationTime)})
		for p, column := range t.partitions {
			values = append(values, storage.PartitionValue{Column: column.Name, Text: partitionText(file.add, stored[p].Name)})
		}
		m.files[i].Partition = slices.Clip(values[len(values)-len(stored):])
	}
	return m, nil
}

// partitionText returns a file's value of a partition column, which is empty for NULL.
func partitionText(file *add, column string) string {
	if value, ok := file.PartitionValues[column]; ok {
		return valueOf(value)
	}
	for name, value := range file.PartitionValues {
		if strings.EqualFold(name, column) {
			return valueOf(value)
		}
	}
	return ""
}

// wholeManifest returns that of all the table's files, which statements share unless they change its definition.
func (t *Table) wholeManifest() (_ *manifest, err error) {
	s := t.base
	if t.definition != s.definition {
		return t.newManifest(s.files)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.manifest == nil {
		s.manifest, err = t.newManifest(s.files)
	}
	return s.manifest, err
}

// Scan implements table.Table.
func (t *Table) Scan(ctx context.Context) (*folder.Source, error) {
	m, err := t.wholeManifest()
	if err != nil {
		return nil, err
	}
	return t.env.Files.OpenListed(ctx, t.specOf(m, t.identity()), t.env.Warn)
}

// scanSome returns the rows of some files, which need not be live.
func (t *Table) scanSome(ctx context.Context, files []liveFile) (*folder.Source, error) {
	m, err := t.newManifest(files)
	if err != nil {
		return nil, err
	}
	return t.env.Files.OpenListed(ctx, t.specOf(m, uuid.NewString()), t.env.Warn)
}

// identity is the Version of a source of the whole table.
func (t *Table) identity() string {
	return fmt.Sprintf("%s %s %d %s", t.base.Path, t.metadata.ID, t.base.version, t.base.mark.Version)
}

func (t *Table) specOf(m *manifest, version string) folder.Spec {
	return folder.Spec{
		Name: "delta " + t.shownName(), Files: m.files, Data: t.schema, Partitions: t.partitions, Manifest: m, Version: version,
		Recipe: folder.Recipe{Format: "parquet", Options: t.readOptions(), Given: t.schema, Settings: t.env.Settings},
	}
}

// Mask implements folder.Manifest.
func (m *manifest) Mask(ctx context.Context, file int32) (*folder.Mask, error) {
	vector := m.live[file].DeletionVector
	if vector == nil {
		return nil, nil
	}
	rows, err := vector.read(ctx, m.table, m.find)
	if err != nil {
		return nil, err
	}
	return &folder.Mask{Rows: rows}, nil
}

// Bounds implements folder.Manifest.
func (m *manifest) Bounds(column types.Field) *folder.FileBounds {
	const filesPerTask = 1024
	m.mu.Lock()
	defer m.mu.Unlock()
	if bounds, isKnown := m.bounds[column.Name]; isKnown || m.schema.Index(column.Name) < 0 {
		return bounds
	}
	name := m.storedName(m.column(column.Name))
	perTask, err := parallel.Map(context.Background(), slices.Collect(slices.Chunk(m.live, filesPerTask)),
		func(files []liveFile) ([]columnStats, error) {
			stats := make([]columnStats, len(files))
			for i, file := range files {
				stats[i] = parseStats(file.Stats).column(name)
			}
			return stats, nil
		})
	if err == nil {
		m.bounds[column.Name] = boundsOf(slices.Concat(perTask...), column.Type)
	}
	return m.bounds[column.Name]
}
