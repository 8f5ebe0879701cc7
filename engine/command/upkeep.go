package command

import (
	"context"
	"path/filepath"
	"strconv"
	"time"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

func (s *Statement) history(ctx context.Context, n *unresolved.History) (Result, error) {
	t, err := s.findDelta(ctx, n.Table, "DESCRIBE HISTORY")
	if err != nil {
		return Result{}, err
	}
	commits, err := t.History(ctx, n.Limit)
	if err != nil {
		return Result{}, err
	}
	return rowsOf(commits...)
}

func (s *Statement) detail(ctx context.Context, n *unresolved.Detail) (Result, error) {
	t, err := s.findDelta(ctx, n.Table, "DESCRIBE DETAIL")
	if err != nil {
		return Result{}, err
	}
	return rowsOf(t.Detail())
}

// vacuum gives the table's path or, in a dry run, those of the files that it would delete.
func (s *Statement) vacuum(ctx context.Context, n *unresolved.Vacuum) error {
	const mostHours = 1_000_000
	t, err := s.findDelta(ctx, n.Table, "VACUUM")
	if err != nil {
		return err
	}
	var retention *time.Duration
	if n.Hours != nil {
		retention = new(time.Duration(min(*n.Hours, mostHours) * float64(time.Hour)))
	}
	unneeded, err := t.Unneeded(ctx, retention)
	if err != nil {
		return err
	}
	s.answer = listing("path")
	if !n.DryRun {
		s.answer.add(fileURL(t.Path()))
		return t.Delete(ctx, unneeded)
	}
	for _, path := range unneeded {
		s.answer.add(fileURL(path))
	}
	return nil
}

func (s *Statement) restore(ctx context.Context, n *unresolved.Restore) error {
	t, err := s.findDelta(ctx, n.Table, "RESTORE")
	if err != nil {
		return err
	}
	options, err := analyzer.AsOf(ctx, &n.To, s.host.Query)
	if err != nil {
		return err
	}
	earlier, err := s.versionOf(ctx, t, format.NewOptions(options), analyzer.VersionOption, analyzer.TimestampOption, true)
	if err != nil {
		return err
	}
	change := s.newUpkeep("RESTORE")
	change.Parameters["version"] = strconv.FormatInt(earlier.Version(), 10)
	restored, err := t.Restore(ctx, earlier, change)
	if err != nil {
		return err
	}
	s.answer, err = rowsOf(restored)
	return err
}

func (s *Statement) truncateDelta(ctx context.Context, definition *warehouse.Table, n *unresolved.Truncate) error {
	if n.Partition != nil {
		return types.ErrorClass("DELTA_TRUNCATE_TABLE_PARTITION_NOT_SUPPORTED").Errorf("DELETE removes the rows of a partition")
	}
	t, err := s.openDelta(ctx, definition)
	if err != nil {
		return err
	}
	change := s.newUpkeep("TRUNCATE")
	change.Replaces = table.ReplaceAll
	return t.Commit(ctx, change)
}

// deltaPartitions returns the names of those that have files, and some name=value folders.
func (s *Statement) deltaPartitions(ctx context.Context, definition *warehouse.Table, within []string) (names []string, _ error) {
	t, err := s.openDelta(ctx, definition)
	if err != nil {
		return nil, err
	}
	source, err := t.Scan(ctx)
	if err != nil {
		return nil, err
	}
	values := source.PartitionValues()
	for row := range values.Len {
		p := write.Partition{Name: write.PartitionPath(source.Partitions, values.Columns, row, s.host.Query.Env.Zone)}
		if p.Matches(within) {
			names = append(names, filepath.ToSlash(p.Name))
		}
	}
	return names, nil
}
