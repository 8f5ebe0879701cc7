package rdd

import (
	"hash/crc32"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/types"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// newRules lets an interface hold what a row of a DataFrame does.
func newRules() *codec.Rules { return codec.NewRules(encode.Row{}, types.BigDecimal{}, map[any]any{}) }

// frameWriter encodes records into the buckets of a Kept.
type frameWriter[T any] struct {
	*core.ShuffleWriter
	codec      codec.Codec[T]
	packer     blocks.Packer
	frameBytes int
	buckets    []bucket
	// written counts the bytes of the records.
	written int64
	one     [1]T
}

type bucket struct {
	frame   []byte
	inFrame int
}

func newFrameWriter[T any](t *attempt, c codec.Codec[T], buckets int, to *blocks.Kept) *frameWriter[T] {
	const allBuffers, leastFrame, mostFrame = 1 << 20, 1 << 10, 64 << 10
	w := &frameWriter[T]{ShuffleWriter: core.NewShuffleWriter(to, buckets), codec: c, buckets: make([]bucket, buckets)}
	w.packer.Compression = blocks.CompressionOf(t.settings)
	w.frameBytes = min(max(allBuffers/buckets, leastFrame), mostFrame)
	w.Digests = make([]uint64, buckets)
	w.BeginSegment(0) // outputs come in the order of their tasks as it is
	return w
}

func (w *frameWriter[T]) add(to int, record T) (err error) {
	b := &w.buckets[to]
	if b.inFrame == 0 {
		b.frame = blocks.Begin(b.frame)
	}
	w.one[0] = record
	b.frame, _, err = w.codec.Append(b.frame, w.one[:], 0)
	if err != nil {
		return err
	}
	b.inFrame++
	if len(b.frame) >= w.frameBytes || b.inFrame >= w.frameBytes {
		return w.flush(to)
	}
	return nil
}

func (w *frameWriter[T]) addOnly(record T) error { return w.add(0, record) }

func (w *frameWriter[T]) flush(to int) error {
	b := &w.buckets[to]
	if b.inFrame == 0 {
		return nil
	}
	// The upper half counts the records, so that the digest does not depend on how they are cut into frames.
	records := w.Digests[to] >> 32
	checksum := uint32(w.Digests[to])
	w.Digests[to] = (records+uint64(b.inFrame))<<32 | uint64(crc32.Update(checksum, castagnoli, b.frame[blocks.HeaderBytes:]))
	w.written += int64(len(b.frame))
	packed, err := w.packer.Pack(b.frame, b.inFrame)
	b.inFrame = 0
	if err != nil {
		return err
	} else if len(b.frame) > 2*w.frameBytes {
		b.frame = nil
	}
	return w.Append(to, packed)
}

func (w *frameWriter[T]) finish() error {
	for to := range w.buckets {
		if err := w.flush(to); err != nil {
			return err
		}
	}
	return w.Finish()
}

// keep begins some records in the store.
func (t *attempt) keep(how blocks.Keeping) *blocks.Kept {
	timeline := metrics.TimelineOf(t.ctx)
	how.OnSpill = func(bytes int64) { timeline.Add(metrics.SpilledBytes, bytes) }
	return t.store.Keep(how)
}

// keepInMemoryIfRoom is how a shuffle is kept.
func (t *attempt) keepInMemoryIfRoom() *blocks.Kept {
	return t.keep(blocks.Keeping{MostMemory: conf.SpillThreshold.GetOr(t.settings, t.store.Budget.Limit())})
}

// frameReader decodes frames.
type frameReader[T any] struct {
	from    blocks.Reader
	codec   codec.Codec[T]
	packer  blocks.Packer
	records []T
}

// next returns the records of a block, in a slice that is on loan; at the end, none.
func (r *frameReader[T]) next() ([]T, error) {
	block, err := r.from.Next()
	if block.IsEnd() || err != nil {
		return nil, err
	} else if block.Live != nil {
		return block.Live.(*liveValues[T]).records[block.From:block.To], nil
	}
	body, err := r.packer.Unpack(block.Frame)
	if err != nil {
		return nil, err
	}
	r.records = append(r.records[:0], make([]T, blocks.Records(block.Frame))...)
	return r.records[block.From:block.To], r.codec.Read(r.records, body)
}

// readFrames passes on all records, and closes the reader.
func readFrames[T any](t *attempt, c codec.Codec[T], from blocks.Reader, out sink[T]) error {
	defer from.Close()
	r := frameReader[T]{from: from, codec: c}
	for {
		records, err := r.next()
		if len(records) == 0 || err != nil {
			return err
		} else if err := each(t, records, out); err != nil {
			return err
		}
	}
}
