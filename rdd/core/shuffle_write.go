package core

import (
	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

// ShuffleWriter keeps the records of one attempt, by partition, and describes them as its output. The caller must
// release Kept unless the output is accepted.
//
// The records come in segments, which readers take in the order of their splits, whichever attempts wrote them.
type ShuffleWriter struct {
	Kept *blocks.Kept
	// Digests, unless it is nil, is for the caller to sum each partition's records in, in order.
	Digests []uint64

	output dag.Output
}

// NewShuffleWriter returns a writer into so many partitions, which has no segment yet.
func NewShuffleWriter(kept *blocks.Kept, partitions int) *ShuffleWriter {
	return &ShuffleWriter{Kept: kept, output: dag.Output{Partitions: partitions, Local: kept}}
}

// BeginSegment starts the segment for the records of a split, and of any after it that need not be told apart.
func (w *ShuffleWriter) BeginSegment(split int) Segment {
	o := &w.output
	o.Splits = append(o.Splits, split)
	o.Rows = append(o.Rows, make([]int64, o.Partitions)...)
	o.Bytes = append(o.Bytes, make([]int64, o.Partitions)...)
	return Segment{o, w.firstBucket()}
}

func (w *ShuffleWriter) firstBucket() int { return len(w.output.Rows) - w.output.Partitions }

// Append adds a copy of a frame to a partition.
func (w *ShuffleWriter) Append(partition int, frame []byte) error {
	bucket := w.firstBucket() + partition
	w.output.Rows[bucket] += int64(blocks.Records(frame))
	w.output.Bytes[bucket] += int64(len(frame))
	return w.Kept.Append(bucket, frame)
}

// AppendLive adds records of about so many bytes, as Kept.AppendLive does. Those of partition p start at starts[p].
func (w *ShuffleWriter) AppendLive(starts []int32, records blocks.Live, bytes int64) error {
	first := w.firstBucket()
	total := int64(starts[w.output.Partitions])
	for p := range w.output.Partitions {
		rows := int64(starts[p+1] - starts[p])
		w.output.Rows[first+p] += rows
		w.output.Bytes[first+p] += bytes * rows / total
	}
	return w.Kept.AppendLive(first, starts, records)
}

// Finish returns the output, and the most bytes of it that were in memory.
func (w *ShuffleWriter) Finish() (_ *dag.Output, peak int64, err error) {
	for _, digest := range w.Digests {
		w.output.Digest = codec.Mix(w.output.Digest, digest) | 1
	}
	peak, err = w.Kept.Finish()
	return &w.output, peak, err
}
