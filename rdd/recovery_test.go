package rdd_test

import (
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/flint/flint/rdd"
)

var errFlaky = errors.New("flaky")

func TestFailedTasksAreTriedAgain(t *testing.T) {
	c, _ := open(t, rdd.Conf("spark.task.maxFailures", "3"))
	seen := rdd.NewAccumulator(c, func(a, b int) int { return a + b })
	failing := func(times int) *rdd.RDD[int] {
		return rdd.MapPartitions(rdd.Parallelize(c, upTo(100), 4), func(task *rdd.Task, in iter.Seq[int]) iter.Seq2[int, error] {
			return func(yield func(int, error) bool) {
				for i := range in {
					seen.Add(task, 1)
					yield(i, nil)
				}
				if task.Partition() == 2 && task.Attempt() < times {
					yield(0, errFlaky)
				}
			}
		})
	}
	shuffled := failing(2).Repartition(3)
	for range 2 {
		equal(t, must(shuffled.Reduce(ctx, sum))(t), 4950)
		equal(t, seen.Value(), 100)
	}
	equal(t, second(failing(3).Count(ctx)), errFlaky)
	equal(t, seen.Value(), 100)
}

func TestListenersRunInReverseWhateverHappens(t *testing.T) {
	c, _ := open(t)
	var order []int
	one := rdd.New(c, rdd.Definition[int, int]{
		Partitions: func(context.Context) ([]int, error) { return []int{0}, nil },
		Compute: func(task *rdd.Task, _ int) iter.Seq2[int, error] {
			task.OnCompletion(func() error { order = append(order, 1); return nil })
			task.OnCompletion(func() error { panic("in a listener") })
			task.OnCompletion(func() error { order = append(order, 3); return errFlaky })
			return passOn(slices.Values(upTo(9)))
		},
	})
	equal(t, second(one.Take(ctx, 1)), errFlaky)
	equal(t, order, []int{3, 1})
}

func TestAFailedInputFailsTheTask(t *testing.T) {
	c, _ := open(t)
	broken := rdd.Map(rdd.Parallelize(c, upTo(3), 1), func(int) (int, error) { return 0, errFlaky })
	var noticed error
	equal(t, broken.ForeachPartition(ctx, func(task *rdd.Task, in iter.Seq[int]) error {
		_, noticed = slices.Collect(in), task.Context().Err()
		return nil
	}), errFlaky)
	equal(t, noticed, context.Canceled)
}

func TestDefinitionOverParents(t *testing.T) {
	c, _ := open(t)
	sums := rdd.ReduceByKey(keyed(rdd.Parallelize(c, upTo(10), 2), 3), sum, remainder(3))
	definition := rdd.Definition[int, pair]{
		Partitions: func(ctx context.Context) ([]int, error) { n, err := sums.Partitions(ctx); return upTo(n), err },
		Compute:    func(task *rdd.Task, p int) iter.Seq2[pair, error] { return sums.Iterator(task, 2-p) },
	}
	failsWith(t, "INVALID_ARGUMENT", second(rdd.New(c, definition).Collect(ctx)))
	definition.Dependencies = []rdd.Dependency{sums}
	equal(t, must(rdd.New(c, definition).Collect(ctx))(t), []pair{{2, 15}, {1, 12}, {0, 18}})
}

func TestOnlyDamagedOutputsAreComputedAgain(t *testing.T) {
	// A file begins with its frames, and ends with its index.
	flip := func(at func(size int) int) func(string) error {
		return func(path string) error {
			data, _ := os.ReadFile(path)
			data[at(len(data))]++
			return os.WriteFile(path, data, 0o600)
		}
	}
	for _, damage := range []func(string) error{
		os.Remove, flip(func(int) int { return 20 }), flip(func(size int) int { return size - 2 }),
		func(path string) error { return os.Truncate(path, 5) },
	} {
		c, dir := open(t, alwaysSpill)
		numbers, computed := counted(rdd.Parallelize(c, upTo(1000), 4))
		shuffled := numbers.Repartition(3)
		want := must(shuffled.Collect(ctx))(t)
		equal(t, must(shuffled.Count(ctx))(t), 1000)
		equal(t, computed.Load(), 4)
		equal(t, damage(filesIn(dir, ".data")[1]), nil)
		equal(t, must(shuffled.Collect(ctx))(t), want)
		equal(t, computed.Load(), 5)
	}
}

// The map tasks deal their records out differently each time. One is lost when half of its records have been read.
func TestIndeterminateOutputsDoNotMix(t *testing.T) {
	c, dir := open(t, alwaysSpill, rdd.Cores(1))
	var runs atomic.Int64
	rotated := rdd.MapPartitions(rdd.Parallelize(c, upTo(100), 1), func(_ *rdd.Task, in iter.Seq[int]) iter.Seq2[int, error] {
		all, by := slices.Collect(in), runs.Add(1)
		return passOn(slices.Values(slices.Concat(all[by:], all[:by])))
	})
	losing := rdd.MapPartitions(rotated.Repartition(2).Cache(), func(task *rdd.Task, in iter.Seq[int]) iter.Seq2[int, error] {
		if task.Partition() == 1 && task.Attempt() == 0 {
			_ = os.Remove(filesIn(dir, ".data")[0])
		}
		return passOn(in)
	})
	equal(t, slices.Sorted(slices.Values(must(losing.Collect(ctx))(t))), upTo(100))
	equal(t, runs.Load(), 2)
}

func TestCancellationStopsTasks(t *testing.T) {
	c, _ := open(t)
	cancellable, cancel := context.WithCancel(ctx)
	var running atomic.Int64
	endless := rdd.MapPartitions(rdd.Parallelize(c, upTo(8), 8), func(task *rdd.Task, _ iter.Seq[int]) iter.Seq2[int, error] {
		running.Add(1)
		task.OnCompletion(func() error { running.Add(-1); return nil })
		return func(yield func(int, error) bool) {
			for cancel(); yield(1, nil); {
				runtime.Gosched()
			}
		}
	})
	equal(t, second(rdd.Distinct(endless).Count(cancellable)), context.Canceled)
	equal(t, running.Load(), 0)
}

func TestUnreachableShufflesAreDeleted(t *testing.T) {
	c, dir := open(t, alwaysSpill)
	equal(t, must(rdd.Parallelize(c, upTo(10), 2).Repartition(2).Repartition(3).Count(ctx))(t), 10)
	for deadline := time.Now().Add(30 * time.Second); filesIn(dir, ".data") != nil; time.Sleep(time.Millisecond) {
		runtime.GC()
		equal(t, time.Now().Before(deadline), true)
	}
}

func TestDiskFaultsAreNamed(t *testing.T) {
	c, _ := open(t, alwaysSpill, rdd.Conf("flint.spill.quota", "1k"))
	failsWith(t, "SPILL_QUOTA_EXCEEDED", second(rdd.Parallelize(c, upTo(1000), 2).Repartition(2).Count(ctx)))
	equal(t, must(rdd.Parallelize(c, upTo(10), 2).Repartition(2).Count(ctx))(t), 10)
	c, _ = open(t, alwaysSpill, rdd.TempDir(filepath.Join(t.TempDir(), "absent")))
	failsWith(t, "SPILL_FAILED", second(rdd.Parallelize(c, upTo(10), 2).Repartition(2).Count(ctx)))
}
