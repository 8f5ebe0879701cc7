package iceberg

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	ice "github.com/apache/iceberg-go"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

type snapshotRow struct {
	CommittedAt time.Time         `flint:"committed_at"`
	ID          int64             `flint:"snapshot_id"`
	ParentID    *int64            `flint:"parent_id"`
	Operation   *string           `flint:"operation"`
	List        string            `flint:"manifest_list"`
	Summary     map[string]string `flint:"summary"`
}

type historyRow struct {
	MadeCurrentAt     time.Time `flint:"made_current_at"`
	ID                int64     `flint:"snapshot_id"`
	ParentID          *int64    `flint:"parent_id"`
	IsCurrentAncestor bool      `flint:"is_current_ancestor"`
}

type refRow struct {
	Name           string `flint:"name"`
	Type           string `flint:"type"`
	ID             int64  `flint:"snapshot_id"`
	MaxAge         *int64 `flint:"max_reference_age_in_ms"`
	MinSnapshots   *int32 `flint:"min_snapshots_to_keep"`
	MaxSnapshotAge *int64 `flint:"max_snapshot_age_in_ms"`
}

// fileRow lacks the partition, whose type is the table's own. That comes after SpecID.
type fileRow struct {
	Content     int32            `flint:"content"`
	Path        string           `flint:"file_path"`
	Format      string           `flint:"file_format"`
	SpecID      int32            `flint:"spec_id"`
	Rows        int64            `flint:"record_count"`
	Size        int64            `flint:"file_size_in_bytes"`
	Values      map[int32]int64  `flint:"value_counts"`
	Nulls       map[int32]int64  `flint:"null_value_counts"`
	NaNs        map[int32]int64  `flint:"nan_value_counts"`
	Lower       map[int32][]byte `flint:"lower_bounds"`
	Upper       map[int32][]byte `flint:"upper_bounds"`
	EqualityIDs []int32          `flint:"equality_ids"`
}

// Listing implements table.Versioned.
func (t *Table) Listing(ctx context.Context, name string) (catalog.Source, error) {
	var rows listed
	var err error
	switch name {
	case "snapshots":
		rows, err = list(t.metadata.snapshotRows())
	case "history":
		rows, err = list(t.metadata.historyRows())
	case "refs":
		rows, err = list(t.metadata.refRows())
	case "files":
		rows, err = t.listFiles(ctx)
	default:
		err = types.InternalError.Errorf("there is no listing %s", name)
	}
	if err != nil {
		return nil, err
	}
	return catalog.NewBatches("iceberg "+t.shownName+"."+name, rows.schema, []*vector.Batch{rows.batch}), nil
}

type listed struct {
	schema types.Schema
	batch  *vector.Batch
}

func list[T any](rows []T) (listed, error) {
	encoder, err := encode.NewEncoder[T]()
	if err != nil {
		return listed{}, err
	}
	batch := encoder.NewBatch()
	return listed{slices.Clone(encoder.Schema), batch}, encoder.Append(batch, rows)
}

func (m *metadata) snapshotRows() (rows []snapshotRow) {
	for _, s := range m.Snapshots {
		row := snapshotRow{CommittedAt: time.UnixMilli(s.Millis), ID: s.ID, ParentID: s.ParentID, List: s.List, Summary: maps.Clone(s.Summary)}
		if operation, ok := s.Summary[operationKey]; ok {
			row.Operation = &operation
		}
		delete(row.Summary, operationKey)
		rows = append(rows, row)
	}
	return rows
}

func (m *metadata) historyRows() (rows []historyRow) {
	parents := map[int64]*int64{}
	for _, s := range m.Snapshots {
		parents[s.ID] = s.ParentID
	}
	isAncestor := map[int64]bool{}
	for id := m.SnapshotID; id != nil && !isAncestor[*id]; id = parents[*id] {
		isAncestor[*id] = true
	}
	for _, entry := range m.Log {
		rows = append(rows, historyRow{time.UnixMilli(entry.Millis), entry.SnapshotID, parents[entry.SnapshotID], isAncestor[entry.SnapshotID]})
	}
	return rows
}

func (m *metadata) refRows() (rows []refRow) {
	for _, name := range slices.Sorted(maps.Keys(m.Refs)) {
		r := m.Refs[name]
		rows = append(rows, refRow{name, strings.ToUpper(r.Type), r.SnapshotID, r.MaxAge, r.MinSnapshots, r.MaxSnapshotAge})
	}
	return rows
}

// allFiles returns the live files of data and of deletes.
func (t *Table) allFiles(ctx context.Context) ([]*file, error) {
	manifests, err := t.manifests(ctx)
	if err != nil {
		return nil, err
	}
	return t.filesOf(ctx, manifests)
}

func (t *Table) listFiles(ctx context.Context) (listed, error) {
	files, err := t.allFiles(ctx)
	if err != nil {
		return listed{}, err
	}
	rows := make([]fileRow, len(files))
	for i, f := range files {
		rows[i] = fileRow{
			Content: int32(f.content), Path: f.path, Format: string(f.format), SpecID: int32(f.spec.ID), Rows: f.rows, Size: f.size,
			Values: byID(f.values), Nulls: byID(f.nulls), NaNs: byID(f.nans), Lower: byID(f.lower), Upper: byID(f.upper),
		}
		for _, id := range f.equalityIDs {
			rows[i].EqualityIDs = append(rows[i].EqualityIDs, int32(id))
		}
	}
	all, err := list(rows)
	if partitions := t.partitionsOf(files); partitions != nil && err == nil {
		at := all.schema.Index("spec_id") + 1
		all.schema = slices.Insert(all.schema, at, types.Field{Name: "partition", Type: partitions.Type})
		all.batch.Columns = slices.Insert(all.batch.Columns, at, partitions)
	}
	return all, err
}

func byID[T any](figures map[int]T) map[int32]T {
	narrowed := make(map[int32]T, len(figures))
	for id, figure := range figures {
		narrowed[int32(id)] = figure
	}
	return narrowed
}

// partitionsOf returns a struct with the partition fields of all specs, or nil if there are none.
func (t *Table) partitionsOf(files []*file) *vector.Vector {
	var fields types.Schema
	var columns []*vector.Vector
	isListed := map[int]bool{}
	for _, spec := range t.metadata.Specs {
		for _, p := range spec.Fields {
			source := t.schema.root.find(p.SourceID())
			if source == nil || isListed[p.FieldID] {
				continue
			}
			if result, isKnown := transformOf(p).ResultType(source.typ); isKnown {
				isListed[p.FieldID] = true
				fields = append(fields, types.Field{Name: p.Name, Type: result})
				columns = append(columns, partitionColumn(files, p.FieldID, source, result))
			}
		}
	}
	if fields == nil {
		return nil
	}
	partitions := vector.New(types.Struct(fields...))
	partitions.Reset(len(files))
	partitions.Children = columns
	return partitions
}

func partitionColumn(files []*file, id int, source *field, result types.Type) *vector.Vector {
	column := vector.New(result)
	for _, f := range files {
		var value encoded
		if at := slices.IndexFunc(f.spec.Fields, func(p ice.PartitionField) bool { return p.FieldID == id }); at >= 0 {
			value = f.partition[at]
		}
		value.appendAs(source, column)
	}
	return column
}
