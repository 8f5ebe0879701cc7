package iceberg

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	ice "github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/flint/flint/builtin/transform"
	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// fewManifests is the most manifests of data that a query reads before it knows its filters.
const fewManifests = 4

// view is how one statement reads a table's files: with which columns, and less which deletes.
type view struct {
	*Table
	// root has the table's columns, and then any keys of deletes that those lack.
	root    *field
	deletes *deletes
}

func (t *Table) newView(ctx context.Context) (v *view, data []ice.ManifestFile, _ error) {
	all, err := t.manifests(ctx)
	if err != nil {
		return nil, nil, err
	}
	data, deleting := split(all)
	files, err := t.filesOf(ctx, deleting)
	if err != nil {
		return nil, nil, err
	}
	index, err := newDeletes(files)
	return &view{Table: t, root: t.schema.root, deletes: index}, data, damaged(t.shownName, err)
}

// Scan implements table.Table.
func (t *Table) Scan(ctx context.Context) (*folder.Source, error) {
	v, data, err := t.newView(ctx)
	if err != nil {
		return nil, err
	}
	return v.open(ctx, data, true)
}

// Rows implements table.Versioned.
func (t *Table) Rows(ctx context.Context, listsAll bool) (rows table.Rows, _ error) {
	v, data, err := t.newView(ctx)
	if err != nil {
		return rows, err
	}
	rows.Deletes, err = v.addEqualityDeletes(ctx)
	if err != nil {
		return rows, err
	}
	rows.Source, err = v.open(ctx, data, listsAll)
	return rows, err
}

// identity is the Version of a source of the whole table.
func (t *Table) identity() string { return fmt.Sprint(t.snapshotKey(), t.schema.ID) }

// open returns the rows of some manifests. Unless it lists all, it may read only the first and the last for now.
func (v *view) open(ctx context.Context, manifests []ice.ManifestFile, listsAll bool) (*folder.Source, error) {
	sample := manifests
	counted := slices.DeleteFunc(slices.Clone(manifests), func(m ice.ManifestFile) bool { return !hasCounts(m) })
	isSample := !listsAll && len(counted) > fewManifests
	if isSample {
		sample = []ice.ManifestFile{counted[0], counted[len(counted)-1]}
	}
	files, err := v.filesOf(ctx, sample)
	if err != nil {
		return nil, err
	}
	set, err := v.newFileSet(files)
	if err != nil {
		return nil, err
	}
	set.facts, _ = v.lake.facts.get(fmt.Sprint(v.identity(), isSample, len(v.root.fields)), func() (*facts, int64, error) {
		return set.facts, int64(40 * len(files) * len(v.root.fields)), nil
	})
	if isSample {
		return v.source(ctx, set, unlisted{set, manifests}, v.identity())
	}
	return v.source(ctx, set, selecting{set}, v.identity())
}

// scanSome returns all rows of some files, which need not be live.
func (t *Table) scanSome(ctx context.Context, files []*file) (*folder.Source, error) {
	v := &view{Table: t, root: t.schema.root, deletes: &deletes{}}
	set, err := v.newFileSet(files)
	if err != nil {
		return nil, err
	}
	return v.source(ctx, set, set, uuid.NewString())
}

func (v *view) source(ctx context.Context, set *fileSet, manifest folder.Manifest, version string) (*folder.Source, error) {
	options, err := v.readOptions(v.root)
	if err != nil {
		return nil, err
	}
	columns := v.root.typ.Fields()
	spec := folder.Spec{
		Name: "iceberg " + v.shownName, Files: set.stored, Data: columns, Manifest: manifest, Version: version, IsPrivate: v.isPrivate,
		Recipe: folder.Recipe{Format: "parquet", Options: options, Given: columns, Settings: v.env.Settings},
	}
	if v.deletes.isJoined {
		spec.Partitions = types.Schema{{Name: table.SequenceColumn, Type: types.BigInt}, {Name: table.PartitionColumn, Type: types.Int}}
	}
	return v.env.Files.OpenListed(ctx, spec, v.env.Warn)
}

