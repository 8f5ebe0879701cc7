package command

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

const errNoPartition types.ErrorClass = "PARTITIONS_NOT_FOUND"

// partitionSpec is the values that a PARTITION clause gives, in the order of the table's columns.
type partitionSpec []staticValue

type staticValue struct {
	column, folder string
	value          *vector.Vector
}

func (p partitionSpec) find(column string) *staticValue {
	if at := slices.IndexFunc(p, func(v staticValue) bool { return strings.EqualFold(v.column, column) }); at >= 0 {
		return &p[at]
	}
	return nil
}

func (p partitionSpec) folders() (names []string) {
	for _, v := range p {
		names = append(names, v.folder)
	}
	return names
}

func (s *Statement) resolvePartition(ctx context.Context, t *warehouse.Table, given []unresolved.PartitionValue) (partitionSpec, error) {
	columns := t.IdentityColumns()
	values, named := make(partitionSpec, len(columns)), make([]bool, len(columns))
	for _, entry := range given {
		at := columns.Index(entry.Column)
		if at < 0 {
			return nil, errNoPartition.Errorf("%s is not partitioned by `%s`", t.Name, entry.Column)
		} else if named[at] {
			return nil, types.ErrorClass("DUPLICATE_KEY").Errorf("the partition column `%s` is given twice", entry.Column)
		} else if named[at] = true; entry.Value == nil {
			continue
		}
		value, err := s.partitionValue(ctx, entry.Value, t.Columns[indexOf(t.Columns, entry.Column)])
		if err != nil {
			return nil, err
		}
		folder := write.PartitionPath(columns[at:at+1], []*vector.Vector{value}, 0, s.host.Query.Env.Zone)
		values[at] = staticValue{columns[at].Name, folder, value}
	}
	return slices.DeleteFunc(values, func(v staticValue) bool { return v.value == nil }), nil
}

// partitionValue goes through text, as the name of a folder does.
func (s *Statement) partitionValue(ctx context.Context, e unresolved.Expr, column warehouse.Column) (*vector.Vector, error) {
	resolved, err := analyzer.Expr(ctx, &unresolved.Cast{Input: e, To: types.String}, nil, s.host.Query)
	if err != nil {
		return nil, err
	} else if !eval.IsFoldable(resolved) {
		return nil, types.ErrorClass("NON_FOLDABLE_ARGUMENT").Errorf("the value of a partition must be a constant")
	}
	if resolved, err = s.fitted(ctx, resolved, column); err != nil {
		return nil, err
	}
	text, err := eval.Constant(s.host.Query.Env, resolved)
	if err != nil {
		return nil, err
	}
	return cast.Constant(s.host.Query.Env, text, column.Type.Type, cast.Store)
}

// partitions returns those of a table that have the given values.
func (s *Statement) partitions(ctx context.Context, t *warehouse.Table, spec partitionSpec) ([]write.Partition, error) {
	return s.folderTable(t).Partitions(ctx, spec.folders())
}

func mustBePartitioned(t *warehouse.Table) error {
	if len(t.PartitionBy) == 0 {
		return types.ErrorClass("INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY").Errorf("%s is not partitioned", t.Name)
	}
	return nil
}

// changeFiles makes a commit, in a table's data, that needs no new files.
func (s *Statement) changeFiles(ctx context.Context, t *warehouse.Table, decide func(write.Folder, *commit.Change) error) error {
	folder, err := s.folderOf(t)
	if err != nil {
		return err
	}
	if !folder.Storage.IsLocal() {
		return types.UnsupportedFeature.Errorf("%s is in a store, where a partition exists just as long as it has files", t.Name)
	}
	return commit.Do(ctx, folder.Path, func(_ *commit.Stage, change *commit.Change) error {
		if err := s.warehouse.CheckUnchanged(t); err != nil {
			return err
		}
		return decide(folder, change)
	})
}

