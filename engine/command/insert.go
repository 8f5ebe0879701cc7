package command

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

// insertion is a write to a table, or to a folder, which is a table with no name.
type insertion struct {
	table     *warehouse.Table
	static    partitionSpec
	overwrite bool
	// onlyIfNew refuses a folder that another write has filled meanwhile.
	onlyIfNew bool
}

// planInsert returns the rows of an INSERT, with the table's columns, and where they go.
func (s *Statement) planInsert(ctx context.Context, n *unresolved.Insert) (logical.Plan, *insertion, error) {
	t, err := s.findWritable(ctx, n.Table)
	if err != nil {
		return nil, nil, err
	}
	in := &insertion{table: t, overwrite: n.Overwrite}
	if in.static, err = s.resolvePartition(ctx, t, n.Partition); err != nil {
		return nil, nil, err
	}
	plan, err := s.assign(ctx, n, in)
	return plan, in, err
}

func (s *Statement) insert(ctx context.Context, n *unresolved.Insert) error {
	plan, in, err := s.planInsert(ctx, n)
	if err != nil {
		return err
	}
	t := in.table
	if n.IfNotExists {
		if !n.Overwrite || len(in.static) == 0 || len(in.static) < len(t.PartitionBy) {
			return types.UnsupportedFeature.Errorf("IF NOT EXISTS is for overwriting a partition whose values are all given")
		} else if existing, err := s.partitions(ctx, t, in.static); len(existing) > 0 || err != nil {
			return err
		}
	}
	return s.store(ctx, plan, in)
}

// findWritable takes a temporary view USING a format for a table, as Spark does.
func (s *Statement) findWritable(ctx context.Context, parts []string) (*warehouse.Table, error) {
	_, view, _ := s.locate(parts)
	if view == nil {
		return s.findTable(ctx, parts)
	}
	n, ok := view.plan.(*unresolved.Files)
	if !ok || n.Format == "" || len(n.Paths) != 1 || format.NewOptions(n.Options).Bool("detect", false) {
		return s.findTable(ctx, parts)
	}
	source, err := s.formats.Open(ctx, s.requestFor(n))
	if err != nil {
		return nil, err
	}
	t := &warehouse.Table{Format: n.Format, Options: n.Options, Columns: warehouse.ColumnsOf(source.Schema())}
	t.Location, err = s.fixedPath(n.Paths[0])
	return t, cmp.Or(err, arrange(t, source.PartitionColumns()))
}

// store writes a plan that has the table's columns.
func (s *Statement) store(ctx context.Context, plan logical.Plan, in *insertion) error {
	t := in.table
	spec, err := s.specFor(t)
	if spec.Folder.Storage != nil && t.Name != (warehouse.Name{}) && isGlob(ctx, spec.Folder) {
		return errPath.Errorf("%s is over the glob %s, which cannot be written to", t.Name, spec.Folder.Path)
	} else if err == nil && in.overwrite {
		err = s.checkReplaceable(spec.Folder.Path)
	}
	options := format.NewOptions(t.Options)
	mode := options.Choice("partitionOverwriteMode", conf.PartitionOverwriteMode.Get(s.host.Query.Env.Settings), "static", "dynamic")
	if err = cmp.Or(err, options.Err()); err != nil {
		return err
	}
	isDynamic, isFolder := len(in.static) < len(t.PartitionBy), t.Name == warehouse.Name{}
	if isDynamic {
		plan = clustered(plan, plan.Output()[len(spec.Data):])
	}
	spec.KeepEmpty, spec.MarksSuccess = isFolder, isFolder
	return s.write(ctx, plan, spec, func(job *write.Job) error {
		return job.Commit(ctx, func(change *commit.Change) error {
			if !isFolder {
				if err := s.warehouse.CheckUnchanged(t); err != nil {
					return err
				}
			}
			if in.onlyIfNew {
				return checkEmpty(ctx, spec.Folder)
			} else if !in.overwrite {
				return s.checkAppend(ctx, spec.Folder)
			}
			if err := s.removeReplaced(ctx, in, spec.Folder, isDynamic && mode == "dynamic", change); err != nil {
				return err
			}
			return s.checkSeen(ctx, spec.Folder, change)
		})
	})
}

// removeReplaced adds to a change the removal of the partitions that match the static values or, with onlyWritten, of
// those that get rows.
func (s *Statement) removeReplaced(ctx context.Context, in *insertion, folder write.Folder, onlyWritten bool,
	change *commit.Change) error {
	if len(in.static) == 0 && !onlyWritten {
		return write.Clear(ctx, change, folder, "", true)
	}
	existing, err := s.partitions(ctx, in.table, in.static)
	if onlyWritten {
		written := map[string]bool{}
		for _, move := range change.Add {
			written[filepath.Dir(move.To)] = true
		}
		existing = slices.DeleteFunc(existing, func(p write.Partition) bool { return !written[p.Name] })
	}
	for _, p := range existing {
		err = cmp.Or(err, write.Clear(ctx, change, folder, p.Path, false))
	}
	return err
}
