package rdd_test

import (
	"cmp"
	"context"
	"flag"
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/flint/flint/rdd"
)

var ctx = context.Background()

func TestNarrowOperators(t *testing.T) {
	c, _ := open(t)
	ten := rdd.Parallelize(c, upTo(10), 4)
	equal(t, must(glom(ten).Collect(ctx))(t), [][]int{{0, 1}, {2, 3, 4}, {5, 6}, {7, 8, 9}})
	equal(t, must(glom(ten.Coalesce(2)).Collect(ctx))(t), [][]int{{0, 1, 2, 3, 4}, {5, 6, 7, 8, 9}})
	equal(t, must(ten.Coalesce(9).Partitions(ctx))(t), 4)
	odd := ten.Filter(func(i int) (bool, error) { return i%2 == 1, nil })
	twice := rdd.FlatMap(odd, func(i int) ([]int, error) { return []int{i, -i}, nil })
	equal(t, must(twice.Union(odd).Collect(ctx))(t), []int{1, -1, 3, -3, 5, -5, 7, -7, 9, -9, 1, 3, 5, 7, 9})
	equal(t, must(rdd.ZipWithIndex(odd).Collect(ctx))(t), []rdd.Pair[int64, int]{{0, 1}, {1, 3}, {2, 5}, {3, 7}, {4, 9}})
	indexes := rdd.MapPartitions(ten, func(task *rdd.Task, _ iter.Seq[int]) iter.Seq2[int, error] {
		return passOn(slices.Values([]int{task.Partition()}))
	})
	equal(t, must(indexes.Union(indexes).Coalesce(1).Collect(ctx))(t), []int{0, 1, 2, 3, 0, 1, 2, 3})
	sample := rdd.Parallelize(c, upTo(10_000), 3).Sample(0.1, 7)
	picked := must(sample.Collect(ctx))(t)
	equal(t, len(picked) > 850 && len(picked) < 1150, true)
	equal(t, must(sample.Collect(ctx))(t), picked)
}

func TestActions(t *testing.T) {
	c, _ := open(t, rdd.Conf("spark.driver.maxResultSize", "1k"))
	numbers, computed := counted(rdd.Parallelize(c, upTo(1000), 100))
	equal(t, must(numbers.Take(ctx, 12))(t), upTo(12))
	equal(t, computed.Load(), 5)
	equal(t, len(must(numbers.Take(ctx, 2000))(t)), 1000)
	equal(t, must(numbers.Count(ctx))(t), 1000)
	equal(t, must(numbers.Reduce(ctx, sum))(t), 499_500)
	equal(t, must(numbers.Coalesce(2).TakeOrdered(ctx, 3, func(a, b int) int { return b - a }))(t), []int{999, 998, 997})
	failsWith(t, "RESULT_TOO_LARGE", second(numbers.Collect(ctx)))
	failsWith(t, "EMPTY_COLLECTION", second(rdd.Parallelize(c, []int{}, 3).Reduce(ctx, sum)))
	var rows []int
	for i, err := range numbers.Rows(ctx) {
		if rows = append(rows, must(i, err)(t)); i == 499 {
			break
		}
	}
	equal(t, rows, upTo(500))
	equal(t, must(rdd.FromSeq(c, numbers.Rows).Reduce(ctx, sum))(t), 499_500)
}

// Each operator by key is compared with a Go map, in memory and with everything spilled.
func TestOperatorsByKey(t *testing.T) {
	for name, options := range map[string][]rdd.Option{
		"memory": nil, "disk": {alwaysSpill}, "lz4": {rdd.Conf("flint.spill.threshold", "2k"), rdd.Conf("spark.shuffle.compress", "true")},
	} {
		t.Run(name, func(t *testing.T) {
			c, _ := open(t, options...)
			pairs := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) pair {
				return pair{rapid.IntRange(-20, 20).Draw(t, "key"), rapid.IntRange(0, 9).Draw(t, "value")}
			}), 0, 300)
			for seed := range 12 {
				checkByKey(t, c, pairs.Example(seed), pairs.Example(seed+100), seed%5+1)
			}
		})
	}
}

