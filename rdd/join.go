package rdd

// Join gives every pair of values that have the same key.
func Join[K comparable, V, W any](left *RDD[Pair[K, V]], right *RDD[Pair[K, W]], by ...Partitioner[K]) *RDD[Pair[K, Joined[V, W]]] {
	return join("Join", left, right, by, innerSide[V](), innerSide[W]())
}

// LeftOuterJoin is Join, and also gives each left value that has no match, with a nil Right.
func LeftOuterJoin[K comparable, V, W any](
	left *RDD[Pair[K, V]], right *RDD[Pair[K, W]], by ...Partitioner[K],
) *RDD[Pair[K, Joined[V, *W]]] {
	return join("LeftOuterJoin", left, right, by, innerSide[V](), optionalSide[W]())
}

// RightOuterJoin is Join, and also gives each right value that has no match, with a nil Left.
func RightOuterJoin[K comparable, V, W any](
	left *RDD[Pair[K, V]], right *RDD[Pair[K, W]], by ...Partitioner[K],
) *RDD[Pair[K, Joined[*V, W]]] {
	return join("RightOuterJoin", left, right, by, optionalSide[V](), innerSide[W]())
}

// FullOuterJoin is Join, and also gives each value that has no match, with nil for the other side.
func FullOuterJoin[K comparable, V, W any](
	left *RDD[Pair[K, V]], right *RDD[Pair[K, W]], by ...Partitioner[K],
) *RDD[Pair[K, Joined[*V, *W]]] {
	return join("FullOuterJoin", left, right, by, optionalSide[V](), optionalSide[W]())
}

// A side returns what one input adds to a join's results, from its values for a key.
type side[V, R any] func(values []V) []R

func innerSide[V any]() side[V, V] { return func(values []V) []V { return values } }

// optionalSide stands in with one nil for no values.
func optionalSide[V any]() side[V, *V] {
	return func(values []V) []*V {
		pointers := make([]*V, max(len(values), 1))
		for i, value := range values {
			pointers[i] = &value // a copy, so that a record that is kept holds no others alive
		}
		return pointers
	}
}

func join[K comparable, V, W, L, R any](
	name string, left *RDD[Pair[K, V]], right *RDD[Pair[K, W]], by []Partitioner[K], leftSide side[V, L], rightSide side[W, R],
) *RDD[Pair[K, Joined[L, R]]] {
	groups := cogroup(left, right, by, pairParts[K, V, W])
	return derive(groups, name, func(t *attempt, partition int, out sink[Pair[K, Joined[L, R]]]) error {
		return groups.each(t, partition, func(group Pair[K, Joined[[]V, []W]]) error {
			rights := rightSide(group.Value.Right)
			return each(t, leftSide(group.Value.Left), func(l L) error {
				return each(t, rights, func(r R) error { return out(Pair[K, Joined[L, R]]{group.Key, Joined[L, R]{l, r}}) })
			})
		})
	}).keeping(groups.partitioner)
}

// pairParts gives each part of a key's left values with each part of its right ones. It gives a part with an empty side
// only if the whole key has none there.
func pairParts[K comparable, V, W any](parts feed[Pair[K, Joined[[]V, []W]]], out sink[Pair[K, Joined[[]V, []W]]]) error {
	type part = Pair[K, Joined[[]V, []W]]
	var hasLeft, hasRight bool
	err := parts(func(p part) error {
		hasLeft = hasLeft || len(p.Value.Left) > 0
		hasRight = hasRight || len(p.Value.Right) > 0
		return nil
	})
	if err != nil {
		return err
	}
	if !hasLeft || !hasRight {
		return parts(out)
	}
	return parts(func(left part) error {
		if len(left.Value.Left) == 0 {
			return nil
		}
		return parts(func(right part) error {
			if len(right.Value.Right) == 0 {
				return nil
			}
			return out(part{left.Key, Joined[[]V, []W]{left.Value.Left, right.Value.Right}})
		})
	})
}
