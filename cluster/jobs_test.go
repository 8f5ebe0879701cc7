package cluster

import (
	"cmp"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flint/flint"
	"github.com/flint/flint/rdd"
)

var twice = flint.Func1(func(n int64) (int64, error) { return 2 * n, nil }).Declare("twice")

var largestMultiples = flint.Declare("largestMultiples", func(s *flint.Session, of int64) flint.Dataset[int64] {
	multiples := flint.As[int64](s.Range(0, 100)).Filter(func(n int64) (bool, error) { return n%of == 0, nil })
	groups := flint.GroupByKey(multiples, func(n int64) (int64, error) { return n % 2, nil })
	return flint.MapGroups(groups, func(_ int64, values iter.Seq[int64]) (int64, error) { return slices.Max(slices.Collect(values)), nil })
})

func TestDeclaredDatasetsAndFunctions(t *testing.T) {
	s := open(t, "local-cluster[2,1]")
	largest := largestMultiples(s.Session, 7)
	equal(t, slices.Sorted(slices.Values(must(largest.Collect(t.Context()))(t))), []int64{91, 98})
	equal(t, s.Register("double_it", twice), nil)
	equal(t, s.one("SELECT sum(double_it(id)) FROM range(10)"), "90")

	same := func(n int64) (int64, error) { return n, nil }
	failsWith(t, second(flint.Map(largest, same).Collect(t.Context())), "TASK_NOT_SERIALIZABLE", "flint.Declare")
	equal(t, s.Register("same", flint.Func1(same)), nil)
	failsWith(t, second(s.Exec(t.Context(), "SELECT same(id) FROM range(10)")), "TASK_NOT_SERIALIZABLE", "Declare")
	failsWith(t, second(largest.RDD().Count(t.Context())), "TASK_NOT_SERIALIZABLE", "only the driver")
}

type count = rdd.Pair[string, int]

type wordCount struct {
	counts *rdd.RDD[count]
	lines  *rdd.Accumulator[int]
}

func sum(a, b int) (int, error) { return a + b, nil }

// countWords fails at the first attempt of each task, after it has counted the lines.
var countWords = rdd.Declare("countWords", func(c *rdd.Context, path string) wordCount {
	lines, skipped := rdd.NewAccumulator(c, func(a, b int) int { return a + b }), rdd.NewBroadcast(c, "or")
	ones := rdd.MapPartitions(rdd.TextFile(c, path, 3), func(task *rdd.Task, in iter.Seq[string]) iter.Seq2[count, error] {
		return func(yield func(count, error) bool) {
			skip, err := skipped.Value()
			for line := range in {
				lines.Add(task, 1)
				for word := range strings.FieldsSeq(line) {
					if word != skip && !yield(count{Key: word, Value: 1}, err) {
						return
					}
				}
			}
			if task.Attempt() == 0 {
				yield(count{}, errors.New("not yet"))
			}
		}
	})
	return wordCount{rdd.SortByKey(rdd.ReduceByKey(ones, sum), cmp.Compare[string], 2), lines}
})

func TestDeclaredRDDs(t *testing.T) {
	s, ctx, dir := open(t, "local-cluster[2,1]"), t.Context(), t.TempDir()
	path := filepath.Join(dir, "words")
	equal(t, os.WriteFile(path, []byte("to be\nor\nnot to\nbe\n"), 0o600), nil)
	job, want := countWords(s.RDDs(), path), []count{{Key: "be", Value: 2}, {Key: "not", Value: 1}, {Key: "to", Value: 2}}
	equal(t, must(job.counts.Checkpoint(dir).Collect(ctx))(t), want)
	equal(t, os.Remove(path), nil)
	equal(t, must(job.counts.Take(ctx, 2))(t), want[:2])
	equal(t, must(job.counts.Count(ctx))(t), 3)
	equal(t, must(flint.FromRDD(s.Session, job.counts).Collect(ctx))(t), want)
	equal(t, job.counts.SaveAsTextFile(ctx, path), nil)
	equal(t, s.one("SELECT count(*) FROM csv.`"+path+"`"), "3")
	equal(t, job.lines.Value(), 4)

	failsWith(t, second(job.counts.Coalesce(1).Count(ctx)), "TASK_NOT_SERIALIZABLE", "rdd.Declare")
	failsWith(t, second(unsteady(s.RDDs(), os.Getpid()).Count(ctx)), "TASK_NOT_SERIALIZABLE", "built something else")
}

var unsteady = rdd.Declare("unsteady", func(c *rdd.Context, driver int) *rdd.RDD[int] {
	if os.Getpid() == driver {
		return rdd.Parallelize(c, []int{1}, 1).Coalesce(1)
	}
	return rdd.Parallelize(c, []int{1}, 1)
})

var parallelized = rdd.Declare("parallelized", func(c *rdd.Context, data []byte) *rdd.RDD[byte] {
	return rdd.Parallelize(c, data, 4)
})

// Some of these sizes are encoded as whole chunks, and the last is too large for a message.
func TestAnArgumentOfAnySizeReachesExecutors(t *testing.T) {
	s := open(t, "local-cluster[2,1]")
	for _, size := range []int{0, chunkBytes - 4, chunkBytes - 3, chunkBytes - 2, 2*chunkBytes - 3, maxMessage + 1} {
		equal(t, must(parallelized(s.RDDs(), make([]byte, size)).Count(t.Context()))(t), int64(size))
	}
}

// run tells which process computed a partition, and when.
type run struct {
	partition, process int
	at                 int64
}

// runs has a record for each of 8 partitions. The first attempt at the one that is given sleeps for as long as it may.
var runs = rdd.Declare("runs", func(c *rdd.Context, slow int) [2]*rdd.RDD[run] {
	each := rdd.MapPartitions(rdd.Parallelize(c, []int{}, 8), func(task *rdd.Task, _ iter.Seq[int]) iter.Seq2[run, error] {
		if task.Partition() == slow && task.Attempt() == 0 {
			<-task.Context().Done()
		}
		return func(yield func(run, error) bool) {
			yield(run{task.Partition(), os.Getpid(), time.Now().UnixNano()}, nil)
		}
	})
	return [2]*rdd.RDD[run]{each, each.Repartition(1)}
})

func TestTasksGoWhereTheirPartitionIsCached(t *testing.T) {
	s := open(t, "local-cluster[2,1]", "spark.locality.wait=1min")
	cached := runs(s.RDDs(), -1)[0].Cache()
	first := must(cached.Collect(t.Context()))(t)
	for range 3 {
		equal(t, must(cached.Collect(t.Context()))(t), first)
	}
}

func TestALostExecutorCostsOnlyItsOutputs(t *testing.T) {
	s := open(t, "local-cluster[2,1]")
	shuffled := runs(s.RDDs(), -1)[1]
	before, victim := must(shuffled.Collect(t.Context()))(t), s.driver.processes()[0]
	equal(t, victim.Kill(), nil)
	for i, after := range must(shuffled.Collect(t.Context()))(t) {
		equal(t, after.partition, i)
		equal(t, after != before[i], before[i].process == victim.Pid)
	}
}

func TestASlowTaskGetsASecondAttempt(t *testing.T) {
	s := open(t, "local-cluster[2,1]", "spark.speculation=true")
	equal(t, must(runs(s.RDDs(), 3)[1].Count(t.Context()))(t), 8)
}
