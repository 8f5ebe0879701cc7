package window

import (
	"math"
	"slices"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/types"
)

// storedBlockBytes is what a cursor holds of a stored partition.
const storedBlockBytes = 256 << 10

// maxSharedBlocks is how many blocks are held for the cursors, however many calls there are.
const maxSharedBlocks = 12

// storedPartition is one partition of a window that is too large for memory. Its rows are read back through cursors.
// The edges of a frame never move back, so each cursor passes over the file once.
type storedPartition struct {
	store *operator.Spill
	// firsts has the first row of each run, and then the number of rows.
	firsts []int32
	// shared are the blocks of all cursors, the one that was found last at the end.
	shared []*storedBlock
}

func newStoredPartition(t *operator.Task, columns []types.Type, counters *metrics.Operator) *storedPartition {
	p := &storedPartition{store: t.NewSpill(columns, 1, counters)}
	p.store.RunBytes = min(storedBlockBytes, t.BatchBytes)
	p.store.AfterRun = p.store.BeginSegment
	return p
}

// seal takes the rest of the rows from a source.
func (p *storedPartition) seal(rest operator.Source) error {
	if err := p.store.AddAll(rest); err != nil {
		return err
	}
	p.firsts = append(p.firsts[:0], 0)
	p.shared = nil
	for _, run := range p.store.Segments[:len(p.store.Segments)-1] {
		rows, _ := run.Size(core.Partition(0))
		p.firsts = append(p.firsts, p.len()+int32(rows))
		if p.len() < 0 {
			return types.UnsupportedFeature.Errorf("one partition of a window has over %d rows", math.MaxInt32)
		}
	}
	return nil
}

func (p *storedPartition) len() int32 { return p.firsts[len(p.firsts)-1] }

// storedBlock holds the rows from from up to to.
type storedBlock struct {
	reader   *operator.BatchReader
	batch    *vector.Batch
	from, to int32
}

func (p *storedPartition) newBlock() *storedBlock {
	reader := p.store.NewReader()
	return &storedBlock{reader: reader, batch: reader.Decoded}
}

func (b *storedBlock) holds(row int32) bool { return row >= b.from && row < b.to }

// read makes a block the one that holds a row.
func (p *storedPartition) read(b *storedBlock, row int32) error {
	if b.holds(row) {
		return nil
	}
	at, _ := slices.BinarySearch(p.firsts, row+1)
	b.from, b.to = p.firsts[at-1], p.firsts[at]
	p.store.Read(b.reader, at-1, 0)
	_, err := b.reader.Next()
	return err
}

// sharedBlock returns a block that holds a row, until another is asked for.
func (p *storedPartition) sharedBlock(row int32) (*storedBlock, error) {
	at := slices.IndexFunc(p.shared, func(b *storedBlock) bool { return b.holds(row) })
	if at < 0 && len(p.shared) < maxSharedBlocks {
		p.shared = slices.Insert(p.shared, 0, p.newBlock())
	}
	at = max(at, 0)
	block := p.shared[at]
	p.shared = append(slices.Delete(p.shared, at, at+1), block)
	return block, p.read(block, row)
}

// storedCursor reads the shared blocks. Its block is good from a seek until that of any other cursor.
type storedCursor struct {
	*storedPartition
	*storedBlock
}

func (p *storedPartition) newCursor() *storedCursor { return &storedCursor{storedPartition: p} }

// seek returns where a row is in the batch.
func (f *storedCursor) seek(row int32) (_ int, err error) {
	if f.storedBlock == nil || !f.holds(row) {
		f.storedBlock, err = f.sharedBlock(row)
	}
	return int(row - f.from), err
}

// copyTo appends the rows from from up to to, of the columns at some positions.
func (f *storedCursor) copyTo(out *vector.Batch, positions []int, from, to int32) error {
	for from < to {
		at, err := f.seek(from)
		if err != nil {
			return err
		}
		n := min(to, f.to) - from
		for i, position := range positions {
			out.Columns[i].AppendRange(f.batch.Columns[position], at, at+int(n))
		}
		out.Len, from = out.Len+int(n), from+n
	}
	return nil
}

// storedWindow gives the rows of a stored partition, with the results of the calls.
type storedWindow struct {
	*storedPartition
	segment *windowSegment
	arena   *memory.Arena
	reader  *storedBlock
	// widths has the most that a copy of a value takes in each column, once it is known.
	widths []int64
	// current is the rows that are being given, and first the place of the first of them.
	current *vector.Batch
	first   int32
	// mostRows is how many rows may be current, which is few if a call copies long values from other rows.
	mostRows int
	// calls each compute their column for the current rows.
	calls []storedCall
	// compacted are stores that last as long as the partition.
	compacted []*storedPartition
}

