package rdd

import (
	"context"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/flint/flint/rdd/core/dag"
)

func mapped[T, U any](r *RDD[T], name string, f func(T) (U, error)) *RDD[U] {
	return derive(r, name, func(t *attempt, partition int, out sink[U]) error {
		return r.each(t, partition, func(record T) error {
			result, err := f(record)
			if err != nil {
				return err
			}
			return out(result)
		})
	})
}

// Map gives the result of f for each record.
func Map[T, U any](r *RDD[T], f func(T) (U, error)) *RDD[U] { return mapped(r, "Map", f) }

// MapValues gives each key with the result of f for its value. It keeps the partitioner.
func MapValues[K comparable, V, W any](r *RDD[Pair[K, V]], f func(V) (W, error)) *RDD[Pair[K, W]] {
	return mapped(r, "MapValues", func(p Pair[K, V]) (Pair[K, W], error) {
		value, err := f(p.Value)
		return Pair[K, W]{p.Key, value}, err
	}).keeping(r.partitioner)
}

// FlatMap gives all the results of f for each record.
func FlatMap[T, U any](r *RDD[T], f func(T) ([]U, error)) *RDD[U] {
	return derive(r, "FlatMap", func(t *attempt, partition int, out sink[U]) error {
		return r.each(t, partition, func(record T) error {
			results, err := f(record)
			if err != nil {
				return err
			}
			return each(t, results, out)
		})
	})
}

// Filter gives the records for which keep returns true. It keeps the partitioner.
func (r *RDD[T]) Filter(keep func(T) (bool, error)) *RDD[T] {
	return derive(r, "Filter", func(t *attempt, partition int, out sink[T]) error {
		return r.each(t, partition, func(record T) error {
			if kept, err := keep(record); !kept || err != nil {
				return err
			}
			return out(record)
		})
	}).keeping(r.partitioner)
}

// MapPartitions gives the results of f for each partition, whose index the task has.
func MapPartitions[T, U any](r *RDD[T], f func(*Task, iter.Seq[T]) iter.Seq2[U, error]) *RDD[U] {
	return derive(r, "MapPartitions", func(t *attempt, partition int, out sink[U]) error {
		return drain(t, f(&Task{t, partition}, sequence(t, func(in sink[T]) error { return r.each(t, partition, in) })), out)
	})
}

// MapPartitionsKeepingKeys is MapPartitions for an f that gives only keys that it was given. It keeps the partitioner.
func MapPartitionsKeepingKeys[K comparable, V, W any](
	r *RDD[Pair[K, V]], f func(*Task, iter.Seq[Pair[K, V]]) iter.Seq2[Pair[K, W], error],
) *RDD[Pair[K, W]] {
	return MapPartitions(r, f).keeping(r.partitioner)
}

// Sample gives each record with a probability. The same seed picks the same records. It keeps the partitioner.
func (r *RDD[T]) Sample(fraction float64, seed uint64) *RDD[T] {
	sample := derive(r, "Sample", func(t *attempt, partition int, out sink[T]) error {
		random := rand.New(rand.NewPCG(seed, uint64(partition)))
		return r.each(t, partition, func(record T) error {
			if random.Float64() < fraction {
				return out(record)
			}
			return nil
		})
	})
	if !(fraction >= 0 && fraction <= 1) {
		sample.err = errArgument.Errorf("Sample needs a fraction from 0 to 1, not %v", fraction)
	}
	return sample.keeping(r.partitioner)
}

