package rdd

import (
	"hash/crc32"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/internal/metrics"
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
	one        [1]T
}

type bucket struct {
	frame       []byte
	inFrame     int
	rows, bytes int64
	checksum    uint32
}

func newFrameWriter[T any](c codec.Codec[T], settings conf.Settings, buckets int) *frameWriter[T] {
	const allBuffers, leastFrame, mostFrame = 1 << 20, 1 << 10, 64 << 10
	return &frameWriter[T]{
		codec: c, packer: blocks.NewPacker(settings), buckets: make([]bucket, buckets),
		frameBytes: min(max(allBuffers/buckets, leastFrame), mostFrame),
	}
}

func (w *frameWriter[T]) add(to int, record T) (err error) {
	b := &w.buckets[to]
	if b.inFrame == 0 {
		b.frame = blocks.Begin(b.frame)
	}
	w.one[0] = record
	if b.frame, _, err = w.codec.Append(b.frame, w.one[:], 0); err != nil {
		return err
	}
	if b.inFrame++; len(b.frame) >= w.frameBytes || b.inFrame >= w.frameBytes {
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
	b.checksum = crc32.Update(b.checksum, castagnoli, b.frame[blocks.HeaderBytes:])
	packed, err := w.packer.Pack(b.frame, b.inFrame)
	if b.rows, b.bytes, b.inFrame = b.rows+int64(b.inFrame), b.bytes+int64(len(b.frame)), 0; err != nil {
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
	kept     *blocks.Kept
	timeline *metrics.Timeline
}

func newKeeper[T any](t *attempt, c codec.Codec[T], buckets int, how blocks.Keeping) *keeper[T] {
	k := &keeper[T]{newFrameWriter(c, t.settings, buckets), t.store.Keep(buckets, how), metrics.TimelineOf(t.ctx)}
	k.to = k.kept
	return k
}

// inMemoryIfRoom is how a shuffle is kept.
func inMemoryIfRoom(p *process, settings conf.Settings) blocks.Keeping {
	return blocks.Keeping{MostMemory: conf.SpillThreshold.GetOr(settings, p.host.Budget.Limit())}
}

func (k *keeper[T]) finish() error {
	if err := k.flushAll(); err != nil {
		return err
	}
	spilled, err := k.kept.Finish()
	k.timeline.Add(metrics.SpilledBytes, spilled)
	return err
}

func (k *keeper[T]) describe() *dag.Output {
	output := &dag.Output{}
	for _, b := range k.buckets {
		output.Rows, output.Bytes = append(output.Rows, b.rows), append(output.Bytes, b.bytes)
		output.Digest = codec.Mix(output.Digest, uint64(b.rows)<<32^uint64(b.checksum)) | 1
	}
	return output
}

// frameReader decodes frames.
type frameReader[T any] struct {
	codec   codec.Codec[T]
	packer  blocks.Packer
	records []T
}

// next returns the records of a frame, in a slice that is on loan; at the end, none.
func (r *frameReader[T]) next(frames blocks.Frames) ([]T, error) {
	frame, err := frames.Next()
	if frame == nil || err != nil {
		return nil, err
	}
	body, err := r.packer.Unpack(frame)
	if err != nil {
		return nil, err
	}
	r.records = append(r.records[:0], make([]T, blocks.Records(frame))...)
	return r.records, r.codec.Read(r.records, body)
}

// read passes on all records, and closes the frames. It returns the failure of the reading apart from that of out.
func (r *frameReader[T]) read(frames blocks.Frames, out func([]T) error) (unreadable, err error) {
	defer frames.Close()
	for err == nil {
		records, unreadable := r.next(frames)
		if len(records) == 0 || unreadable != nil {
			return unreadable, nil
		}
		err = out(records)
	}
	return nil, err
}

// readSpilled passes on a bucket that cannot be computed again.
func (r *frameReader[T]) readSpilled(t *attempt, from *blocks.Kept, bucket int, out sink[T]) (err error) {
	frames, unreadable := from.Open(bucket, bucket+1)
	if unreadable == nil {
		unreadable, err = r.read(frames, func(records []T) error { return each(t, records, out) })
	}
	if unreadable != nil {
		return errUnreadable.Errorf("cannot read spilled records back: %w", unreadable)
	}
	return err
}
