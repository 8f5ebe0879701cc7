package scan

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/exec/runtimefilter"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/storage"
)

func init() { operator.Register(compileScan) }

func compileScan(c *operator.Compiler, n *physical.Scan, needed logical.ColumnSet) operator.Producer {
	request := &format.Scan{
		Columns: logical.SchemaOf(n.Columns), Predicates: n.Predicates(), BatchRows: c.BatchRows, BatchBytes: c.BatchBytes,
		HeldBytes: c.Budget.Limit() / int64(4*c.Executor.Cores()), Pruning: &format.Pruning{},
	}
	var filters []scanFilter
	for _, f := range n.RuntimeFilters {
		if set := runtimeKeys(c, f, n.Source.Statistics().Rows); set != nil {
			at := logical.IndexOf(n.Columns, f.Column.ID)
			filters = append(filters, scanFilter{at, set})
			request.Predicates = append(request.Predicates, set.Predicates(n.Columns[at])...)
		}
	}
	request.KeepPartitions = partitionFilter(c, n, filters)
	request.KeepFiles = fileFilter(c, n)
	out := operator.SubsetOf(n.Columns, needed)
	if slices.ContainsFunc(filters, func(f scanFilter) bool { return f.set.IsEmpty() }) {
		return values(logical.Empty(out.Columns))
	}
	if c.LimitedScan == n {
		request.Limit = c.Limit
	}
	counters := c.Counters(n)
	ctx := storage.Counting(c.Context, &counters.Store)
	splits, err := n.Source.Splits(ctx, request)
	c.Fail(err)
	if len(n.Conditions)+len(filters) > 0 {
		// These are notes and not counters, which would add up over executors, as each makes all the splits.
		for _, note := range request.Pruning.Notes() {
			counters.Note(note)
		}
	}
	if len(splits) == 0 {
		return values(logical.Empty(out.Columns))
	}
	isRemote := slices.ContainsFunc(splits, func(split format.Split) bool { return format.PartOf(split).Ranges != nil })
	if c.Divides && !isRemote { // each share of a split would fetch all of it
		splits = divideLast(splits, c.Slots)
	}
	var bound *runtimefilter.TopBound
	var best []uint64
	if c.BoundedScan == n {
		bound = c.Bound
		if !slices.Contains(n.Source.PartitionColumns(), bound.Column.Name) {
			best = bound.BestFirst(splits)
		}
	}
	var ahead *storage.ReadAhead
	if isRemote {
		ahead = newReadAhead(ctx, c, splits, bound, best)
	}
	return operator.Producer{Columns: out.Columns, Partitions: len(splits), Create: func(t *operator.Task) operator.Operator {
		cursor, ctx := ahead.NewCursor(t.Context)
		t.OnCompletion(cursor.Close) // after the reader, which may read in the background until it is closed
		reader, err := n.Source.NewReader(request, t.Arena("a scan", counters).Advising("write the files with smaller pages or rows"))
		t.Fail(err)
		if err == nil {
			t.OnCompletion(func() { _ = reader.Close() }) // nothing was written, so there is nothing to lose
		}
		o := &scanOperator{
			task: t, cursor: cursor, ctx: ctx, reader: reader, splits: splits, steps: scanSteps(t, n, filters, bound), positions: out.Positions,
			bound: bound, best: best,
			out: vector.Batch{Columns: make([]*vector.Vector, len(out.Columns))},
		}
		t.OnCompletion(func() { counters.RowsRead.Add(o.rowsRead) })
		return o
	}}
}

// scanOperator tests its conditions a few columns at a time, and reads each column only for the rows that are left.
type scanOperator struct {
	task *operator.Task
	// cursor is nil unless the files are remote. The reader finds it in ctx.
	cursor    *storage.Cursor
	ctx       context.Context
	reader    format.Reader
	splits    []format.Split
	steps     []*scanStep
	positions []int
	// best, unless it is nil, has for each split the best prefix for the bound. skipping is set if that is not enough.
	bound    *runtimefilter.TopBound
	best     []uint64
	skipping bool
	runs     int
	rowsRead int64
	rows     []int32
	out      vector.Batch
}

func (o *scanOperator) Open(partition int) error {
	o.skipping = o.best != nil && o.bound.Excludes(o.best[partition])
	if o.skipping {
		o.cursor.Pass(partition)
		return nil
	}
	if o.cursor != nil {
		_ = o.reader.Close() // it may still be reading the part that is about to be freed
		if err := o.cursor.MoveTo(o.ctx, partition, o.task.Wait); err != nil {
			return err
		}
	}
	return o.reader.Open(o.ctx, o.splits[partition])
}

func (o *scanOperator) Next() (*vector.Batch, error) {
	for !o.skipping {
		n, err := o.reader.Next()
		if err = cmp.Or(err, o.task.Cancelled()); n == 0 || err != nil {
			return nil, err
		}
		err = o.readRun(n)
		if errors.Is(err, format.ErrRunTooLarge) {
			continue
		}
		o.rowsRead += int64(n)
		o.task.Progress.RowsScanned.Add(int64(n))
		if o.out.Len > 0 || err != nil {
			return &o.out, err
		}
	}
	return nil, nil
}

// readRun makes out those of the n rows of the current run that pass.
func (o *scanOperator) readRun(n int) error {
	rows, err := o.selectRows(n)
	o.out.Len = len(rows)
	if len(rows) == 0 || err != nil {
		return err
	}
	return o.load(o.out.Columns, o.positions, rows, n, false)
}

// load reads some of the n rows of the current run.
func (o *scanOperator) load(out []*vector.Vector, positions []int, rows []int32, n int, coded bool) (err error) {
	if len(rows) == n {
		rows = nil
	}
	for i, at := range positions {
		out[i], err = o.reader.Column(at, rows, coded)
		if err != nil {
			return err
		}
	}
	return nil
}

func (o *scanOperator) selectRows(n int) ([]int32, error) {
	o.runs++
	if o.runs%reviewEvery == firstReview {
		reviewSteps(o.steps)
	}
	rows := vector.Sequence(n)
	for _, step := range o.steps {
		if step.resting > 0 {
			step.resting--
			continue
		}
		if err := o.load(step.batch.Columns, step.positions, rows, n, step.coded); err != nil {
			return nil, err
		}
		step.batch.Len = len(rows)
		passed, err := step.test(&step.batch)
		if err != nil || len(passed) == 0 {
			step.seen += float64(len(rows))
			return nil, err
		}
		step.seen, step.passed = step.seen+float64(len(rows)), step.passed+float64(len(passed))
		if len(rows) == n {
			rows = passed
		} else if len(passed) < len(rows) {
			o.rows = operator.RowsAt(o.rows, rows, passed)
			rows = o.rows
		}
	}
	return rows, nil
}
