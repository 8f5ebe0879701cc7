package command

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/exec"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// rewrite changes rows of a table with a log. It first finds the positions of the rows that go, and then replaces their
// files with ones that have the rest of their rows, and the new rows. So each expression is evaluated once.
type rewrite struct {
	*Statement
	table  table.Logged
	source *folder.Source
	change *table.Change
	// changed has the rows that are deleted or updated, and kept those that are only matched.
	changed, updated, kept positions
	// found counts the changes of each kind.
	found [rowInserted + 1]int64
}

// positions is some rows of a table, by the numbers of their files.
type positions map[int32]*roaring64.Bitmap

func (p positions) add(file int32, rows []uint64) {
	if len(rows) == 0 {
		return
	}
	if p[file] == nil {
		p[file] = roaring64.New()
	}
	p[file].AddMany(rows)
}

func (p positions) count() (rows int64) {
	for _, inFile := range p {
		rows += int64(inFile.GetCardinality())
	}
	return rows
}

func (r *rewrite) counts() mergeCounts {
	changed := r.changed.count()
	return mergeCounts{
		Affected: changed + r.found[rowInserted], Updated: r.found[rowUpdated], Deleted: changed - r.found[rowUpdated], Inserted: r.found[rowInserted],
	}
}

// run makes the changes of a statement.
func (r *rewrite) run(ctx context.Context, n *unresolved.Modify, changes logical.Plan) (err error) {
	width := len(r.table.Definition().Columns)
	if !changesRows(n) {
		r.found[rowInserted], err = r.commitWith(ctx, logical.Keep(changes, changes.Output()[:width]))
		return err
	}
	newRows := func() logical.Plan { return nil }
	if addsRows(n) {
		kept, err := r.keepRows(ctx, changes)
		if err != nil {
			return err
		}
		defer kept.Close()
		changes = r.scanOf(kept)
		newRows = func() logical.Plan {
			all := r.scanOf(kept)
			return logical.Keep(logical.Where(all, givesRow(all.Columns[width])), all.Columns[:width+1])
		}
	}
	if err := r.find(ctx, changes); err != nil {
		return err
	}
	if mustMatchOnce(n) && r.isMatchedTwice() {
		class := types.ErrorClass("MERGE_CARDINALITY_VIOLATION")
		if r.table.Definition().Format == warehouse.DeltaFormat {
			class = "DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE"
		}
		return class.Errorf("several rows of the source " +
			"match one row of the table, so it is unclear which is to change it; keep one row of the source for each key")
	}
	return r.commit(ctx, newRows)
}

// keepRows computes a plan for several to read. The caller must close the result.
func (r *rewrite) keepRows(ctx context.Context, plan logical.Plan) (*exec.Cached, error) {
	return r.host.Cache(ctx, plan, exec.Caching{
		Name: "changed rows", Schema: catalog.UniqueNames(schemaOf(plan.Output())), Memory: true, Disk: true,
	})
}

func (s *Statement) scanOf(source catalog.Source) *logical.Scan {
	return &logical.Scan{Source: source, Columns: s.newColumns(source.Schema())}
}

// find notes the changes of a plan that ends with their kind, file and position.
func (r *rewrite) find(ctx context.Context, changes logical.Plan) error {
	columns := changes.Output()[len(changes.Output())-3:]
	flat := vector.NewBatch(nil, logical.TypesOf(columns))
	var runs [rowInserted + 1][]uint64
	return r.host.Stream(ctx, logical.Keep(changes, columns), func(batch *vector.Batch) bool {
		flat.Reset()
		flat.AppendAll(batch)
		kinds, files, rows := vector.Values[int8](flat.Columns[0]), vector.Values[int32](flat.Columns[1]), vector.Values[int64](flat.Columns[2])
		for i, kind := range kinds {
			runs[kind] = append(runs[kind], uint64(rows[i]))
			if i+1 == len(kinds) || files[i+1] != files[i] {
				r.note(files[i], &runs)
			}
		}
		return true
	})
}

// note takes the positions of each kind of change in a file, and empties them.
func (r *rewrite) note(file int32, runs *[rowInserted + 1][]uint64) {
	r.kept.add(file, runs[rowKept])
	r.changed.add(file, runs[rowDeleted])
	r.changed.add(file, runs[rowUpdated])
	r.updated.add(file, runs[rowUpdated])
	for kind, run := range runs {
		r.found[kind] += int64(len(run))
		runs[kind] = run[:0]
	}
}

func (r *rewrite) isMatchedTwice() bool {
	for file, rows := range r.kept {
		if changed := r.changed[file]; changed != nil && changed.Intersects(rows) {
			return true
		}
	}
	return r.changed.count()+r.kept.count() < r.found[rowKept]+r.found[rowDeleted]+r.found[rowUpdated]
}

