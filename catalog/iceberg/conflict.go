package iceberg

import (
	"cmp"
	"context"
	"slices"

	ice "github.com/apache/iceberg-go"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
)

func (x *transaction) conflict(what string) error {
	return errConflict.Errorf("another writer %s %s meanwhile; nothing was changed, so run the statement again", what, x.shownName)
}

// checkWinners returns an error unless the change would have been the same, had it begun from a later version of its table.
func (x *transaction) checkWinners(ctx context.Context, base, latest *Table) error {
	was, now := base.metadata, latest.metadata
	switch {
	case x.isStaged():
		return warehouse.ErrTableExists.Errorf("another writer created the table %s meanwhile", x.shownName)
	case x.pending.Updates != nil:
		return x.conflict("changed")
	case now.UUID != was.UUID:
		return x.conflict("dropped or replaced")
	case now.SchemaID != was.SchemaID || now.SpecID != was.SpecID || now.Version != was.Version:
		return x.conflict("changed the columns, the partitioning or the format of")
	}
	concerns := x.change.Concerns
	if slices.ContainsFunc(x.change.Read, x.isOwn) {
		concerns = table.AnyRow
	}
	if concerns == nil {
		return nil
	}
	changed, err := changedBetween(ctx, base, latest)
	if len(changed) == 0 || err != nil {
		return err
	}
	if slices.ContainsFunc(changed, func(f *file) bool { return x.rewritten[f.path] }) {
		return x.conflict("changed a file that the statement rewrites in")
	}
	source, err := latest.scanSome(ctx, changed)
	if err != nil {
		return err
	}
	isConcerned, err := concerns(ctx, source)
	if isConcerned && err == nil {
		return x.conflict("changed rows that the statement depends on in")
	}
	return err
}

func (t *Table) isOwn(source *folder.Source) bool { return source.Version == t.identity() }

// changedBetween returns the data files that only one of two snapshots has, and those that differing deletes may apply to.
func changedBetween(ctx context.Context, base, latest *Table) (changed []*file, _ error) {
	before, beforeErr := base.allFiles(ctx)
	after, err := latest.allFiles(ctx)
	if err := cmp.Or(beforeErr, err); err != nil {
		return nil, err
	}
	count := map[entryKey]int{}
	both := slices.Concat(before, after)
	for _, f := range both {
		count[f.key()]++
	}
	isEverywhere := false
	paths, partitions := map[string]bool{}, map[string]bool{}
	for _, f := range both {
		switch {
		case count[f.key()] == 2:
		case f.content == ice.EntryContentData:
			paths[f.path] = true
		case f.referenced != "":
			paths[f.referenced] = true
		default:
			partitions[f.partitionKey] = true
			isEverywhere = isEverywhere || f.spec.isUnpartitioned()
		}
	}
	isTaken := map[string]bool{}
	for _, f := range both {
		if f.content == ice.EntryContentData && !isTaken[f.path] && (isEverywhere || paths[f.path] || partitions[f.partitionKey]) {
			isTaken[f.path] = true
			changed = append(changed, f)
		}
	}
	return changed, nil
}
