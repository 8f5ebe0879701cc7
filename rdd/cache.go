package rdd

import (
	"cmp"
	"math"
	"slices"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
)

// StorageLevel is where the partitions of an RDD are kept once they are computed.
type StorageLevel uint8

// The storage levels. A partition that does not fit in memory, or is evicted, goes to disk if the level allows, and is
// otherwise computed again. Encoded partitions are bytes outside the Go heap, which cost the collector nothing.
const (
	MemoryOnly StorageLevel = iota + 1
	MemoryAndDisk
	MemoryOnlyEncoded
	MemoryAndDiskEncoded
	DiskOnly
)

// String returns Spark's name for the level.
func (l StorageLevel) String() string {
	if l > DiskOnly {
		return "INVALID"
	}
	return [...]string{"NONE", "MEMORY_ONLY", "MEMORY_AND_DISK", "MEMORY_ONLY_SER", "MEMORY_AND_DISK_SER", "DISK_ONLY"}[l]
}

func (l StorageLevel) hasValues() bool { return l == MemoryOnly || l == MemoryAndDisk }
func (l StorageLevel) hasDisk() bool   { return l != MemoryOnly && l != MemoryOnlyEncoded }

// Cache is Persist(MemoryOnly).
func (r *RDD[T]) Cache() *RDD[T] { return r.Persist(MemoryOnly) }

// Persist has each partition kept when it is next computed, and returns r. Another level drops what was kept.
func (r *RDD[T]) Persist(level StorageLevel) *RDD[T] {
	r.setLevel(level)
	return r
}

func (n *node) setLevel(level StorageLevel) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if level != n.level {
		for _, c := range n.cached {
			c.kept.Release()
		}
		n.level = level
		n.cached, n.cachedOn = map[int]cachedPartition{}, map[int]dag.Place{}
	}
}

// Unpersist frees the partitions that were kept, and keeps no more.
func (r *RDD[T]) Unpersist() { r.Persist(0) }

// cachedPartition is in the store: as values, as frames, or if it did not fit and may not go to disk, not at all.
type cachedPartition struct {
	kept *blocks.Kept
	// inputs is the digest of the shuffles that it was computed from.
	inputs uint64
}

// each passes on the records of a partition. Everything reads an RDD through it.
func (r *RDD[T]) each(t *attempt, partition int, out sink[T]) error {
	r.mu.Lock()
	level, cached, compute := r.level, r.cached[partition], r.compute
	r.mu.Unlock()
	if level == 0 {
		return compute(t, partition, out)
	}
	inputs := r.digestOfInputs(t)
	if cached.kept != nil && cached.inputs == inputs {
		if frames := openChecked(cached.kept); frames != nil {
			metrics.TimelineOf(t.ctx).Add(metrics.CacheHits, 1)
			return readFrames(t, r.codec(), frames, out)
		}
	}
	r.replaceCached(partition, cached, cachedPartition{}, level)
	metrics.TimelineOf(t.ctx).Add(metrics.CacheMisses, 1)
	w := r.newCacheWriter(t, level)
	unwanted := w.frames.Kept
	defer func() { unwanted.Release() }()
	err := compute(t, partition, func(record T) error {
		if err := w.add(record); err != nil {
			return err
		}
		return out(record)
	})
	if err != nil || t.ctx.Err() != nil {
		return err
	} else if err := cmp.Or(w.flush(), w.frames.finish()); err != nil {
		return err
	}
	r.replaceCached(partition, cachedPartition{}, cachedPartition{w.frames.Kept, inputs}, level)
	t.noteCached(r.node, partition)
	unwanted = nil
	return nil
}

// digestOfInputs changes if a shuffle before the node was lost and came out differently. What was cached until then
// must not mix with what is computed now.
func (n *node) digestOfInputs(t *attempt) (digest uint64) {
	for _, s := range n.shufflesBefore(false) {
		outputs, _ := t.outputsOf(s) // if there are none, the reading fails
		for _, output := range outputs {
			digest = codec.Mix(digest, output.Digest)
		}
	}
	return digest
}

// replaceCached releases whichever of the two is not wanted.
func (r *RDD[T]) replaceCached(partition int, old, with cachedPartition, level StorageLevel) {
	r.mu.Lock()
	if r.level == level && r.cached[partition] == old {
		r.cached[partition], with = with, old
	}
	r.mu.Unlock()
	with.kept.Release()
}

// openChecked reads a file through first, so that a corrupt one can be computed again without a trace. It returns nil
// if the records cannot be read.
func openChecked(kept *blocks.Kept) blocks.Reader {
	frames := kept.Open(blocks.Buckets(0, 1)) // which pins what is in memory
	if blocks.Drain(kept.Open(blocks.Buckets(0, 1)), func(blocks.Block) error { return nil }) != nil {
		frames.Close()
		return nil
	}
	return frames
}

// cacheWriter keeps records as they pass.
type cacheWriter[T any] struct {
	frames *frameWriter[T]
	// sizer is set if the records stay values while they are in memory. chunk has those that are not yet in the store.
	sizer *codec.Sizer[T]
	chunk []T
	bytes int64
}

func (r *RDD[T]) newCacheWriter(t *attempt, level StorageLevel) *cacheWriter[T] {
	timeline := metrics.TimelineOf(t.ctx)
	how := blocks.Keeping{
		Owner: r.id, NoDisk: !level.hasDisk(), Compression: blocks.CompressionOf(t.settings),
		OnEviction: func() { timeline.Add(metrics.Evictions, 1) },
	}
	if level != DiskOnly {
		how.MostMemory = math.MaxInt64
	}
	w := &cacheWriter[T]{frames: newFrameWriter(t, r.codec(), 1, t.keep(how))}
	if level.hasValues() {
		w.sizer = codec.NewSizer[T]()
	}
	return w
}

func (w *cacheWriter[T]) add(record T) error {
	const chunkBytes, chunkRecords = 4 * chargeStep, 4096
	if w.sizer == nil {
		return w.frames.addOnly(record)
	}
	w.chunk = append(w.chunk, record)
	w.bytes += w.sizer.Size(w.chunk[len(w.chunk)-1:])
	if w.bytes < chunkBytes && len(w.chunk) < chunkRecords {
		return nil
	}
	return w.flush()
}

func (w *cacheWriter[T]) flush() error {
	values := &liveValues[T]{slices.Clone(w.chunk), w.frames.codec}
	arena, err := w.frames.Kept.Room(w.bytes)
	arena.Charge(w.bytes)
	w.chunk, w.bytes = w.chunk[:0], 0
	return cmp.Or(err, w.frames.Kept.AppendLive(0, []int32{0, int32(len(values.records))}, values))
}

// liveValues is records as Go values: a blocks.Live.
type liveValues[T any] struct {
	records []T
	codec   codec.Codec[T]
}

func (v *liveValues[T]) AppendEncoded(frame []byte, from, to int) ([]byte, error) {
	frame, _, err := v.codec.Append(frame, v.records[from:to], math.MaxInt)
	return frame, err
}
