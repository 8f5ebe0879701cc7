package rdd

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/flint/flint/internal/codec"
)

// Partitioner places keys. Two that are equal, by ==, must place every key alike: an input that already has the
// partitioner of an operator is not shuffled again.
type Partitioner[K comparable] interface {
	// Partitions returns the number of partitions.
	Partitions() int
	// Partition returns that of a key, from 0.
	Partition(key K) int
}

// anyPartitioner is a Partitioner of keys of any type.
type anyPartitioner = interface{ Partitions() int }

func samePartitioner(a, b anyPartitioner) bool {
	return a != nil && b != nil && reflect.ValueOf(a).Comparable() && a == b
}

// HashPartitioner places a key by its hash, which is the same in every process.
func HashPartitioner[K comparable](partitions int) Partitioner[K] { return hashed[K](partitions) }

type hashed[K comparable] int

func (h hashed[K]) Partitions() int { return int(h) }
func (h hashed[K]) String() string  { return fmt.Sprintf("hash(%d)", int(h)) }

func (h hashed[K]) Partition(key K) int {
	hash, err := codec.Hasher[K]()
	if err != nil {
		return -1
	}
	return share(hash(key), int(h))
}

// share uses the high bits of a hash, and leaves the low ones to tables.
func share(hash uint64, n int) int { return int(hash >> 32 * uint64(n) >> 32) }

// RangePartitioner places a key in the first partition whose bound is not below it, or in one more after those. The
// bounds must ascend.
func RangePartitioner[K comparable](bounds []K, compare func(a, b K) int) Partitioner[K] {
	return &ranges[K]{slices.Clone(bounds), compare}
}

type ranges[K comparable] struct {
	bounds  []K
	compare func(a, b K) int
}

func (r *ranges[K]) Partitions() int { return len(r.bounds) + 1 }
func (r *ranges[K]) String() string  { return fmt.Sprintf("range(%d)", r.Partitions()) }

func (r *ranges[K]) Partition(key K) int {
	at, _ := slices.BinarySearchFunc(r.bounds, key, r.compare)
	return at
}

// sampledRanges has its bounds in the output of a stage, from which each task that places keys works out the same.
type sampledRanges[K comparable] struct {
	partitions int
	compare    func(a, b K) int
	// sample has keys, each with the number of records that it stands for.
	sample exchange[Pair[K, float64]]
}

func (s *sampledRanges[K]) Partitions() int { return s.partitions }
func (s *sampledRanges[K]) String() string  { return fmt.Sprintf("range(%d)", s.partitions) }

func sampleRanges[K comparable, V any](r *RDD[Pair[K, V]], partitions int, compare func(a, b K) int) *sampledRanges[K] {
	const keysPerPartition = 100
	sample := newExchange(r.node, "SortByKey sample", 1, func(t *attempt, partition int, out func(int, Pair[K, float64]) error) error {
		wanted := keysPerPartition*partitions/r.partitions + 1
		random := rand.New(rand.NewPCG(0, uint64(partition)))
		var keys []K
		var seen int
		err := r.each(t, partition, func(p Pair[K, V]) error {
			seen++
			if len(keys) < wanted {
				keys = append(keys, p.Key)
			} else if at := random.IntN(seen); at < wanted {
				keys[at] = p.Key
			}
			return nil
		})
		for i := 0; i < len(keys) && err == nil; i++ {
			err = out(0, Pair[K, float64]{keys[i], float64(seen) / float64(len(keys))})
		}
		return err
	})
	return &sampledRanges[K]{partitions, compare, sample}
}

func (s *sampledRanges[K]) ranges(t *attempt) (*ranges[K], error) {
	var sample []Pair[K, float64]
	var total, passed float64
	err := s.sample.read(t, 0, func(p Pair[K, float64]) error {
		sample, total = append(sample, p), total+p.Value
		return nil
	})
	slices.SortFunc(sample, func(a, b Pair[K, float64]) int { return s.compare(a.Key, b.Key) })
	found := &ranges[K]{compare: s.compare}
	for _, p := range sample {
		next := len(found.bounds) + 1
		passed += p.Value
		if next < s.partitions && passed >= total*float64(next)/float64(s.partitions) &&
			(next == 1 || s.compare(p.Key, found.bounds[next-2]) > 0) {
			found.bounds = append(found.bounds, p.Key)
		}
	}
	return found, err
}

// placer returns the function by which a task places keys.
func placer[K comparable](t *attempt, partitioner anyPartitioner) (func(K) int, error) {
	switch p := partitioner.(type) {
	case hashed[K]:
		hash, err := codec.Hasher[K]()
		return func(key K) int { return share(hash(key), int(p)) }, err
	case *sampledRanges[K]:
		found, err := p.ranges(t)
		return found.Partition, err
	case Partitioner[K]:
		return p.Partition, nil
	}
	return nil, errArgument.Errorf("a %T is not a Partitioner[%s]", partitioner, reflect.TypeFor[K]())
}

// chosen returns the partitioner that was given, or else that of the input with the most partitions, or else hashing.
func chosen[K comparable](given []Partitioner[K], inputs ...*node) (best anyPartitioner) {
	if len(given) > 0 && given[0] != nil {
		return given[0]
	}
	for _, input := range inputs {
		if p := input.partitioner; p != nil && (best == nil || p.Partitions() > best.Partitions()) {
			best = p
		}
	}
	return cmp.Or[anyPartitioner](best, hashed[K](inputs[0].context.parallelism()))
}

// placed shuffles what produce makes of each partition of a node.
func placed[K comparable, V any](parent *node, name string, by anyPartitioner, produce computation[Pair[K, V]]) *RDD[Pair[K, V]] {
	n := by.Partitions()
	e := newExchange(parent, name, n, func(t *attempt, partition int, out func(int, Pair[K, V]) error) error {
		place, err := placer[K](t, by)
		if err != nil {
			return err
		}
		return produce(t, partition, func(p Pair[K, V]) error {
			to := place(p.Key)
			if to < 0 || to >= n {
				return errArgument.Errorf("a %T has %d partitions, and put a key in partition %d", by, n, to)
			}
			return out(to, p)
		})
	})
	if sampled, ok := by.(*sampledRanges[K]); ok {
		e.side.shuffles = []*shuffle{sampled.sample.shuffle}
	}
	return shuffled(e, "Shuffle", n).keeping(by)
}

// partitioned returns r, shuffled unless it has a partitioner already.
func partitioned[K comparable, V any](r *RDD[Pair[K, V]], name string, by anyPartitioner) *RDD[Pair[K, V]] {
	if samePartitioner(r.partitioner, by) {
		return r
	}
	return placed(r.node, name, by, r.each)
}

// PartitionBy moves each record to the partition of its key, unless r has that partitioner already.
func PartitionBy[K comparable, V any](r *RDD[Pair[K, V]], by Partitioner[K]) *RDD[Pair[K, V]] {
	return partitioned(r, "PartitionBy", chosen([]Partitioner[K]{by}, r.node))
}