// start is called once the partition is sealed.
func (w *storedWindow) start(calls []*windowCall) error {
	w.reader = w.newBlock()
	w.widths = nil
	w.first = 0
	w.calls = nil
	w.current = vector.NewBatch(nil, w.store.Columns)
	w.mostRows = w.store.Task.BatchRows
	for _, call := range calls {
		compute, err := w.newCall(call)
		if err != nil {
			return err
		}
		w.calls = append(w.calls, compute)
	}
	return w.store.Task.Err
}

func (w *storedWindow) release() {
	for _, p := range append(w.compacted, w.storedPartition) {
		p.store.Clear()
	}
	w.arena.Release()
	w.reader, w.compacted = nil, nil
}

// advance starts an output on the next rows. After the last, it releases the partition.
func (w *storedWindow) advance(out *output, kept int) error {
	w.first += int32(w.current.Len)
	if w.first == w.len() {
		w.release()
		return nil
	}
	if err := w.read(w.reader, w.first); err != nil {
		return err
	}
	at := int(w.first - w.reader.from)
	w.current.Slice(w.reader.batch, at, min(at+w.mostRows, w.reader.batch.Len))
	out.start(w.current.Columns[:kept], w.current.Len)
	for _, compute := range w.calls {
		results, err := compute()
		if err != nil {
			return err
		}
		out.calls = append(out.calls, results)
	}
	return nil
}

// widestRow returns the most that a copy of a row takes, in the columns at some positions.
func (w *storedWindow) widestRow(positions []int) (widest int64, _ error) {
	if w.widths == nil {
		if err := w.measureColumns(); err != nil {
			return 0, err
		}
	}
	for _, at := range positions {
		widest += w.widths[at]
	}
	return widest, nil
}

func (w *storedWindow) measureColumns() error {
	w.widths = make([]int64, len(w.store.Columns))
	f := w.newCursor()
	for row := int32(0); row < w.len(); row = f.to {
		if _, err := f.seek(row); err != nil {
			return err
		}
		for i := range w.widths {
			w.widths[i] = max(w.widths[i], widestRow(f.batch.Columns[i:i+1], f.batch.Len))
		}
		if !slices.ContainsFunc(f.batch.Columns, isLong) {
			break
		}
	}
	return nil
}

// rowsPerCall returns how many rows of a width make one call's share of a batch.
func (w *storedWindow) rowsPerCall(width int64) int {
	return int(min(max(w.segment.bytesPerCall/max(width, 1), 1), int64(w.store.Task.BatchRows)))
}

// An edgeFinder returns, for the current rows, the first row of the frame, or else the one after its last.
type edgeFinder func() ([]int32, error)

// edges takes the position of the value at which a RANGE frame ends, if it has one.
func (w *storedWindow) edges(isRange bool, bound logical.Bound, valueAt int, isEnd bool) edgeFinder {
	var edges []int32
	past, s := vector.OneIf(isEnd), w.segment
	if bound.Kind == logical.Unbounded || !isRange {
		offset := bound.Rows + int64(past)
		if bound.Kind == logical.Unbounded {
			offset = int64(2*past-1) * math.MaxInt32
		}
		return func() ([]int32, error) {
			edges = vector.Sized(edges, w.current.Len)
			for i := range edges {
				edges[i] = int32(min(max(int64(w.first)+int64(i)+offset, 0), int64(w.len())))
			}
			return edges, nil
		}
	}
	f := w.newCursor()
	edge := int32(0)
	orderAt := s.keys[s.partitionKeys:]
	var keys []*vector.Vector
	values := operator.Pick(nil, w.current, orderAt)
	if bound.Value != nil {
		values = operator.Pick(nil, w.current, []int{valueAt})
	}
	return func() ([]int32, error) {
		edges = vector.Sized(edges, w.current.Len)
		for i := range edges {
			for ; edge < w.len(); edge++ {
				at, err := f.seek(edge)
				if err != nil {
					return nil, err
				}
				keys = operator.Pick(keys, f.batch, orderAt)
				if sorting.Compare(s.orders[s.partitionKeys:], keys, at, values, i) >= past {
					break
				}
			}
			edges[i] = edge
		}
		return edges, nil
	}
}

// frames is findFrames for the current rows.
func (w *storedWindow) frames(call *windowCall) func() (starts, ends []int32, err error) {
	last := len(call.positions) - 1
	startAt, endAt := -1, -1
	if call.Frame.End.Value != nil {
		endAt, last = call.positions[last], last-1
	}
	if call.Frame.Start.Value != nil {
		startAt = call.positions[last]
	}
	findStarts := w.edges(call.Frame.Range, call.Frame.Start, startAt, false)
	findEnds := w.edges(call.Frame.Range, call.Frame.End, endAt, true)
	return func() (starts, ends []int32, err error) {
		starts, err = findStarts()
		if err == nil {
			ends, err = findEnds()
		}
		for i := range ends {
			ends[i] = max(ends[i], starts[i])
		}
		return starts, ends, err
	}
}
