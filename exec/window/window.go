package window

import (
	"slices"
	"sort"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/types"
)

func init() { operator.Register(compileWindow) }

func compileWindow(c *operator.Compiler, n *physical.Window, needed logical.ColumnSet) operator.Producer {
	exprs := slices.Concat(n.PartitionBy, operator.KeyExprs(n.OrderBy))
	keyCount := len(exprs)
	firsts := make([]int, len(n.Calls)+1)
	for i, call := range n.Calls {
		firsts[i] = len(exprs)
		exprs = append(exprs, windowOperands(call)...)
	}
	firsts[len(n.Calls)] = len(exprs)
	input, kept, positions := operator.WithComputed(c.Input(n, needed), needed, exprs)
	orders := append(sorting.Ascending(len(n.PartitionBy)), operator.OrdersOf(n.OrderBy)...)
	columns := slices.Concat(kept.Columns, n.Columns)
	counters := c.Counters(n)
	return input.Over(columns, func(t *operator.Task) operator.Operator {
		inputTypes := logical.TypesOf(input.Columns)
		partitionKeys := positions[:len(n.PartitionBy)]
		arena := t.Arena("a window", counters)
		o := &windowOperator{input: input.Create(t), bound: operator.NewBound(inputTypes, partitionKeys), out: t.NewBatch(columns)}
		o.cursor = operator.NewCursor(o.input, inputTypes, partitionKeys, orders[:len(partitionKeys)])
		o.segment = &windowSegment{
			task: t, arena: arena, rows: vector.NewBatch(arena, inputTypes),
			keys: positions[:keyCount], orders: orders, partitionKeys: len(partitionKeys),
		}
		o.stored = &storedWindow{
			storedPartition: newStoredPartition(t, inputTypes, counters), segment: o.segment, arena: t.Arena("a window", counters),
		}
		o.results.Columns = slices.Clone(o.segment.rows.Columns[:len(kept.Columns)])
		for i, call := range n.Calls {
			made := o.segment.newCall(call, positions[firsts[i]:firsts[i+1]], n.Columns[i].Type)
			o.calls = append(o.calls, made)
			o.results.Columns = append(o.results.Columns, made.result)
		}
		return o
	})
}

// windowOperands returns what a call reads of each row: its arguments, and then whichever it has of a filter, a
// value at which its frame starts, and one at which it ends.
func windowOperands(call logical.WindowCall) []logical.Expr {
	operands := slices.Clone(call.Args)
	for i, arg := range operands {
		if call.Filter != nil && optimizer.CanFail(arg) {
			operands[i] = &logical.Case{Conditions: []logical.Expr{call.Filter}, Results: []logical.Expr{arg}, Else: logical.Null(arg.Type())}
		}
	}
	operands = append(operands, call.Filter, call.Frame.Start.Value, call.Frame.End.Value)
	return slices.DeleteFunc(operands, func(e logical.Expr) bool { return e == nil })
}

// windowOperator takes sorted rows a segment at a time, and computes each call for the whole of it.
type windowOperator struct {
	input   operator.Operator
	cursor  operator.Cursor
	bound   *vector.Batch
	segment *windowSegment
	calls   []*windowCall
	// stored is a partition that follows the segment, while it has a reader.
	stored *storedWindow
	// The rows of results from given on are still to come.
	results vector.Batch
	given   int
	out     *vector.Batch
}

func (o *windowOperator) Open(partition int) error {
	o.cursor.Reset()
	o.stored.release()
	o.given, o.results.Len = 0, 0
	return o.input.Open(partition)
}

func (o *windowOperator) Next() (*vector.Batch, error) {
	for o.given == o.results.Len {
		if o.stored.reader != nil {
			if batch, err := o.stored.Next(); batch != nil || err != nil {
				return batch, err
			}
		}
		if err := o.load(); err != nil || o.segment.rows.Len == 0 && o.stored.reader == nil {
			return nil, err
		} else if o.segment.rows.Len == 0 {
			continue
		}
		o.segment.findBoundaries()
		for _, call := range o.calls {
			if err := call.compute(); err != nil {
				return nil, err
			}
		}
		o.given, o.results.Len = 0, o.segment.rows.Len
	}
	o.out.Slice(&o.results, o.given, min(o.given+o.segment.task.BatchRows, o.results.Len))
	o.given += o.out.Len
	return o.out, o.segment.task.Cancelled()
}

