package delta

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/format"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// The columns that a feed has after the table's and table.ChangeTypeColumn.
const (
	commitVersionColumn = "_commit_version"
	commitTimeColumn    = "_commit_timestamp"
)

// feedFile is a file with rows that changed in a commit.
type feedFile struct {
	liveFile
	version int64
	at      time.Time
	// change is the type of them all, or empty if the file says. only, if set, picks them out.
	change string
	only   *folder.Mask
}

// Changes returns the rows that changed from one version up to the table's, in two sources with the same columns.
func (t *Table) Changes(ctx context.Context, first int64) ([]*folder.Source, error) {
	if first < 0 || first > t.base.version {
		return nil, types.ErrorClass("DELTA_INVALID_CDC_RANGE").Errorf("the changes of %s cannot start at version %d and end at %d",
			t.shownName(), first, t.base.version)
	}
	line, err := t.base.timeline(ctx)
	if err != nil {
		return nil, err
	}
	start, err := t.base.at(ctx, first)
	if err != nil {
		return nil, err
	}
	commits, err := line.readCommits(ctx, line.listing, first, t.base.version)
	if err != nil {
		return nil, err
	}
	var recorded, whole []feedFile
	for i, actions := range commits {
		version := first + int64(i)
		if err := t.checkFeed(start.metadata, actions, version); err != nil {
			return nil, err
		}
		files, err := t.changedFiles(ctx, actions, version)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			file.version = version
			file.at = line.timeOf(version, actions)
			if file.change == "" {
				recorded = append(recorded, file)
			} else {
				whole = append(whole, file)
			}
		}
	}
	recordedRows, recordedErr := t.scanFeed(ctx, recorded)
	wholeRows, err := t.scanFeed(ctx, whole)
	return []*folder.Source{recordedRows, wholeRows}, cmp.Or(recordedErr, err)
}

// checkFeed refuses a version whose changes were not recorded, or cannot be read with the table's columns.
func (t *Table) checkFeed(atStart *metadata, actions []action, version int64) error {
	all := []*metadata{atStart}
	for _, a := range actions {
		if a.Metadata != nil {
			all = append(all, a.Metadata)
		}
	}
	for _, m := range all {
		if !changeFeed.isOn(m.Configuration) {
			return types.ErrorClass("DELTA_MISSING_CHANGE_DATA").Errorf("%s kept no changes at version %d; set its property %s",
				t.shownName(), version, changeFeed.key)
		}
		if m.SchemaString == t.metadata.SchemaString && slices.Equal(m.PartitionColumns, t.metadata.PartitionColumns) {
			continue
		}
		then, err := newDefinition(t.base.Path, m, t.protocol)
		if err != nil {
			return err
		}
		if !then.storedPartitions().Equal(t.storedPartitions()) || !t.canRead(then, then.root, t.root) {
			return types.ErrorClass("DELTA_CHANGE_DATA_FEED_INCOMPATIBLE_DATA_SCHEMA").Errorf("the columns of %s at version %d "+
				"cannot be read as those of version %d; read the changes in two parts", t.shownName(), version, t.base.version)
		}
	}
	return nil
}

// canRead reports whether a field still has all that it had in an earlier definition.
func (d *definition) canRead(then *definition, old, now *field) bool {
	if len(old.fields) == 0 {
		return old.leaf == now.leaf || canWiden(old.leaf, now.leaf)
	}
	return old.kind == now.kind && !slices.ContainsFunc(old.fields, func(part *field) bool {
		at := slices.IndexFunc(now.fields, func(f *field) bool { return d.storedName(f) == then.storedName(part) })
		return at < 0 || !d.canRead(then, part, now.fields[at])
	})
}