// truncate keeps the partitions, empty.
func (s *Statement) truncate(ctx context.Context, n *unresolved.Truncate) error {
	if n.Partition == nil {
		if t, err := s.findIceberg(ctx, n.Table); err != nil {
			return err
		} else if t != nil {
			return s.truncateIceberg(ctx, t)
		}
	}
	t, err := s.findTable(ctx, n.Table)
	if err != nil {
		return err
	} else if t.Format == warehouse.DeltaFormat {
		return s.truncateDelta(ctx, t, n)
	} else if t.Kind != warehouse.Managed {
		return types.UnsupportedFeature.Errorf("%s is an external table, whose files TRUNCATE does not delete", t.Name)
	}
	spec, err := s.resolvePartition(ctx, t, n.Partition)
	if err != nil {
		return err
	}
	return s.changeFiles(ctx, t, func(folder write.Folder, change *commit.Change) (err error) {
		parts := []write.Partition{{}}
		if len(spec) > 0 {
			if parts, err = s.partitions(ctx, t, spec); err == nil && len(parts) == 0 && len(spec) == len(t.PartitionBy) {
				return noPartition(t, spec)
			}
		}
		for _, part := range parts {
			plain, _, listErr := folder.Contents(ctx, part.Path)
			change.Remove, err = append(change.Remove, plain...), cmp.Or(err, listErr)
		}
		return err
	})
}

func noPartition(t *warehouse.Table, spec partitionSpec) error {
	return errNoPartition.Errorf("%s has no partition %s", t.Name, strings.Join(spec.folders(), "/"))
}

func partitionExists(t *warehouse.Table, p write.Partition) error {
	return types.ErrorClass("PARTITIONS_ALREADY_EXIST").Errorf("%s already has the partition %s", t.Name, p.Name)
}

// findPartition resolves a clause, which has to give every value, and returns the folders that have those.
func (s *Statement) findPartition(ctx context.Context, t *warehouse.Table, clause []unresolved.PartitionValue) (
	partitionSpec, []write.Partition, error) {
	spec, err := s.resolvePartition(ctx, t, clause)
	if err != nil {
		return nil, nil, err
	} else if len(spec) < len(t.PartitionBy) {
		return nil, nil, errNoPartition.Errorf("give a value for each of %s", strings.Join(format.Names(t.Partitions()), ", "))
	}
	existing, err := s.partitions(ctx, t, spec)
	return spec, existing, err
}

// eachPartition calls f, inside one commit, with what findPartition gives for each clause.
func (s *Statement) eachPartition(ctx context.Context, t *warehouse.Table, clauses [][]unresolved.PartitionValue,
	f func(spec partitionSpec, existing []write.Partition, change *commit.Change) error) error {
	if err := mustBePartitioned(t); err != nil {
		return err
	}
	return s.changeFiles(ctx, t, func(_ write.Folder, change *commit.Change) error {
		for _, clause := range clauses {
			spec, existing, err := s.findPartition(ctx, t, clause)
			if err != nil {
				return err
			} else if err := f(spec, existing, change); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Statement) addPartitions(ctx context.Context, t *warehouse.Table, n *unresolved.AddPartitions) error {
	return s.eachPartition(ctx, t, n.Partitions, func(spec partitionSpec, existing []write.Partition, change *commit.Change) error {
		if len(existing) == 0 {
			change.Make = append(change.Make, filepath.Join(spec.folders()...))
		} else if !n.IfNotExists {
			return partitionExists(t, existing[0])
		}
		return nil
	})
}

func (s *Statement) dropPartitions(ctx context.Context, t *warehouse.Table, n *unresolved.DropPartitions) error {
	if t.Kind != warehouse.Managed {
		return types.UnsupportedFeature.Errorf("the partitions of the external table %s are its folders, which DROP "+
			"PARTITION does not delete", t.Name)
	}
	return s.eachPartition(ctx, t, n.Partitions, func(spec partitionSpec, existing []write.Partition, change *commit.Change) (err error) {
		if len(existing) == 0 && !n.IfExists {
			return noPartition(t, spec)
		}
		for _, p := range existing {
			err = cmp.Or(err, write.Clear(ctx, change, write.Local(s.warehouse.Location(t)), p.Path, false))
		}
		return err
	})
}