func (o *windowOperator) load() error {
	s := o.segment
	s.rows.Reset()
	o.bound.Reset()
	return operator.Drain(o.cursor.UpTo(o.bound), func(batch *vector.Batch) error {
		s.rows.AppendAll(batch)
		// A segment of usual size may go over the budget: the sort under it gives way only to its own growth.
		size := s.rows.Size() + s.rows.Rows()*bytesPerWindowCall*int64(len(o.calls))
		tooLarge := size > s.task.SpillThreshold || size > 4*operator.LeastSpill && !s.arena.Fits(2*size)
		if o.bound.Len == 0 && (tooLarge || s.rows.Len >= operator.SegmentBatches*s.task.BatchRows) {
			operator.SetBound(o.bound, operator.Pick(nil, s.rows, o.cursor.Positions), s.rows.Len-1)
		}
		if tooLarge {
			return o.storeLastPartition()
		}
		return nil
	})
}

// bytesPerWindowCall is about what a call needs for each row: its result, and the edges of its frame.
const bytesPerWindowCall = 24

// storeLastPartition moves the partition that the bound names out of the segment, and reads the rest of it.
func (o *windowOperator) storeLastPartition() error {
	s, store := o.segment, o.stored.store
	keys := operator.Pick(nil, s.rows, o.cursor.Positions)
	first := sort.Search(s.rows.Len, func(row int) bool { return sorting.Compare(o.cursor.Orders, keys, row, o.bound.Columns, 0) == 0 })
	piece := vector.NewBatch(nil, store.Columns)
	before := vector.NewBatch(nil, store.Columns)
	for from := first; from < s.rows.Len; from += s.task.BatchRows {
		piece.Slice(s.rows, from, min(from+s.task.BatchRows, s.rows.Len))
		if err := store.Add(piece, nil); err != nil {
			return err
		}
	}
	before.AppendRange(s.rows, 0, first)
	s.rows.Reset()
	s.rows.AppendAll(before)
	if err := o.stored.seal(o.cursor.UpTo(o.bound)); err != nil {
		return err
	}
	return o.stored.start(o.calls, len(o.results.Columns)-len(o.calls))
}

// windowSegment is some whole partitions of a window, in order.
type windowSegment struct {
	task          *operator.Task
	arena         *memory.Arena
	rows          *vector.Batch
	keys          []int
	orders        []sorting.Order
	partitionKeys int
	changes       []uint8
	// partitions has the first row of each, and then the number of rows.
	partitions []int32
	// starts and ends bound each row's frame, for the call that is being computed.
	starts, ends []int32
}

func (s *windowSegment) findBoundaries() {
	s.changes = sorting.MarkChanges(s.changes, operator.Pick(nil, s.rows, s.keys), s.partitionKeys, s.rows.Len)
	s.partitions = s.partitions[:0]
	for row, change := range s.changes {
		if change == sorting.NewPartition {
			s.partitions = append(s.partitions, int32(row))
		}
	}
	s.partitions = append(s.partitions, int32(s.rows.Len))
}

// eachPartition yields the first row of each partition, and the one after its last.
func (s *windowSegment) eachPartition(yield func(from, to int32) bool) {
	for i := 1; i < len(s.partitions) && yield(s.partitions[i-1], s.partitions[i]); i++ {
	}
}

// peersEnd returns the first row after one that is not its peer.
func (s *windowSegment) peersEnd(row int32) int32 {
	row++
	for int(row) < len(s.changes) && s.changes[row] == 0 {
		row++
	}
	return row
}

// windowCall computes one call for each segment.
type windowCall struct {
	*windowSegment
	logical.WindowCall
	// The operands are the columns of the segment at the positions.
	positions                    []int
	args                         []*vector.Vector
	filter, startValue, endValue *vector.Vector
	result                       *vector.Vector
	compute                      func() error
}

func (s *windowSegment) newCall(call logical.WindowCall, positions []int, result types.Type) *windowCall {
	operands := operator.Pick(nil, s.rows, positions)
	w := &windowCall{
		windowSegment: s, WindowCall: call, positions: positions, args: operands[:len(call.Args)], result: vector.NewIn(s.arena, result),
	}
	rest := operands[len(call.Args):]
	take := func(e logical.Expr) (column *vector.Vector) {
		if e != nil {
			column, rest = rest[0], rest[1:]
		}
		return column
	}
	w.filter = take(call.Filter)
	w.startValue = take(call.Frame.Start.Value)
	w.endValue = take(call.Frame.End.Value)
	if call.Function.Kind == builtin.Aggregate {
		w.compute = newFrameAggregate(w).compute
		return w
	}
	compute, known := windowFunctions[call.Function.Name]
	if !known {
		s.task.Fail(types.InternalError.Errorf("there is no window function %s", call.Function.Name))
	}
	w.compute = func() error { compute(w); return nil }
	return w
}