func (t *Table) readOptions(root *field) (map[string]string, error) {
	var names ice.NameMapping
	text, hasNames := t.metadata.Properties["schema.name-mapping.default"]
	if hasNames {
		if err := json.Unmarshal([]byte(text), &names); err != nil {
			return nil, damaged("the name mapping of "+t.shownName, err)
		}
	}
	fields, err := root.mapped(names)
	mapping := format.Mapping{ByID: true, NeedsIDs: !hasNames, Fields: fields}
	return map[string]string{format.MappingOption: mapping.String(), "datetimeRebaseMode": "corrected"}, damaged(t.shownName, err)
}

// fileSet is some files as a view reads them. It is a folder.Manifest.
type fileSet struct {
	*view
	files  []*file
	stored []storage.File
	*facts
}

func (v *view) newFileSet(files []*file) (*fileSet, error) {
	set := &fileSet{view: v, files: files, stored: make([]storage.File, len(files)), facts: &facts{}}
	find := v.finder()
	var implied []storage.ImpliedValue
	for i, f := range files {
		stored, err := find(f.path, f.size)
		if err := cmp.Or(f.checkReadable(), err); err != nil {
			return nil, err
		}
		if i == 0 || f.partitionKey != files[i-1].partitionKey {
			implied = v.impliedBy(f)
		}
		stored.Implied = implied
		if v.deletes.isJoined {
			stored.Partition = []storage.PartitionValue{
				{Column: table.SequenceColumn, Text: strconv.FormatInt(f.sequence, 10)},
				{Column: table.PartitionColumn, Text: strconv.Itoa(v.deletes.partitions[f.partitionKey])},
			}
		}
		set.stored[i] = stored
	}
	return set, nil
}

// impliedBy returns the values of the columns that a file is partitioned by, which it need not hold.
func (v *view) impliedBy(f *file) (implied []storage.ImpliedValue) {
	for i, p := range f.spec.Fields {
		column := v.root.find(p.SourceID())
		if column == nil || transformOf(p).Kind != transform.Identity {
			continue
		}
		value := vector.New(column.typ)
		f.partition[i].appendAs(column, value)
		entry := storage.ImpliedValue{FieldID: int32(column.id), IsNull: value.IsNull(0)}
		if !entry.IsNull {
			entry.Text = textOf(value, 0)
		}
		implied = append(implied, entry)
	}
	return implied
}

// selection returns the files whose partitions may have rows that pass some predicates.
func (s *fileSet) selection(predicates []format.Predicate) folder.Selection {
	chosen := folder.Selection{Manifest: s, Numbers: []int32{}}
	tests := s.newPartitionTests(predicates)
	for i, f := range s.files {
		if tests.mayHoldIn(f) {
			chosen.Files = append(chosen.Files, s.stored[i])
			chosen.Numbers = append(chosen.Numbers, int32(i))
		}
	}
	return chosen
}

// selecting is all the files of a snapshot, as a folder.Selector.
type selecting struct{ *fileSet }

func (selecting) IsSample() bool { return false }

func (s selecting) Select(_ context.Context, predicates []format.Predicate) (folder.Selection, error) {
	return s.selection(predicates), nil
}

// unlisted is a sample of the files of some manifests, as a folder.Selector that reads only the manifests that a scan needs.
type unlisted struct {
	*fileSet
	manifests []ice.ManifestFile
}

func (unlisted) IsSample() bool { return true }

func (u unlisted) Select(ctx context.Context, predicates []format.Predicate) (folder.Selection, error) {
	tests := u.newPartitionTests(predicates)
	wanted := slices.DeleteFunc(slices.Clone(u.manifests), func(m ice.ManifestFile) bool { return !tests.mayHoldAmong(m) })
	files, err := u.filesOf(ctx, wanted)
	if err != nil {
		return folder.Selection{}, err
	}
	set, err := u.newFileSet(files)
	if err != nil {
		return folder.Selection{}, err
	}
	return set.selection(predicates), nil
}