func checkByKey(t *testing.T, c *rdd.Context, left, right []pair, partitions int) {
	a, b := rdd.Parallelize(c, left, partitions), rdd.Parallelize(c, right, 2)
	sums, groups := map[int]int{}, map[int][]int{}
	var joined []pair
	for _, p := range left {
		sums[p.Key], groups[p.Key] = sums[p.Key]+p.Value, append(groups[p.Key], p.Value)
		for _, q := range right {
			if p.Key == q.Key {
				joined = append(joined, pair{p.Key, 10*p.Value + q.Value})
			}
		}
	}
	equal(t, asMap(t, rdd.ReduceByKey(a, sum)), sums)
	equal(t, asMap(t, rdd.GroupByKey(a, rdd.HashPartitioner[int](3))), groups)
	appended := rdd.AggregateByKey(a, func() []int { return nil }, func(s []int, v int) ([]int, error) { return append(s, v), nil },
		func(x, y []int) ([]int, error) { return append(x, y...), nil })
	equal(t, asMap(t, appended), groups)
	digits := rdd.MapValues(rdd.Join(a, b), func(j rdd.Joined[int, int]) (int, error) { return 10*j.Left + j.Right, nil })
	equal(t, sorted(must(digits.Collect(ctx))(t)), sorted(joined))
	checkOuterJoins(t, a, b, joined, unmatched(left, right, 10, 900), unmatched(right, left, 1, 9000))
	equal(t, sorted(must(rdd.Distinct(a).Collect(ctx))(t)), slices.Compact(sorted(left)))
	equal(t, sorted(must(a.Repartition(3).Collect(ctx))(t)), sorted(left))
	ordered := must(rdd.SortByKey(a, cmp.Compare[int], 3).Collect(ctx))(t)
	equal(t, slices.IsSortedFunc(ordered, byKey), true)
	equal(t, sorted(ordered), sorted(left))
}

// unmatched returns the pairs whose keys others lacks, with their values times a factor, plus a mark.
func unmatched(pairs, others []pair, factor, mark int) (alone []pair) {
	for _, p := range pairs {
		if !slices.ContainsFunc(others, func(q pair) bool { return q.Key == p.Key }) {
			alone = append(alone, pair{p.Key, factor*p.Value + mark})
		}
	}
	return alone
}

// checkOuterJoins counts a missing side as 900.
func checkOuterJoins(t *testing.T, a, b *rdd.RDD[pair], both, onlyLeft, onlyRight []pair) {
	digits := func(left, right *int) (int, error) {
		return 10**cmp.Or(left, new(900)) + *cmp.Or(right, new(900)), nil
	}
	left := rdd.MapValues(rdd.LeftOuterJoin(a, b), func(j rdd.Joined[int, *int]) (int, error) { return digits(&j.Left, j.Right) })
	right := rdd.MapValues(rdd.RightOuterJoin(a, b), func(j rdd.Joined[*int, int]) (int, error) { return digits(j.Left, &j.Right) })
	// The shuffle shows that a nil stays nil on its way.
	full := rdd.MapValues(rdd.FullOuterJoin(a, b).Repartition(2), func(j rdd.Joined[*int, *int]) (int, error) { return digits(j.Left, j.Right) })
	equal(t, sorted(must(left.Collect(ctx))(t)), sorted(slices.Concat(both, onlyLeft)))
	equal(t, sorted(must(right.Collect(ctx))(t)), sorted(slices.Concat(both, onlyRight)))
	equal(t, sorted(must(full.Collect(ctx))(t)), sorted(slices.Concat(both, onlyLeft, onlyRight)))
}

func asMap[V any](t *testing.T, r *rdd.RDD[rdd.Pair[int, V]]) map[int]V {
	all, records := map[int]V{}, must(r.Collect(ctx))(t)
	for _, p := range records {
		all[p.Key] = p.Value
	}
	equal(t, len(all), len(records))
	return all
}

type remainder int

func (r remainder) Partitions() int       { return int(r) }
func (r remainder) Partition(key int) int { return key % int(r) }

func TestPartitionersPlaceKeys(t *testing.T) {
	c, _ := open(t)
	pairs := rdd.Parallelize(c, []pair{{5, 0}, {2, 0}, {3, 0}, {4, 0}, {1, 0}}, 2)
	placed := rdd.RepartitionAndSortWithinPartitions(pairs, remainder(2), cmp.Compare[int])
	equal(t, must(glom(placed).Collect(ctx))(t), [][]pair{{{2, 0}, {4, 0}}, {{1, 0}, {3, 0}, {5, 0}}})
	ranged := rdd.PartitionBy(pairs, rdd.RangePartitioner([]int{1, 4}, cmp.Compare[int]))
	equal(t, must(glom(ranged).Collect(ctx))(t), [][]pair{{{1, 0}}, {{2, 0}, {3, 0}, {4, 0}}, {{5, 0}}})
	for _, part := range must(glom(rdd.SortByKey(keyed(rdd.Parallelize(c, upTo(40_000), 7), 40_000), cmp.Compare[int], 4)).Collect(ctx))(t) {
		equal(t, len(part) > 8000 && len(part) < 12_000, true)
	}
	hash := rdd.HashPartitioner[int](3)
	for at, part := range must(glom(rdd.PartitionBy(pairs, hash)).Collect(ctx))(t) {
		for _, p := range part {
			equal(t, hash.Partition(p.Key), at)
		}
	}
}

