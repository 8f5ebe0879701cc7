package window

import (
	"cmp"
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
		arena := t.Arena("a window", counters).Advising("use narrower frames, or partition by more columns")
		o := &windowOperator{input: input.Bounded().Create(t), bound: operator.NewBound(inputTypes, partitionKeys), kept: len(kept.Columns)}
		o.output.batch = t.NewBatch(columns)
		o.cursor = operator.NewCursor(o.input, inputTypes, partitionKeys, orders[:len(partitionKeys)])
		o.segment = &windowSegment{
			task: t, arena: arena, rows: vector.NewBatch(arena, inputTypes),
			keys: positions[:keyCount], orders: orders, partitionKeys: len(partitionKeys),
			bytesPerCall: t.BatchBytes / int64(max(len(n.Calls), 1)),
		}
		o.stored = &storedWindow{
			storedPartition: newStoredPartition(t, inputTypes, counters), segment: o.segment, arena: t.Arena("a window", counters),
		}
		for i, call := range n.Calls {
			made := o.segment.newCall(call, positions[firsts[i]:firsts[i+1]], n.Columns[i].Type)
			o.calls = append(o.calls, made)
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
	// The first kept columns of the input are passed on.
	kept   int
	output output
}

func (o *windowOperator) Open(partition int) error {
	o.cursor.Reset()
	o.stored.release()
	o.output.start(nil, 0)
	return o.input.Open(partition)
}

func (o *windowOperator) Next() (*vector.Batch, error) {
	t := o.segment.task
	for o.output.given == o.output.rows {
		if o.stored.reader != nil {
			if err := o.stored.advance(&o.output, o.kept); err != nil {
				return nil, err
			}
			continue
		}
		if err := o.computeSegment(); err != nil || o.segment.rows.Len == 0 && o.stored.reader == nil {
			return nil, err
		}
	}
	batch, err := o.output.next(t.BatchRows)
	return batch, cmp.Or(t.Cancelled(), err)
}

func (o *windowOperator) computeSegment() error {
	s := o.segment
	defer s.arena.Settle()
	if err := o.load(); err != nil || s.rows.Len == 0 {
		return err
	}
	s.findBoundaries()
	o.output.start(s.rows.Columns[:o.kept], s.rows.Len)
	for _, call := range o.calls {
		results, err := call.compute()
		if err := cmp.Or(s.task.Cancelled(), err); err != nil {
			return err
		}
		o.output.calls = append(o.output.calls, results)
	}
	return nil
}

func (o *windowOperator) load() error {
	s := o.segment
	s.rows.Reset()
	o.bound.Reset()
	return operator.Drain(o.cursor.UpTo(o.bound), func(batch *vector.Batch) error {
		s.rows.AppendAll(batch)
		size := s.rows.Size()
		for _, call := range o.calls {
			size += call.workingBytes()
		}
		// A segment of usual size takes from the headroom: the sort under it gives way only to its own growth.
		usual := operator.SegmentBatches * s.task.BatchBytes / 2
		tooLarge := size > s.task.SpillThreshold || size > 2*usual && !s.arena.Fits(2*size)
		if o.bound.Len == 0 && (tooLarge || size >= usual || s.rows.Len >= operator.SegmentBatches*s.task.BatchRows) {
			operator.SetBound(o.bound, operator.Pick(nil, s.rows, o.cursor.Positions), s.rows.Len-1)
		}
		if tooLarge {
			s.arena.Settle()
			return o.storeLastPartition()
		}
		return s.task.Cancelled()
	})
}

// workingBytes returns about what a call needs for the segment: its results, the edges of its frames, and what it copies.
func (w *windowCall) workingBytes() int64 {
	const bytesPerRow = 24
	bytes := bytesPerRow * w.rows.Rows()
	if w.keepsRows {
		bytes += bytesPerKeptRow * w.rows.Rows()
	}
	for _, arg := range w.args {
		if isLong(arg) {
			bytes += arg.Size()
		}
	}
	return bytes
}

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
	return o.stored.start(o.calls)
}

// windowSegment is some whole partitions of a window, in order.
type windowSegment struct {
	task          *operator.Task
	arena         *memory.Arena
	rows          *vector.Batch
	keys          []int
	orders        []sorting.Order
	partitionKeys int
	// bytesPerCall is each call's share of a batch.
	bytesPerCall int64
	changes      []uint8
	// partitions has the first row of each, and then the number of rows.
	partitions []int32
	// starts and ends bound each row's frame, for the call that is being computed.
	starts, ends []int32
	// counted and before are the room of countedRows.
	counted, before []int32
}

func (s *windowSegment) findBoundaries() {
	s.changes = memory.Resize(s.arena, s.changes[:0], s.rows.Len)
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
	keepsRows                    bool
	compute                      func() (callResults, error)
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
		aggregate := newFrameAggregate(w)
		w.keepsRows = aggregate.long != nil && aggregate.long.keepsRows
		w.compute = aggregate.compute
		return w
	}
	compute, known := windowFunctions[call.Function.Name]
	if !known {
		s.task.Fail(types.InternalError.Errorf("there is no window function %s", call.Function.Name))
	}
	w.compute = func() (callResults, error) {
		compute(w)
		return computedResults{w.result}, nil
	}
	return w
}
