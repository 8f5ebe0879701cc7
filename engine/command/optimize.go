package command

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/flint/flint/catalog/delta"
	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/format"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// optimized is the row that OPTIMIZE gives.
type optimized struct {
	Path    string `flint:"path"`
	Metrics struct {
		Added      int64 `flint:"numFilesAdded"`
		Removed    int64 `flint:"numFilesRemoved"`
		Partitions int64 `flint:"partitionsOptimized"`
		Considered int64 `flint:"totalConsideredFiles"`
		Skipped    int64 `flint:"totalFilesSkipped"`
	} `flint:"metrics"`
}

func (s *Statement) optimize(ctx context.Context, n *unresolved.Optimize) error {
	t, err := s.findDelta(ctx, n.Table, "OPTIMIZE")
	if err != nil {
		return err
	}
	if err := cmp.Or(t.CheckWritable(false), checkZOrder(t.Definition(), n.ZOrderBy)); err != nil {
		return err
	}
	source, err := t.Scan(ctx)
	if err != nil {
		return err
	}
	spec, err := t.Layout(ctx)
	if err != nil {
		return err
	}
	partitions, err := s.partitionsWhere(ctx, t, source, n.Where)
	if err != nil {
		return err
	}
	row := optimized{Path: fileURL(t.Path())}
	change := s.newUpkeep("OPTIMIZE")
	change.KeepsRows = true
	change.Parameters["zOrderBy"] = jsonList(n.ZOrderBy)
	for _, p := range partitions {
		row.Metrics.Considered += int64(len(p.Files))
		files := worthRewriting(p.Files, spec.FileBytes, n.ZOrderBy != nil)
		if len(files) == 0 {
			continue
		}
		row.Metrics.Partitions++
		change.Removed = append(change.Removed, files...)
		written, err := s.rewritePartition(ctx, source, files, inPartition(spec, p.Folder), n.ZOrderBy)
		if err != nil {
			return err
		}
		for _, file := range written {
			file.Path = filepath.Join(p.Folder, file.Path)
			change.Published = append(change.Published, file)
		}
	}
	if err := t.Commit(ctx, change); err != nil {
		return err
	}
	row.Metrics.Added = int64(len(change.Published))
	row.Metrics.Removed = int64(len(change.Removed))
	row.Metrics.Skipped = row.Metrics.Considered - row.Metrics.Removed
	s.written = nil
	s.answer, err = rowsOf(row)
	return err
}

// inPartition returns the layout of one partition's folder, whose rows then keep their order.
func inPartition(spec write.Spec, partition string) write.Spec {
	spec.Folder.Path = storage.Join(spec.Folder.Path, partition)
	spec.Partitions = nil
	spec.Compacts = true
	return spec
}

// partitionsWhere returns those that meet a condition, which may be nil.
func (s *Statement) partitionsWhere(ctx context.Context, t *delta.Table, source *folder.Source, where unresolved.Expr) ([]delta.Partition, error) {
	all, err := t.Partitions()
	if where == nil || err != nil {
		return all, err
	}
	columns := s.newColumns(t.Definition().Partitions())
	condition, err := analyzer.Expr(ctx, where, columns, s.host.Query)
	if errors.Is(err, types.ErrorClass("UNRESOLVED_COLUMN")) ||
		err == nil && (len(columns) == 0 || condition.Type() != types.Boolean || logical.HasSubquery(condition)) {
		return nil, types.ErrorClass("DELTA_NON_PARTITION_COLUMN_REFERENCE").Errorf("the WHERE of OPTIMIZE is a condition on the "+
			"partition columns alone, which are %v", t.Definition().PartitionBy)
	}
	if err != nil {
		return nil, err
	}
	predicate, err := eval.Context{Env: s.host.Query.Env}.Predicate(condition, columns)
	if err != nil {
		return nil, err
	}
	chosen, err := source.Listed(ctx, &format.Scan{KeepPartitions: predicate.Select})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all, func(p delta.Partition) bool {
		_, isChosen := slices.BinarySearch(chosen.Numbers, p.Files[0].Number)
		return !isChosen
	}), nil
}

// worthRewriting returns the numbers of those of a partition's files that are small, or have deleted rows, or are all to
// be sorted.
func worthRewriting(files []delta.File, targetBytes int64, sorts bool) (numbers []int32) {
	isWorth := sorts
	for _, file := range files {
		if sorts || file.HasDeletedRows || file.Size < targetBytes*3/4 {
			numbers = append(numbers, file.Number)
			isWorth = isWorth || file.HasDeletedRows || len(numbers) > 1
		}
	}
	if !isWorth {
		return nil
	}
	return numbers
}

func (s *Statement) rewritePartition(ctx context.Context, source *folder.Source, files []int32, spec write.Spec, zOrderBy []string) (
	[]write.Written, error) {
	whole := make(map[int32]*folder.Mask, len(files))
	for _, file := range files {
		whole[file] = nil
	}
	some, err := source.Only(whole)
	if err != nil {
		return nil, err
	}
	var plan logical.Plan = &logical.Scan{Source: some, Columns: s.newColumns(spec.Data)}
	if zOrderBy != nil {
		if plan, err = s.zOrdered(ctx, plan, some, zOrderBy); err != nil {
			return nil, err
		}
	}
	return s.publish(ctx, plan, spec)
}