// ZipWithIndex gives each record under its position, from 0. A stage of its own counts the partitions first.
func ZipWithIndex[T any](r *RDD[T]) *RDD[Pair[int64, T]] {
	counts := newExchange(r.node, "ZipWithIndex count", 1, func(t *attempt, partition int, out func(int, int64) error) error {
		var n int64
		if err := r.each(t, partition, func(T) error { n++; return nil }); err != nil {
			return err
		}
		return out(0, n)
	})
	zipped := derive(r, "ZipWithIndex", func(t *attempt, partition int, out sink[Pair[int64, T]]) error {
		next, before := int64(0), partition
		err := counts.read(t, 0, func(n int64) error {
			before--
			if before < 0 {
				return errStop
			}
			next += n
			return nil
		})
		if err = withoutStop(err); err != nil {
			return err
		}
		return r.each(t, partition, func(record T) error { next++; return out(Pair[int64, T]{next - 1, record}) })
	})
	zipped.shuffles = []*shuffle{counts.shuffle}
	return zipped
}

// Union gives the partitions of all inputs, one after another. If they all have the same partitioner it keeps that,
// and merges them partition by partition.
func (r *RDD[T]) Union(others ...*RDD[T]) *RDD[T] {
	inputs := append([]*RDD[T]{r}, others...)
	parents := []*node{}
	aligned := true
	for _, input := range inputs {
		parents = append(parents, input.node)
		aligned = aligned && samePartitioner(input.partitioner, r.partitioner)
	}
	n := r.context.newNode("Union", parents...)
	if aligned {
		return newRDD(n, func(t *attempt, partition int, out sink[T]) (err error) {
			for i := 0; i < len(inputs) && err == nil; i++ {
				err = inputs[i].each(t, partition, out)
			}
			return err
		}).keeping(r.partitioner)
	}
	locate := func(partition int) (*RDD[T], int) {
		at := 0
		for ; partition >= inputs[at].partitions; at++ {
			partition -= inputs[at].partitions
		}
		return inputs[at], partition
	}
	n.count = func(context.Context) (total int, _ error) {
		for _, input := range inputs {
			total += input.partitions
		}
		return total, nil
	}
	n.preferred = func(partition int) []dag.Place {
		input, inside := locate(partition)
		return input.places(inside)
	}
	return newRDD(n, func(t *attempt, partition int, out sink[T]) error {
		input, inside := locate(partition)
		return input.each(t, inside, out)
	})
}

// Coalesce merges neighbouring partitions, so that there are at most n. It needs no shuffle, and so what comes before
// it in the stage also runs as at most n tasks.
func (r *RDD[T]) Coalesce(n int) *RDD[T] {
	first := func(partition int) int { return partition * r.partitions / min(n, r.partitions) }
	merged := derive(r, "Coalesce", func(t *attempt, partition int, out sink[T]) (err error) {
		for i := first(partition); i < first(partition+1) && err == nil; i++ {
			err = r.each(t, i, out)
		}
		return err
	})
	merged.count = func(context.Context) (int, error) { return min(n, r.partitions), nil }
	merged.preferred = func(partition int) []dag.Place { return r.places(first(partition)) }
	if n < 1 {
		merged.err = errPartitions("Coalesce", n)
	}
	return merged
}

// Repartition deals the records out evenly to n partitions.
func (r *RDD[T]) Repartition(n int) *RDD[T] {
	return shuffled(newExchange(r.node, "Repartition", n, func(t *attempt, partition int, out func(int, T) error) error {
		next := partition
		return r.each(t, partition, func(record T) error { next++; return out((next-1)%n, record) })
	}), "Repartition", n)
}

// Parallelize cuts some records, which must not change afterwards, into partitions: with 0, the default number.
func Parallelize[T any](c *Context, records []T, partitions int) *RDD[T] {
	n := c.newNode("Parallelize")
	records = slices.Clip(records)
	if partitions == 0 {
		partitions = c.parallelism()
	}
	n.count = func(context.Context) (int, error) { return partitions, nil }
	if partitions < 1 || partitions > maxPartitions {
		n.err = errPartitions(n.name, partitions)
	}
	return newRDD(n, func(t *attempt, partition int, out sink[T]) error {
		return each(t, records[partition*len(records)/partitions:(partition+1)*len(records)/partitions], out)
	})
}
