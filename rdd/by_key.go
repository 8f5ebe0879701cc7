package rdd

// combined aggregates each partition of r, and unless its keys are in place, shuffles the states and merges them.
func combined[K comparable, V, C any](
	r *RDD[Pair[K, V]], name string, by anyPartitioner, adding func(*aggregation[K, C]) sink[Pair[K, V]], merge func(a, b C) (C, error),
) *RDD[Pair[K, C]] {
	over := func(merge func(a, b C) (C, error)) computation[Pair[K, C]] {
		return func(t *attempt, partition int, out sink[Pair[K, C]]) error {
			return aggregate(t, merge, func(a *aggregation[K, C]) error { return r.each(t, partition, adding(a)) }, out)
		}
	}
	if samePartitioner(r.partitioner, by) {
		return derive(r, name, over(merge)).keeping(by)
	}
	states := placed(r.node, name+" on the map side", by, over(nil))
	return derive(states, name, func(t *attempt, partition int, out sink[Pair[K, C]]) error {
		return aggregate(t, merge, func(a *aggregation[K, C]) error { return states.each(t, partition, a.merging(merge)) }, out)
	}).keeping(by)
}

// ReduceByKey gives each key once, with its values merged by f, which must be associative. It merges before it
// shuffles too. Like the other operators by key, it takes at most one partitioner: by default that of its input, or
// else hashing into spark.default.parallelism partitions.
func ReduceByKey[K comparable, V any](r *RDD[Pair[K, V]], f func(a, b V) (V, error), by ...Partitioner[K]) *RDD[Pair[K, V]] {
	return combined(r, "ReduceByKey", chosen(by, r.node), func(a *aggregation[K, V]) sink[Pair[K, V]] { return a.merging(f) }, f)
}

// AggregateByKey gives each key once, with a state that starts from zero, takes values in by add, and is joined with
// those from other partitions by merge. Both functions may change their first argument, and return it.
func AggregateByKey[K comparable, V, S any](
	r *RDD[Pair[K, V]], zero func() S, add func(S, V) (S, error), merge func(a, b S) (S, error), by ...Partitioner[K],
) *RDD[Pair[K, S]] {
	return combined(r, "AggregateByKey", chosen(by, r.node), func(a *aggregation[K, S]) sink[Pair[K, V]] {
		return func(p Pair[K, V]) (err error) {
			state, found := a.state(p.Key)
			if !found {
				*state = zero()
			}
			*state, err = add(*state, p.Value)
			if err != nil {
				return err
			}
			return a.updated()
		}
	}, merge)
}

// Distinct gives each record once.
func Distinct[T comparable](r *RDD[T]) *RDD[T] {
	keys := mapped(r, "Distinct", func(record T) (Pair[T, struct{}], error) { return Pair[T, struct{}]{Key: record}, nil })
	once := ReduceByKey(keys, func(a, _ struct{}) (struct{}, error) { return a, nil })
	return mapped(once, "Distinct", func(p Pair[T, struct{}]) (T, error) { return p.Key, nil })
}

// GroupByKey gives each key once, with all its values, which must fit in memory. It shuffles every record.
func GroupByKey[K comparable, V any](r *RDD[Pair[K, V]], by ...Partitioner[K]) *RDD[Pair[K, []V]] {
	input := partitioned(r, "GroupByKey", chosen(by, r.node))
	merge := func(a, b []V) ([]V, error) { return append(a, b...), nil }
	return derive(input, "GroupByKey", func(t *attempt, partition int, out sink[Pair[K, []V]]) error {
		return aggregate(t, merge, func(a *aggregation[K, []V]) error {
			return input.each(t, partition, func(p Pair[K, V]) error {
				values, _ := a.state(p.Key)
				*values = append(*values, p.Value)
				return a.updated()
			})
		}, out)
	}).keeping(input.partitioner)
}

// Joined is what two inputs have for one key.
type Joined[V, W any] struct {
	Left  V
	Right W
}

// Cogroup gives each key of either input once, with all its values in both, which must fit in memory.
func Cogroup[K comparable, V, W any](left *RDD[Pair[K, V]], right *RDD[Pair[K, W]], by ...Partitioner[K]) *RDD[Pair[K, Joined[[]V, []W]]] {
	return cogroup(left, right, by, nil)
}

// cogroup takes the divide of its aggregation.
func cogroup[K comparable, V, W any](
	left *RDD[Pair[K, V]], right *RDD[Pair[K, W]], by []Partitioner[K],
	divide func(feed[Pair[K, Joined[[]V, []W]]], sink[Pair[K, Joined[[]V, []W]]]) error,
) *RDD[Pair[K, Joined[[]V, []W]]] {
	type groups = Joined[[]V, []W]
	partitioner := chosen(by, left.node, right.node)
	left = partitioned(left, "Cogroup", partitioner)
	right = partitioned(right, "Cogroup", partitioner)
	merge := func(a, b groups) (groups, error) {
		return groups{append(a.Left, b.Left...), append(a.Right, b.Right...)}, nil
	}
	return newRDD(left.context.newNode("Cogroup", left.node, right.node), func(t *attempt, partition int, out sink[Pair[K, groups]]) error {
		return aggregate(t, merge, func(a *aggregation[K, groups]) error {
			a.divide = divide
			err := left.each(t, partition, func(p Pair[K, V]) error {
				group, _ := a.state(p.Key)
				group.Left = append(group.Left, p.Value)
				return a.updated()
			})
			if err != nil {
				return err
			}
			return right.each(t, partition, func(p Pair[K, W]) error {
				group, _ := a.state(p.Key)
				group.Right = append(group.Right, p.Value)
				return a.updated()
			})
		}, out)
	}).keeping(partitioner)
}
