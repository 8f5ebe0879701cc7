package exec

import (
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

// frameWriter is where a task on an executor puts its rows.
type frameWriter struct {
	kept   *blocks.Kept
	packer *blocks.Packer
	place  placer
	// pending are the rows that are in no frame yet, and places their partitions.
	pending, piece       *vector.Batch
	places, order, start []int32
	frame                []byte
	output               dag.Output
	// digests follow the values of each partition's rows, in order, and not how they are cut into frames.
	digests, hashes []uint64
}

func (w *frameWriter) add(batch *vector.Batch) error {
	if w.place != nil {
		first := len(w.places)
		w.places = append(w.places, make([]int32, batch.Len)...)
		if err := w.place(batch, w.places[first:]); err != nil {
			return err
		}
	}
	if w.pending.AppendAll(batch); w.pending.Len >= maxRunRows || w.pending.Size() >= maxRunBytes/2 {
		return w.flush()
	}
	return nil
}

func (w *frameWriter) flush() error {
	n := w.pending.Len
	if n == 0 {
		return nil
	}
	defer func() {
		w.pending.Reset()
		w.places = w.places[:0]
	}()
	if w.place == nil {
		return w.write(0, w.pending)
	}
	w.order, w.start = vector.Sized(w.order, n), append(w.start[:0], make([]int32, len(w.digests)+1)...)
	vector.DealOut(w.places, w.start, w.order)
	for p := range w.digests {
		if rows := w.order[w.start[p]:w.start[p+1]]; len(rows) > 0 {
			w.piece.Reset()
			w.piece.Append(w.pending, rows)
			if err := w.write(p, w.piece); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *frameWriter) write(partition int, rows *vector.Batch) error {
	w.hashes, w.frame = append(w.hashes[:0], make([]uint64, rows.Len)...), blocks.Begin(w.frame)
	for _, column := range rows.Columns {
		vector.Hash(column, w.hashes)
		w.frame = vector.Encode(w.frame, column)
	}
	const odd = 0x9E3779B97F4A7C15
	digest := w.digests[partition]
	for _, hash := range w.hashes {
		digest = (digest + hash + 1) * odd
	}
	w.digests[partition] = digest
	w.output.Rows[partition] += rows.Rows()
	w.output.Bytes[partition] += int64(len(w.frame))
	frame, err := w.packer.Pack(w.frame, rows.Len)
	if err != nil {
		return err
	}
	return w.kept.Append(partition, frame)
}

func (w *frameWriter) finish() (_ *dag.Output, spilled int64, err error) {
	if err = w.flush(); err == nil {
		spilled, err = w.kept.Finish()
	}
	for _, digest := range w.digests {
		w.output.Digest = vector.Mix(w.output.Digest, digest) | 1
	}
	w.output.Local = w.kept
	return new(w.output), spilled, err
}
