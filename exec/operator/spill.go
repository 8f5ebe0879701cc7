package operator

import (
	"context"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/types"
)

// LeastSpill is what an operator may always hold. Spilling less would free too little to be worth a file.
const LeastSpill = 1 << 20

// MustSpill reports whether an operator should stop growing: it may need to double its buffers, and then more to work
// on what it holds. If it need not, that room is reserved for it until the arena is settled.
func (t *Task) MustSpill(arena *memory.Arena, more int64) bool {
	return arena.Used() > t.SpillThreshold || t.IsShortOfMemory(arena, more)
}

// IsShortOfMemory is MustSpill without the user's threshold, for rows that have been spilled once already.
func (t *Task) IsShortOfMemory(arena *memory.Arena, more int64) bool {
	return arena.Used()+more > LeastSpill && !arena.Fits(arena.Growth()+more)
}

// Spill is rows that an operator has put on disk, in segments that each have some partitions. What is flushed can be read.
type Spill struct {
	*BatchWriter
	// Segments ends with the one that is being written.
	Segments []core.Segment
}

// NewSpill returns a spill with one empty segment, which is deleted with the task if not before.
func (t *Task) NewSpill(columns []types.Type, partitions int, counters *metrics.Operator) *Spill {
	s := &Spill{BatchWriter: t.NewBatchWriter(columns, partitions, blocks.Keeping{Scratch: true}, counters)}
	s.BeginSegment()
	t.OnCompletion(func() { s.Kept.Release() })
	return s
}

// TakeBuffersOf saves memory, if an earlier spill with the same columns will not be written again.
func (s *Spill) TakeBuffersOf(earlier *Spill) {
	s.pending = earlier.pending
	s.piece = earlier.piece
}

// BeginSegment must follow a flush.
func (s *Spill) BeginSegment() {
	s.Segments = append(s.Segments, s.ShuffleWriter.BeginSegment(len(s.Segments)))
}

// AddAll takes the rest of a source's rows into a spill of one partition, and flushes them.
func (s *Spill) AddAll(source Source) error {
	if err := Drain(source, func(batch *vector.Batch) error { return s.Add(batch, nil) }); err != nil {
		return err
	}
	return s.Flush()
}

// NewReader returns a reader for this spill, or any of the task with the same columns. It need not be closed.
func (s *Spill) NewReader() *BatchReader {
	return NewBatchReader(s.Task.Context, s.Columns, s.Task.BatchRows, nil)
}

// Read starts a reader on a partition of a segment. The task cannot compute the rows again, so an error is its own.
func (s *Spill) Read(r *BatchReader, segment, partition int) {
	r.asStored = true
	kept := s.Kept
	fetch := func(_ context.Context, _ *dag.Output, selection blocks.Selection) blocks.Reader {
		return kept.Open(selection)
	}
	r.Start(core.ReadShuffle(r.Context, fetch, s.Segments[segment:segment+1], core.Partition(partition)))
}

// Clear deletes the rows. The spill may be written again.
func (s *Spill) Clear() {
	s.Kept.Release()
	s.ShuffleWriter = core.NewShuffleWriter(s.Task.Executor.Store.Keep(s.Kept.Keeping), s.partitions)
	s.Segments = nil
	s.BeginSegment()
}
