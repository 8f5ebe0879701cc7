package rdd

import (
	"cmp"
	"slices"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/rdd/core/blocks"
)

// SortByKey orders all records by their keys, in ranges of about equal size: with 0, the default number. A stage of its
// own samples the keys first. Records with equal keys come in no particular order.
func SortByKey[K comparable, V any](r *RDD[Pair[K, V]], compare func(a, b K) int, partitions int) *RDD[Pair[K, V]] {
	by := sampleRanges(r, cmp.Or(partitions, r.context.parallelism()), compare)
	return sortedWithin(placed(r.node, "SortByKey", by, r.each), "SortByKey", compare)
}

// RepartitionAndSortWithinPartitions moves each record to the partition of its key, and orders each partition.
func RepartitionAndSortWithinPartitions[K comparable, V any](r *RDD[Pair[K, V]], by Partitioner[K], compare func(a, b K) int) *RDD[Pair[K, V]] {
	const name = "RepartitionAndSortWithinPartitions"
	return sortedWithin(placed(r.node, name, chosen([]Partitioner[K]{by}, r.node), r.each), name, compare)
}

// maxRuns bounds the files that a sort has open.
const maxRuns = 64

func sortedWithin[K comparable, V any](r *RDD[Pair[K, V]], name string, compare func(a, b K) int) *RDD[Pair[K, V]] {
	return derive(r, name, func(t *attempt, partition int, out sink[Pair[K, V]]) error {
		s := &sorter[Pair[K, V]]{task: t, codec: r.codec(), compare: func(a, b Pair[K, V]) int {
			if t.ended.Load() {
				return 0 // which ends a sort quickly
			}
			return compare(a.Key, b.Key)
		}}
		return s.sort(func(add sink[Pair[K, V]]) error { return r.each(t, partition, add) }, out)
	}).keeping(r.partitioner)
}

// sorter sorts what fits in memory, spills that as a run, and merges the runs in the end.
type sorter[T any] struct {
	task    *attempt
	codec   codec.Codec[T]
	compare func(a, b T) int
	records []T
	runs    []*blocks.Kept
}

func (s *sorter[T]) sort(input feed[T], out sink[T]) error {
	arena := s.task.store.Budget.NewArena("a sort")
	sizer := codec.NewSizer[T]()
	uncharged := int64(0)
	defer arena.Release()
	defer func() { release(s.runs) }()
	err := input(func(record T) error {
		s.records = append(s.records, record)
		uncharged += sizer.Size(s.records[len(s.records)-1:])
		if uncharged < chargeStep {
			return nil
		}
		arena.Charge(uncharged)
		uncharged = 0
		if !s.task.mustSpill(arena, false) {
			return nil
		}
		defer arena.Release()
		return s.spill()
	})
	if err != nil {
		return err
	}
	return s.merge(s.runs, out)
}

// chargeStep is how many bytes are gathered between two looks at the budget.
const chargeStep = 16 << 10

func release(runs []*blocks.Kept) {
	for _, run := range runs {
		run.Release()
	}
}

func (s *sorter[T]) spill() error {
	var merged []*blocks.Kept
	if len(s.runs) == maxRuns {
		merged, s.runs = s.runs, nil
		defer release(merged)
	}
	run := newFrameWriter(s.task, s.codec, 1, s.task.keep(blocks.Keeping{}))
	s.runs = append(s.runs, run.Kept)
	if err := s.merge(merged, run.addOnly); err != nil {
		return err
	}
	clear(s.records)
	s.records = s.records[:0]
	return run.finish()
}

// merge gives the records in memory, and those of some runs, in order.
func (s *sorter[T]) merge(runs []*blocks.Kept, out sink[T]) error {
	slices.SortFunc(s.records, s.compare)
	if len(runs) == 0 {
		return each(s.task, s.records, out)
	}
	// The cursors are in the order of their next records.
	var cursors []*cursor[T]
	place := func(c *cursor[T]) (err error) {
		if len(c.rest) == 0 && c.frames != nil {
			c.rest, err = c.frames.next()
		}
		if len(c.rest) > 0 {
			at, _ := slices.BinarySearchFunc(cursors, c, func(a, b *cursor[T]) int { return s.compare(a.rest[0], b.rest[0]) })
			cursors = slices.Insert(cursors, at, c)
		}
		return err
	}
	err := place(&cursor[T]{rest: s.records})
	for _, run := range runs {
		frames := run.Open(blocks.Buckets(0, 1))
		defer frames.Close()
		err = cmp.Or(err, place(&cursor[T]{frames: &frameReader[T]{from: frames, codec: s.codec}}))
	}
	for len(cursors) > 0 && err == nil {
		least := cursors[0]
		cursors = slices.Delete(cursors, 0, 1)
		if err := each(s.task, least.rest[:1], out); err != nil {
			return err
		}
		least.rest = least.rest[1:]
		err = place(least)
	}
	return err
}

// cursor is the records of a run that are still to be merged: the rest of a frame, and then any further frames.
type cursor[T any] struct {
	rest   []T
	frames *frameReader[T]
}