func TestPartitionersSaveShuffles(t *testing.T) {
	c, _ := open(t)
	pairs := keyed(rdd.Parallelize(c, upTo(100), 3), 10)
	placed, all := rdd.PartitionBy(pairs, remainder(4)), func(pair) (bool, error) { return true, nil }
	same := func(_ *rdd.Task, in iter.Seq[pair]) iter.Seq2[pair, error] { return passOn(in) }
	for name, test := range map[string]struct {
		input    *rdd.RDD[pair]
		shuffles int
	}{
		"Filter":        {placed.Filter(all), 1},
		"MapValues":     {rdd.MapValues(placed, func(i int) (int, error) { return i, nil }), 1},
		"Union":         {placed.Union(placed.Sample(0, 1)), 1},
		"keeping keys":  {rdd.MapPartitionsKeepingKeys(placed, same), 1},
		"PartitionBy":   {rdd.PartitionBy(placed, remainder(4)), 1},
		"another":       {rdd.PartitionBy(placed, remainder(2)), 2},
		"MapPartitions": {rdd.MapPartitions(placed, same), 2},
		"Coalesce":      {placed.Coalesce(2), 2},
		"SortByKey":     {rdd.SortByKey(pairs, cmp.Compare[int], 3), 2},
	} {
		sums := rdd.ReduceByKey(test.input, sum)
		if text := must(rdd.Join(sums, sums).DebugString(ctx))(t); strings.Count(text, "+-") != test.shuffles {
			t.Errorf("%s should have %d shuffles:\n%s", name, test.shuffles, text)
		}
		equal(t, asMap(t, sums)[9], 540)
		equal(t, must(rdd.Join(pairs, sums).Count(ctx))(t), 100)
	}
}

// A state that merge changes in place must not be the one that the next job reads.
func TestShuffledStatesAreCopies(t *testing.T) {
	c, _ := open(t)
	type tally = map[int]int
	tallies := rdd.AggregateByKey(keyed(rdd.Parallelize(c, upTo(12), 3), 1), func() tally { return tally{} },
		func(s tally, v int) (tally, error) { s[v%2]++; return s, nil },
		func(a, b tally) (tally, error) {
			for key, n := range maps.All(b) {
				a[key] += n
			}
			return a, nil
		})
	for range 2 {
		equal(t, asMap(t, tallies)[0], tally{0: 6, 1: 6})
	}
}

func TestMistakesAreNamed(t *testing.T) {
	c, _ := open(t)
	other, _ := open(t)
	numbers := rdd.Parallelize(c, upTo(10), 2)
	for _, r := range []*rdd.RDD[int]{
		rdd.Parallelize(c, upTo(1), -1), numbers.Coalesce(0), numbers.Repartition(0), numbers.Sample(2, 0),
		numbers.Union(rdd.Parallelize(other, upTo(1), 1)), rdd.New(c, rdd.Definition[int, int]{}),
	} {
		failsWith(t, "INVALID_ARGUMENT", second(r.Count(ctx)))
	}
	failsWith(t, "INVALID_ARGUMENT", second(rdd.PartitionBy(rdd.Parallelize(c, []pair{{-1, 0}}, 1), remainder(2)).Count(ctx)))
	failsWith(t, "ENCODER_NOT_FOUND", second(rdd.Distinct(rdd.Parallelize(c, []*int{nil}, 1)).Count(ctx)))
	failsWith(t, "ENCODER_NOT_FOUND", second(rdd.Parallelize(c, []func(){func() {}}, 1).Repartition(2).Count(ctx)))
	failsWith(t, "NESTED_RDD_JOB", numbers.ForeachPartition(ctx, func(task *rdd.Task, _ iter.Seq[int]) error {
		return second(numbers.Count(task.Context()))
	}))
	failsWith(t, "FAILED_EXECUTE_UDF", numbers.Foreach(ctx, func(int) error { panic("oh") }))
	equal(t, other.Close(), nil)
	failsWith(t, "SESSION_CLOSED", second(rdd.Parallelize(other, upTo(1), 1).Count(ctx)))
}

func TestStringKeysOfEveryLength(t *testing.T) {
	c, _ := open(t)
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOf(rapid.StringOfN(rapid.RuneFrom([]rune{0, 'a'}), 0, 10, -1)).Draw(t, "words")
		got := must(rdd.Distinct(rdd.Parallelize(c, words, 2)).Collect(ctx))(t)
		equal(t, slices.Sorted(slices.Values(got)), slices.Compact(slices.Sorted(slices.Values(words))))
	})
}

// The seed is fixed, unless -rapid.seed gives another.
func init() { _ = flag.Set("rapid.seed", "1") }
