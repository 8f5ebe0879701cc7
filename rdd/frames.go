package rdd

import (
	"hash/crc32"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/types"
)

const errUnreadable types.ErrorClass = "SPILL_FAILED"

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// newRules lets an interface hold what a row of a DataFrame does.
func newRules() *codec.Rules { return codec.NewRules(encode.Row{}, types.BigDecimal{}, map[any]any{}) }

// frameWriter encodes records into the buckets of an output.
type frameWriter[T any] struct {
	to interface {
		Append(bucket int, frame []byte) error
	}
	codec      codec.Codec[T]
	packer     *blocks.Packer
	frameBytes int
	buckets    []bucket
	// digests sum the records of each bucket, and written counts their bytes.
	digests []uint64
	written int64
	one     [1]T
}

type bucket struct {
	frame   []byte
	inFrame int
}

func newFrameWriter[T any](c codec.Codec[T], settings conf.Settings, buckets int) *frameWriter[T] {
	const allBuffers, leastFrame, mostFrame = 1 << 20, 1 << 10, 64 << 10
	return &frameWriter[T]{
		codec: c, packer: &blocks.Packer{Compression: blocks.CompressionOf(settings)}, buckets: make([]bucket, buckets),
		digests:    make([]uint64, buckets),
		frameBytes: min(max(allBuffers/buckets, leastFrame), mostFrame),
	}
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
	records := w.digests[to] >> 32
	checksum := uint32(w.digests[to])
	w.digests[to] = (records+uint64(b.inFrame))<<32 | uint64(crc32.Update(checksum, castagnoli, b.frame[blocks.HeaderBytes:]))
	w.written += int64(len(b.frame))
	packed, err := w.packer.Pack(b.frame, b.inFrame)
	b.inFrame = 0
	if err != nil {
		return err
	} else if len(b.frame) > 2*w.frameBytes {
		b.frame = nil
	}
	return w.to.Append(to, packed)
}

func (w *frameWriter[T]) flushAll() error {
	for to := range w.buckets {
		if err := w.flush(to); err != nil {
			return err
		}
	}
	return nil
}

// keeper is a frameWriter into the store.
type keeper[T any] struct {
	*frameWriter[T]
	kept    *blocks.Kept
	shuffle *core.ShuffleWriter
	// output is set by finish.
	output *dag.Output
}

func newKeeper[T any](t *attempt, c codec.Codec[T], buckets int, how blocks.Keeping) *keeper[T] {
	timeline := metrics.TimelineOf(t.ctx)
	how.OnSpill = func(bytes int64) { timeline.Add(metrics.SpilledBytes, bytes) }
	k := &keeper[T]{frameWriter: newFrameWriter(c, t.settings, buckets), kept: t.store.Keep(how)}
	k.shuffle = core.NewShuffleWriter(k.kept, buckets)
	k.shuffle.BeginSegment(0) // outputs come in the order of their tasks as it is
	k.shuffle.Digests, k.to = k.digests, k.shuffle
	return k
}

// inMemoryIfRoom is how a shuffle is kept.
func inMemoryIfRoom(p *process, settings conf.Settings) blocks.Keeping {
	return blocks.Keeping{MostMemory: conf.SpillThreshold.GetOr(settings, p.budget.Limit())}
}

func (k *keeper[T]) finish() (err error) {
	if err = k.flushAll(); err == nil {
		k.output, _, err = k.shuffle.Finish()
	}
	return err
}

// frameReader decodes frames.
type frameReader[T any] struct {
	codec   codec.Codec[T]
	packer  blocks.Packer
	records []T
}

// next returns the records of a block, in a slice that is on loan; at the end, none.
func (r *frameReader[T]) next(from blocks.Reader) ([]T, error) {
	block, err := from.Next()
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

// read passes on all records, and closes the reader. It returns the failure of the reading apart from that of out.
func (r *frameReader[T]) read(t *attempt, from blocks.Reader, out sink[T]) (unreadable, err error) {
	defer from.Close()
	for err == nil {
		records, unreadable := r.next(from)
		if len(records) == 0 || unreadable != nil {
			return unreadable, nil
		}
		err = each(t, records, out)
	}
	return nil, err
}

// readBucket is read for one bucket of a Kept or a File.
func (r *frameReader[T]) readBucket(
	t *attempt, open func(blocks.Selection) (blocks.Reader, error), bucket int, out sink[T],
) (unreadable, err error) {
	from, unreadable := open(blocks.Buckets(bucket, bucket+1))
	if unreadable != nil {
		return unreadable, nil
	}
	return r.read(t, from, out)
}

// readSpilled passes on a bucket that cannot be computed again.
func (r *frameReader[T]) readSpilled(t *attempt, from *blocks.Kept, bucket int, out sink[T]) error {
	unreadable, err := r.readBucket(t, from.Open, bucket, out)
	if unreadable != nil {
		return errUnreadable.Errorf("cannot read spilled records back: %w", unreadable)
	}
	return err
}