// commitWith commits what has been found together with rows that are all inserted, and returns their number.
func (r *rewrite) commitWith(ctx context.Context, rows logical.Plan) (int64, error) {
	feed, err := r.table.FeedLayout(ctx)
	if err != nil {
		return 0, err
	}
	newRows := func() logical.Plan { return r.withColumn(rows, rowInserted.literal()) }
	if feed != nil && len(r.changed) > 0 { // they are written twice
		kept, err := r.keepRows(ctx, newRows())
		if err != nil {
			return 0, err
		}
		defer kept.Close()
		newRows = func() logical.Plan { return r.scanOf(kept) }
	}
	copied, err := r.countCopied(ctx)
	if err != nil {
		return 0, err
	}
	if err := r.commit(ctx, newRows); err != nil {
		return 0, err
	}
	return r.written.Rows - copied, nil
}

// countCopied returns how many rows stay in the files that are replaced. It reads no column.
func (r *rewrite) countCopied(ctx context.Context) (copied int64, _ error) {
	if len(r.changed) == 0 {
		return 0, nil
	}
	rest, err := r.rowsAt(r.changed, false)
	if err != nil {
		return 0, err
	}
	err = r.host.Stream(ctx, logical.Keep(rest, nil), func(batch *vector.Batch) bool {
		copied += int64(batch.Len)
		return true
	})
	return copied, err
}

func (r *rewrite) withColumn(plan logical.Plan, value logical.Expr) logical.Plan {
	project := logical.Keep(plan, slices.Clone(plan.Output()))
	project.Exprs = append(project.Exprs, value)
	project.Columns = append(project.Columns, r.host.Query.IDs.Column(kindColumn, value.Type()))
	return project
}

// rowsAt returns the rows at some positions, or if they are not what it keeps, the rest of their files.
func (r *rewrite) rowsAt(at positions, keeps bool) (logical.Plan, error) {
	masks := make(map[int32]*folder.Mask, len(at))
	for file, rows := range at {
		masks[file] = &folder.Mask{Rows: rows, Keeps: keeps}
	}
	source, err := r.source.Only(masks)
	if err != nil {
		return nil, err
	}
	return r.scanOf(source), nil
}

func (r *rewrite) union(plans []logical.Plan) logical.Plan {
	if len(plans) == 1 {
		return plans[0]
	}
	return &logical.Union{Columns: r.newColumns(schemaOf(plans[0].Output())), Inputs: plans}
}

// commit replaces the files that have changes. Each call of newRows gives a plan of the table's columns and the
// changeKind, or nil.
func (r *rewrite) commit(ctx context.Context, newRows func() logical.Plan) error {
	t := r.table.Definition()
	rest, err := r.rowsAt(r.changed, false)
	if err != nil {
		return err
	}
	if err := r.writeFeed(ctx, newRows); err != nil {
		return err
	}
	var parts []logical.Plan
	added := newRows()
	if added == nil || len(r.changed) > 0 {
		parts = append(parts, inLayoutOrder(t, rest))
	}
	if added != nil {
		parts = append(parts, forWriting(t, logical.Keep(added, added.Output()[:len(t.Columns)])))
	}
	r.change.Removed = slices.Sorted(maps.Keys(r.changed))
	r.noteMetrics()
	return r.commitRows(ctx, r.table, r.union(parts), r.change)
}

func (r *rewrite) noteMetrics() {
	counts := r.counts()
	note := func(name string, rows int64) { r.change.Metrics[name] = strconv.FormatInt(rows, 10) }
	switch r.change.Operation {
	case "MERGE":
		note("numTargetRowsUpdated", counts.Updated)
		note("numTargetRowsDeleted", counts.Deleted)
		if counts.Affected > 0 { // those of a MERGE that only inserts are its numOutputRows
			note("numTargetRowsInserted", counts.Inserted)
		}
	case "UPDATE":
		note("numUpdatedRows", counts.Updated)
	default:
		note("numDeletedRows", counts.Deleted)
	}
}

// writeFeed records the changes, if the table keeps them. Those of a commit that only adds files need no record.
func (r *rewrite) writeFeed(ctx context.Context, newRows func() logical.Plan) error {
	spec, err := r.table.FeedLayout(ctx)
	if spec == nil || len(r.changed) == 0 || err != nil {
		return err
	}
	deleted := maps.Clone(r.changed)
	for file, rows := range r.updated {
		deleted[file] = roaring64.AndNot(deleted[file], rows)
	}
	gone, goneErr := r.rowsAt(deleted, true)
	before, err := r.rowsAt(r.updated, true)
	if err := cmp.Or(goneErr, err); err != nil {
		return err
	}
	parts := []logical.Plan{r.withColumn(gone, logical.Text(table.Deleted)), r.withColumn(before, logical.Text(table.BeforeUpdate))}
	if added := newRows(); added != nil {
		last := len(added.Output()) - 1
		isInserted := &logical.Compare{Op: logical.Equal, Left: added.Output()[last].Ref(), Right: rowInserted.literal()}
		named := r.withColumn(added, choice(isInserted, logical.Text(table.Inserted), logical.Text(table.AfterUpdate)))
		parts = append(parts, logical.Keep(named, slices.Delete(slices.Clone(named.Output()), last, last+1)))
	}
	r.change.Feed, err = r.publish(ctx, forWriting(r.table.Definition(), r.union(parts)), *spec)
	return err
}
