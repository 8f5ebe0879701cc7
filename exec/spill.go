package exec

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

// leastSpill is what an operator may always hold. Spilling less would free too little to be worth a file.
const leastSpill = 1 << 20

// mustSpill reports whether an operator should stop growing: it may need as much again to double a buffer, and then
// more to work on what it holds.
func (t *task) mustSpill(arena *memory.Arena, more int64) bool {
	return arena.Used() > t.spillThreshold || t.isShortOfMemory(arena, more)
}

// isShortOfMemory is mustSpill without the user's threshold, for rows that have been spilled once already.
func (t *task) isShortOfMemory(arena *memory.Arena, more int64) bool {
	return arena.Used()+more > leastSpill && !arena.Fits(2*arena.Used()+more)
}

// spill is rows that an operator has put on disk, in segments that each have some partitions. What is flushed can be read.
type spill struct {
	*batchWriter
	// segments ends with the one that is being written.
	segments []core.Segment
}

// newSpill returns a spill with one empty segment, which is deleted with the task if not before.
func (t *task) newSpill(columns []types.Type, partitions int, counters *metrics.Operator) *spill {
	s := &spill{batchWriter: t.newBatchWriter(columns, partitions, blocks.Keeping{Scratch: true}, counters)}
	s.beginSegment()
	t.OnCompletion(func() { s.Kept.Release() })
	return s
}

// takeBuffersOf saves memory, if an earlier spill with the same columns will not be written again.
func (s *spill) takeBuffersOf(earlier *spill) {
	s.pending = earlier.pending
	s.piece = earlier.piece
}

// beginSegment must follow a flush.
func (s *spill) beginSegment() { s.segments = append(s.segments, s.BeginSegment(len(s.segments))) }

// addAll takes the rest of a source's rows into a spill of one partition, and flushes them.
func (s *spill) addAll(source batchSource) error {
	if err := drain(source, func(batch *vector.Batch) error { return s.add(batch, nil) }); err != nil {
		return err
	}
	return s.flush()
}

// newReader returns a reader for this spill, or any of the task with the same columns. It need not be closed.
func (s *spill) newReader() *batchReader {
	return newBatchReader(s.task.Context, s.columns, s.task.batchRows, nil)
}

// read starts a reader on a partition of a segment. The task cannot compute the rows again, so an error is its own.
func (s *spill) read(r *batchReader, segment, partition int) {
	r.asStored = true
	kept := s.Kept
	fetch := func(_ context.Context, _ *dag.Output, selection blocks.Selection) (blocks.Reader, error) {
		return kept.Open(selection)
	}
	r.start(fetch, s.segments[segment:segment+1], core.Partition(partition))
}

// clear deletes the rows. The spill may be written again.
func (s *spill) clear() {
	s.Kept.Release()
	s.ShuffleWriter = core.NewShuffleWriter(s.task.executor.Store.Keep(s.Kept.Keeping), s.partitions)
	s.segments = nil
	s.beginSegment()
}
