package rdd_test

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"github.com/flint/flint/rdd"
)

var levels = []rdd.StorageLevel{rdd.MemoryOnly, rdd.MemoryAndDisk, rdd.MemoryOnlyEncoded, rdd.MemoryAndDiskEncoded, rdd.DiskOnly}

// megabytes returns so many partitions of about 1 MiB.
func megabytes(c *rdd.Context, n int) *rdd.RDD[rdd.Pair[int, string]] {
	return rdd.Map(rdd.Parallelize(c, upTo(1000*n), n), func(i int) (rdd.Pair[int, string], error) {
		return rdd.Pair[int, string]{i * 7919 % (1000 * n), strings.Repeat("x", 1000)}, nil
	})
}

func TestStorageLevels(t *testing.T) {
	for _, level := range levels {
		t.Run(level.String(), func(t *testing.T) {
			c, dir := open(t, rdd.MemoryLimit(16<<20))
			small, computed := counted(rdd.Parallelize(c, upTo(5000), 2))
			small.Persist(level)
			equal(t, must(small.Take(ctx, 1))(t), []int{0}) // a part of a partition is not kept
			for range 2 {
				equal(t, must(small.Collect(ctx))(t), upTo(5000))
			}
			equal(t, computed.Load(), 3)
			equal(t, filesIn(dir, ".data") != nil, level == rdd.DiskOnly)
			small.Unpersist()
			equal(t, filesIn(dir, ".data"), nil)
			equal(t, must(small.Count(ctx))(t), 5000)
			equal(t, computed.Load(), 5)

			large, computed := counted(megabytes(c, 24))
			for range 2 {
				equal(t, must(large.Persist(level).Count(ctx))(t), 24_000)
			}
			if again := computed.Load() - 24; level == rdd.MemoryOnly || level == rdd.MemoryOnlyEncoded {
				equal(t, again >= 8 && again < 22, true)
			} else {
				equal(t, again, 0)
			}
		})
	}
}

func TestTheLeastRecentlyUsedIsEvicted(t *testing.T) {
	for _, level := range levels[:2] {
		c, _ := open(t, rdd.MemoryLimit(16<<20), rdd.Cores(1))
		old, oldComputed := counted(megabytes(c, 6))
		used, usedComputed := counted(megabytes(c, 6))
		for _, r := range []*rdd.RDD[rdd.Pair[int, string]]{used, old, used, megabytes(c, 6), used, old} {
			equal(t, must(r.Persist(level).Count(ctx))(t), 6000)
		}
		equal(t, usedComputed.Load(), 6)
		equal(t, oldComputed.Load() > 6, level == rdd.MemoryOnly)
	}
}

func TestACorruptCachedPartitionIsComputedAgain(t *testing.T) {
	c, dir := open(t)
	numbers := rdd.Parallelize(c, upTo(50_000), 1).Persist(rdd.DiskOnly)
	must(numbers.Count(ctx))(t)
	equal(t, os.Truncate(filesIn(dir, ".data")[0], 300_000), nil)
	equal(t, must(numbers.Collect(ctx))(t), upTo(50_000))
}

func TestOperatorsSpillPastTheBudget(t *testing.T) {
	c, _ := open(t, rdd.MemoryLimit(16<<20))
	const n = 64
	large, one := megabytes(c, n), rdd.HashPartitioner[int](1)
	first := func(a, _ string) (string, error) { return a, nil }
	equal(t, must(rdd.ReduceByKey(large, first, one).Count(ctx))(t), 1000*n)
	equal(t, must(rdd.Join(large, large, one).Count(ctx))(t), 1000*n)
	next := 0
	equal(t, rdd.SortByKey(large, cmp.Compare[int], 1).Foreach(ctx, func(p rdd.Pair[int, string]) error {
		if next++; p.Key != next-1 {
			return errFlaky
		}
		return nil
	}), nil)
	equal(t, next, 1000*n)
	hot := rdd.Map(large, func(p rdd.Pair[int, string]) (rdd.Pair[int, string], error) { p.Key = 0; return p, nil })
	failsWith(t, "UNABLE_TO_ACQUIRE_MEMORY", second(rdd.GroupByKey(hot).Count(ctx)))
	// Key 0 has all the large values, and meets three small ones. Key 1 is on one side only.
	few := rdd.Parallelize(c, []pair{{0, 1}, {1, 2}, {0, 3}, {0, 4}}, 2)
	equal(t, must(rdd.Join(hot, few).Count(ctx))(t), 3*1000*n)
	equal(t, must(rdd.Join(few, hot).Count(ctx))(t), 3*1000*n)
	equal(t, must(rdd.FullOuterJoin(hot, few).Count(ctx))(t), 3*1000*n+1)
	other := rdd.Parallelize(c, []pair{{1, 2}}, 1)
	equal(t, must(rdd.LeftOuterJoin(hot, other).Count(ctx))(t), 1000*n)
	equal(t, must(rdd.RightOuterJoin(hot, other).Count(ctx))(t), 1)
}

func TestSortMergesManyRuns(t *testing.T) {
	c, _ := open(t, alwaysSpill)
	descending := must(rdd.SortByKey(keyed(rdd.Parallelize(c, upTo(80_000), 1), 80_000), func(a, b int) int { return b - a }, 1).Collect(ctx))(t)
	equal(t, len(descending), 80_000)
	for i, p := range descending {
		equal(t, p.Key, 79_999-i)
	}
}

func TestCheckpointCutsLineage(t *testing.T) {
	c, _ := open(t)
	dir := t.TempDir()
	numbers, computed := counted(rdd.Parallelize(c, upTo(10), 2))
	sums := rdd.ReduceByKey(keyed(numbers, 2), sum, remainder(2)).Checkpoint(dir)
	want := []pair{{0, 20}, {1, 25}}
	equal(t, filesIn(dir, ".data"), nil)
	equal(t, must(sums.Filter(func(pair) (bool, error) { return true, nil }).Collect(ctx))(t), want)
	equal(t, must(sums.DebugString(ctx))(t), "(2) ReduceByKey #6 by rdd_test.remainder [checkpoint]\n")
	equal(t, must(sums.Collect(ctx))(t), want)
	equal(t, computed.Load(), 2)
	equal(t, os.Remove(filesIn(dir, ".data")[1]), nil)
	failsWith(t, "CHECKPOINT_LOST", second(sums.Count(ctx)))
	equal(t, c.Close(), nil)
	equal(t, filesIn(dir, ""), nil)
}

func TestBroadcast(t *testing.T) {
	c, _ := open(t)
	names := rdd.NewBroadcast(c, []string{"a", "b"})
	named := rdd.Map(rdd.Parallelize(c, []int{1, 0}, 2), func(i int) (string, error) {
		all, err := names.Value()
		if err != nil {
			return "", err
		}
		return all[i], nil
	})
	equal(t, must(named.Collect(ctx))(t), []string{"b", "a"})
	names.Destroy()
	failsWith(t, "BROADCAST_DESTROYED", second(named.Count(ctx)))
}
