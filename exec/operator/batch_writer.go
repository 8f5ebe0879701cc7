package operator

import (
	"cmp"
	"sync"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/types"
)

// A run ends at whichever of these it reaches first.
const (
	MaxRunRows  = 1 << 15
	MaxRunBytes = 4 << 20
)

// BatchWriter gathers rows into runs, each ordered by partition, for a shuffle or a spill.
type BatchWriter struct {
	*core.ShuffleWriter
	Task       *Task
	Columns    []types.Type
	partitions int
	RunBytes   int64
	Counters   *metrics.Operator
	// LargestRun is the most bytes that a run has had, and LongestRun the most rows.
	LargestRun, LongestRun int64
	// AfterRun, if set, is called after each run.
	AfterRun func()
	// Encode, if set, appends a run to a frame, as which it is then kept. It is for one partition.
	Encode func(frame []byte, rows *vector.Batch) []byte
	frame  []byte

	// pending are the rows that are in no run yet, and places their partitions.
	pending       *vector.Batch
	places, order []int32
	// pendingArena is set if pending may become a run as it is.
	pendingArena *memory.Arena
	// piece holds rows on their way to disk, and pieces lends such batches to those who encode runs later.
	piece  *vector.Batch
	pieces *sync.Pool
	hashes []uint64
}

// NewBatchWriter returns a writer with no segment yet. The caller must release its Kept.
func (t *Task) NewBatchWriter(columns []types.Type, partitions int, how blocks.Keeping, counters *metrics.Operator) *BatchWriter {
	how.Compression = blocks.CompressionOf(t.Env.Settings)
	how.OnSpill = func(bytes int64) {
		counters.SpilledBytes.Add(bytes)
		t.Progress.SpilledBytes.Add(bytes)
	}
	if how.Scratch {
		how.Quota = &t.quota
	}
	w := &BatchWriter{
		ShuffleWriter: core.NewShuffleWriter(t.Executor.Store.Keep(how), partitions), Task: t, Columns: columns, partitions: partitions,
		RunBytes: min(MaxRunBytes, t.BatchBytes),
		Counters: counters, pieces: &sync.Pool{New: func() any { return vector.NewBatch(nil, columns) }},
	}
	arena := t.Scratch
	if how.MostMemory > 0 && partitions == 1 {
		arena = t.Budget.NewArena("a shuffle")
		t.OnCompletion(arena.Release)
		w.pendingArena = arena
	}
	w.pending = vector.NewBatch(arena, columns)
	return w
}

// Add takes rows with their partitions, which are nil if there is only one.
func (w *BatchWriter) Add(batch *vector.Batch, places []int32) error {
	for from := 0; from < batch.Len; {
		to := from + batch.RowsWithin(from, w.RunBytes)
		if err := w.addRange(batch, places, from, to); err != nil {
			return err
		}
		from = to
	}
	return nil
}

func (w *BatchWriter) addRange(batch *vector.Batch, places []int32, from, to int) error {
	if w.pending.Len+to-from > MaxRunRows { // slabs come in powers of two
		if err := w.Flush(); err != nil {
			return err
		}
	}
	w.pending.AppendRange(batch, from, to)
	if w.partitions > 1 {
		w.places = append(w.places, places[from:to]...)
	}
	if w.pending.Len >= MaxRunRows || w.pending.Size() >= w.RunBytes {
		return cmp.Or(w.Flush(), w.Task.Cancelled())
	}
	return nil
}

// Flush makes a run of the pending rows.
func (w *BatchWriter) Flush() error {
	n, size := w.pending.Len, w.pending.Size()
	if n == 0 {
		return nil
	}
	w.LargestRun = max(w.LargestRun, size)
	w.LongestRun = max(w.LongestRun, int64(n))
	defer func() {
		w.pending.Reset()
		w.places = w.places[:0]
		if w.AfterRun != nil {
			w.AfterRun()
		}
	}()
	if w.Digests != nil {
		w.digest()
	}
	if w.Encode != nil {
		w.frame = w.Encode(blocks.Begin(w.frame), w.pending)
		frame, _ := new(blocks.Packer).Pack(w.frame, n) // only compression can fail
		return w.Append(0, frame)
	}
	starts := make([]int32, w.partitions+1)
	if w.partitions == 1 {
		starts[1] = int32(n)
	} else {
		w.order = vector.Sized(w.order, n)
		vector.DealOut(w.places, starts, w.order)
	}
	arena, err := w.Kept.Room(2*size + vector.Overhead(len(w.Columns))) // slabs come in powers of two
	if err != nil {
		return err
	} else if arena == nil {
		return w.AppendLive(starts, pendingRun{w}, size)
	}
	arena.Charge(vector.Overhead(len(w.Columns)))
	return w.AppendLive(starts, &liveRun{w.move(arena), w.pieces}, size)
}

// move returns the pending rows, ordered by partition, in an arena.
func (w *BatchWriter) move(arena *memory.Arena) *vector.Batch {
	if w.partitions > 1 {
		rows := vector.NewBatch(arena, w.Columns)
		rows.Append(w.pending, w.order)
		return rows
	} else if 2*w.pending.Size() < w.pendingArena.Used() {
		rows := vector.NewBatch(arena, w.Columns)
		rows.AppendAll(w.pending)
		return rows
	}
	rows := w.pending
	arena.Absorb(w.pendingArena)
	w.pending = vector.NewBatch(w.pendingArena, w.Columns)
	w.pending.Reserve(rows.Len)
	return rows
}

// digest follows the values of each partition's rows, in order, and not how they are cut into runs.
func (w *BatchWriter) digest() {
	const odd = 0x9E3779B97F4A7C15
	w.hashes = vector.Sized(w.hashes, w.pending.Len)
	clear(w.hashes)
	for _, column := range w.pending.Columns {
		vector.Hash(column, w.hashes)
	}
	for row, hash := range w.hashes {
		partition := int32(0)
		if w.partitions > 1 {
			partition = w.places[row]
		}
		w.Digests[partition] = (w.Digests[partition] + hash + 1) * odd
	}
}

// appendEncoded takes a batch whose arrays hold no elements but their own.
func appendEncoded(frame []byte, rows *vector.Batch) []byte {
	for _, column := range rows.Columns {
		frame = vector.Encode(frame, column)
	}
	return frame
}

// liveRun is rows that stay in memory: a blocks.Live.
type liveRun struct {
	rows   *vector.Batch
	pieces *sync.Pool
}

func (r *liveRun) AppendEncoded(frame []byte, from, to int) ([]byte, error) {
	if to-from == r.rows.Len {
		return appendEncoded(frame, r.rows), nil
	}
	piece := r.pieces.Get().(*vector.Batch)
	defer r.pieces.Put(piece)
	piece.Reset()
	piece.AppendRange(r.rows, from, to)
	return appendEncoded(frame, piece), nil
}

// pendingRun is a writer's pending rows, on their way to disk: a blocks.Live.
type pendingRun struct{ *BatchWriter }

func (r pendingRun) AppendEncoded(frame []byte, from, to int) ([]byte, error) {
	if r.partitions == 1 {
		return appendEncoded(frame, r.pending), nil
	} else if r.piece == nil {
		r.piece = vector.NewBatch(r.Task.Scratch, r.Columns)
	}
	r.piece.Reset()
	r.piece.Append(r.pending, r.order[from:to])
	return appendEncoded(frame, r.piece), nil
}