// changedFiles returns the files of changes that a commit has or, if it has none, the data files that it adds or removes.
func (t *Table) changedFiles(ctx context.Context, actions []action, version int64) (files []feedFile, _ error) {
	var added []liveFile
	for _, a := range actions {
		switch {
		case a.Change != nil:
			files = append(files, feedFile{liveFile: t.base.live(&add{Path: a.Change.Path, PartitionValues: a.Change.PartitionValues, Size: a.Change.Size})})
		case a.Add != nil && a.Add.DataChange:
			added = append(added, t.base.live(a.Add))
		}
	}
	if files != nil {
		return files, nil
	}
	removed, err := t.removedFiles(ctx, actions, version)
	if err != nil {
		return nil, err
	}
	inserted, err := t.rowsNotIn(ctx, added, removed, table.Inserted)
	if err != nil {
		return nil, err
	}
	deleted, err := t.rowsNotIn(ctx, removed, added, table.Deleted)
	return append(deleted, inserted...), err
}

// removedFiles describes those whose rows a commit removes. Where that says too little, the version before tells.
func (t *Table) removedFiles(ctx context.Context, actions []action, version int64) (files []liveFile, _ error) {
	isRemoved := map[fileKey]bool{}
	for _, a := range actions {
		r := a.Remove
		if r == nil || !r.DataChange {
			continue
		}
		if r.Size == nil || r.PartitionValues == nil && len(t.partitions) > 0 {
			isRemoved[t.base.dead(r).key] = true
			continue
		}
		files = append(files, t.base.live(&add{Path: r.Path, PartitionValues: r.PartitionValues, Size: *r.Size, DeletionVector: r.DeletionVector}))
	}
	if len(isRemoved) == 0 {
		return files, nil
	}
	before, err := t.base.at(ctx, version-1)
	if err != nil {
		return nil, err
	}
	return append(files, slices.DeleteFunc(slices.Clone(before.files), func(f liveFile) bool { return !isRemoved[f.key] })...), nil
}

// rowsNotIn returns the rows of some files that others lack. A file is among both if only its deletion vector changed.
func (t *Table) rowsNotIn(ctx context.Context, files, others []liveFile, change string) (changed []feedFile, _ error) {
	byLocation := map[string]liveFile{}
	for _, other := range others {
		byLocation[other.key.location] = other
	}
	for _, file := range files {
		own := feedFile{liveFile: file, change: change}
		if other, ok := byLocation[file.key.location]; ok {
			lacking, err := other.DeletionVector.read(ctx, t.base.Path, t.finder())
			if err != nil {
				return nil, err
			}
			own.only = &folder.Mask{Rows: lacking, Keeps: true}
		}
		changed = append(changed, own)
	}
	return changed, nil
}

// scanFeed gives what is the same in all the rows of a file as partition values. Either all files have a change, or none.
func (t *Table) scanFeed(ctx context.Context, files []feedFile) (*folder.Source, error) {
	live := make([]liveFile, len(files))
	for i, file := range files {
		live[i] = file.liveFile
	}
	m, err := t.newManifest(live)
	if err != nil {
		return nil, err
	}
	columns := types.Schema{
		{Name: table.ChangeTypeColumn, Type: types.String},
		{Name: commitVersionColumn, Type: types.BigInt}, {Name: commitTimeColumn, Type: types.Timestamp},
	}
	spec := t.specOf(m, uuid.NewString())
	spec.Recipe.Given = slices.Concat(t.schema, columns)
	if t.mapping != "" {
		fields := append(t.root.mapped(), format.MappedField{Name: table.ChangeTypeColumn, Stored: table.ChangeTypeColumn})
		spec.Recipe.Options[format.MappingOption] = format.Mapping{Fields: fields}.String()
	}
	firstConstant := 0
	if len(files) > 0 && files[0].change == "" {
		firstConstant = 1
	}
	spec.Partitions = slices.Concat(t.partitions, columns[firstConstant:])
	masks := map[int32]*folder.Mask{}
	for i, file := range files {
		values := []storage.PartitionValue{
			{Column: table.ChangeTypeColumn, Text: file.change},
			{Column: commitVersionColumn, Text: strconv.FormatInt(file.version, 10)},
			{Column: commitTimeColumn, Text: file.at.UTC().Format(time.RFC3339Nano)},
		}
		m.files[i].Partition = append(m.files[i].Partition, values[firstConstant:]...)
		masks[int32(i)] = file.only
	}
	source, err := t.env.Files.OpenListed(ctx, spec, t.env.Warn)
	if err != nil {
		return nil, err
	}
	return source.Only(masks)
}
