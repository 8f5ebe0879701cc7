package rdd

import (
	"math"
	"sync/atomic"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/rdd/core/blocks"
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

func (r *RDD[T]) setLevel(level StorageLevel) {
	r.mu.Lock()
	var dropped map[int]*cachedPartition[T]
	if level != r.level {
		dropped, r.cached, r.level, r.cachedOn = r.cached, map[int]*cachedPartition[T]{}, level, nil
	}
	r.mu.Unlock()
	for _, c := range dropped {
		c.release(r.context.store)
	}
}

// Unpersist frees the partitions that were kept, and keeps no more.
func (r *RDD[T]) Unpersist() { r.Persist(0) }

// cachedPartition has values while it is resident, and otherwise perhaps frames.
type cachedPartition[T any] struct {
	resident blocks.Resident
	values   [][]T
	frames   atomic.Pointer[blocks.Kept]
	// inputs is the digest of the shuffles that it was computed from.
	inputs uint64
}

func (c *cachedPartition[T]) release(store *blocks.Store) {
	store.Release(&c.resident)
	c.frames.Load().Release()
}

// each passes on the records of a partition. Everything reads an RDD through it.
func (r *RDD[T]) each(t *attempt, partition int, out sink[T]) error {
	r.mu.Lock()
	level, cached := r.level, r.cached[partition]
	r.mu.Unlock()
	compute := *r.compute.Load()
	if level == 0 {
		return compute(t, partition, out)
	}
	inputs := r.digestOfInputs(t)
	if cached != nil && cached.inputs != inputs {
		r.replaceCached(partition, cached, nil, level)
	} else if cached != nil {
		if given, found, err := r.readCached(t, cached, out); found {
			metrics.TimelineOf(t.ctx).Add(metrics.CacheHits, 1)
			return err
		} else if r.replaceCached(partition, cached, nil, level); given {
			return err
		}
	}
	metrics.TimelineOf(t.ctx).Add(metrics.CacheMisses, 1)
	w := r.newCacheWriter(t, level)
	w.made.inputs = inputs
	defer w.abandon()
	err := compute(t, partition, func(record T) error {
		if err := w.add(record); err != nil {
			return err
		}
		return out(record)
	})
	if err == nil && t.ctx.Err() == nil {
		if cached, err = w.finish(); cached != nil {
			r.replaceCached(partition, nil, cached, level)
			t.noteCached(r.node, partition)
		}
	}
	return err
}

// digestOfInputs changes if a shuffle before the node was lost and came out differently. What was cached until then
// must not mix with what is computed now.
func (n *node) digestOfInputs(t *attempt) (digest uint64) {
	n.visit(false, func(n *node) bool {
		_, shuffles := n.dependencies()
		for _, s := range shuffles {
			outputs, _ := t.outputsOf(s) // if there are none, the reading fails
			for _, output := range outputs {
				digest = codec.Mix(digest, output.Digest)
			}
		}
		return true
	})
	return digest
}

// replaceCached releases whichever of the two is not wanted.
func (r *RDD[T]) replaceCached(partition int, old, with *cachedPartition[T], level StorageLevel) {
	r.mu.Lock()
	if r.level == level && r.cached[partition] == old {
		r.cached[partition], with = with, old
	}
	r.mu.Unlock()
	if with != nil {
		with.release(r.context.store)
	}
}

// readCached checks a file before it gives any record, so that a corrupt one can be computed again without a trace.
func (r *RDD[T]) readCached(t *attempt, c *cachedPartition[T], out sink[T]) (given, found bool, err error) {
	if t.store.Pin(&c.resident) {
		defer t.store.Unpin(&c.resident)
		for i := 0; i < len(c.values) && err == nil; i++ {
			err = each(t, c.values[i], out)
		}
		return true, true, err
	}
	kept := c.frames.Load()
	if kept == nil || kept.Check() != nil {
		return false, false, nil
	}
	unreadable, err := (&frameReader[T]{codec: r.codec()}).readBucket(t, kept.Open, 0, out)
	if unreadable != nil {
		return true, false, errUnreadable.Errorf("cannot read a cached partition: %w", unreadable)
	}
	return true, true, err
}

// cacheWriter keeps records as they pass: as values for as long as it may, and then as frames, or not at all.
type cacheWriter[T any] struct {
	task      *attempt
	rdd       *RDD[T]
	level     StorageLevel
	made      *cachedPartition[T]
	sizer     *codec.Sizer[T]
	uncharged int64
	frames    *keeper[T]
}

func (r *RDD[T]) newCacheWriter(t *attempt, level StorageLevel) *cacheWriter[T] {
	w := &cacheWriter[T]{task: t, rdd: r, level: level, made: &cachedPartition[T]{}, sizer: codec.NewSizer[T]()}
	w.made.resident = blocks.Resident{Owner: r.id, Arena: t.budget.NewArena("a cached RDD")}
	if !level.hasValues() {
		timeline := metrics.TimelineOf(t.ctx)
		how := blocks.Keeping{Owner: r.id, NoDisk: !level.hasDisk(), OnEviction: func() { timeline.Add(metrics.Evictions, 1) }}
		if level != DiskOnly {
			how.MostMemory = math.MaxInt64
		}
		w.frames = newKeeper(t, r.codec(), 1, how)
	}
	return w
}

func (w *cacheWriter[T]) add(record T) error {
	const chunkRecords = 1024
	c := w.made
	if c == nil {
		return nil
	} else if w.frames != nil {
		return w.frames.addOnly(record)
	} else if len(c.values) == 0 || len(c.values[len(c.values)-1]) == chunkRecords {
		c.values = append(c.values, nil)
	}
	chunk := &c.values[len(c.values)-1]
	*chunk = append(*chunk, record)
	if w.uncharged += w.sizer.Size((*chunk)[len(*chunk)-1:]); w.uncharged < chargeStep {
		return nil
	}
	return w.charge()
}

func (w *cacheWriter[T]) charge() (err error) {
	c, more := w.made, w.uncharged
	if w.uncharged = 0; w.task.store.Admits(w.rdd.id, more) {
		c.resident.Arena.Charge(more)
	} else if w.level.hasDisk() {
		w.frames, err = w.toDisk(c)
		c.values = nil
		c.resident.Arena.Release()
	} else {
		w.abandon()
	}
	return err
}

func (w *cacheWriter[T]) toDisk(c *cachedPartition[T]) (frames *keeper[T], err error) {
	frames = newKeeper(w.task, w.rdd.codec(), 1, blocks.Keeping{})
	for i := 0; i < len(c.values) && err == nil; i++ {
		err = each(&attempt{}, c.values[i], frames.addOnly)
	}
	return frames, err
}

// finish returns nil if the partition was not kept.
func (w *cacheWriter[T]) finish() (c *cachedPartition[T], err error) {
	if w.made != nil && w.frames == nil {
		err = w.charge()
	}
	if c = w.made; c == nil || err != nil {
		return nil, err
	}
	if w.frames == nil {
		c.resident.Evict = func() bool { w.evict(c); return true }
		w.task.store.Add(&c.resident)
	} else if err := w.frames.finish(); err != nil {
		return nil, err
	} else {
		c.frames.Store(w.frames.kept)
	}
	w.made = nil
	return c, nil
}

// evict drops a partition that cannot be written, as it can be computed again.
func (w *cacheWriter[T]) evict(c *cachedPartition[T]) {
	if w.level.hasDisk() {
		frames, err := w.toDisk(c)
		if err == nil && frames.finish() == nil {
			c.frames.Store(frames.kept)
		} else {
			frames.kept.Release()
		}
	}
	c.values = nil
	metrics.TimelineOf(w.task.ctx).Add(metrics.Evictions, 1)
}

func (w *cacheWriter[T]) abandon() {
	if w.made != nil {
		if w.made.resident.Arena.Release(); w.frames != nil {
			w.frames.kept.Release()
		}
		w.made = nil
	}
}
