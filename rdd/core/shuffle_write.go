package core

import (
	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

// ShuffleWriter keeps the records of one attempt, by partition, and describes them as its output.
//
// The records come in segments, which readers take in the order of their splits, whichever attempts wrote them.
type ShuffleWriter struct {
	Kept *blocks.Kept
	// Digests, unless it is nil, is for the caller to sum each partition's records in, in order.
	Digests []uint64
	// Output is complete after Finish.
	Output *dag.Output
}

// NewShuffleWriter returns a writer into so many partitions, which has no segment yet.
func NewShuffleWriter(kept *blocks.Kept, partitions int) *ShuffleWriter {
	return &ShuffleWriter{Kept: kept, Output: &dag.Output{Partitions: partitions}}
}

// BeginSegment starts the segment for the records of a split, and of any after it that need not be told apart.
func (w *ShuffleWriter) BeginSegment(split int) Segment {
	o := w.Output
	o.Splits = append(o.Splits, split)
	o.Rows = append(o.Rows, make([]int64, o.Partitions)...)
	o.Bytes = append(o.Bytes, make([]int64, o.Partitions)...)
	return Segment{o, w.firstBucket()}
}

func (w *ShuffleWriter) firstBucket() int { return len(w.Output.Rows) - w.Output.Partitions }

// Append adds a copy of a frame to a partition.
func (w *ShuffleWriter) Append(partition int, frame []byte) error {
	bucket := w.firstBucket() + partition
	w.Output.Rows[bucket] += int64(blocks.Records(frame))
	w.Output.Bytes[bucket] += int64(len(frame))
	return w.Kept.Append(bucket, frame)
}

// AppendLive adds records of about so many bytes, as Kept.AppendLive does. Those of partition p start at starts[p].
func (w *ShuffleWriter) AppendLive(starts []int32, records blocks.Live, bytes int64) error {
	first := w.firstBucket()
	total := int64(starts[w.Output.Partitions])
	for p := range w.Output.Partitions {
		rows := int64(starts[p+1] - starts[p])
		w.Output.Rows[first+p] += rows
		w.Output.Bytes[first+p] += bytes * rows / total
	}
	return w.Kept.AppendLive(first, starts, records)
}

// Finish ends the writing.
func (w *ShuffleWriter) Finish() error {
	for _, digest := range w.Digests {
		w.Output.Digest = codec.Mix(w.Output.Digest, digest) | 1
	}
	return w.Kept.Finish()
}
