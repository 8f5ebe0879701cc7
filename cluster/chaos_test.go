//go:build unix

package cluster

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/flint/flint/rdd"
)

var chaosRuns = flag.Uint64("chaos-runs", 2, "how many seeds TestChaos runs")

const rows = 200_000

// dealt is every number once, however its first shuffle comes out: that is different at each attempt.
var dealt = rdd.Declare("dealt", func(c *rdd.Context, _ struct{}) *rdd.RDD[int] {
	thousands := rdd.FlatMap(rdd.Parallelize(c, rand.New(rand.NewPCG(1, 1)).Perm(rows/1000), 6), func(first int) ([]int, error) {
		numbers := rand.Perm(1000)
		for i := range numbers {
			numbers[i] += 1000 * first
		}
		return numbers, nil
	})
	return rdd.Distinct(thousands.Repartition(7))
})

// TestChaos kills, freezes and adds executors while jobs run. The seed decides what happens, and after how long.
func TestChaos(t *testing.T) {
	for seed := range *chaosRuns {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			var seen []*os.Process
			t.Cleanup(func() {
				for _, process := range seen {
					equal(t, process.Signal(syscall.Signal(0)), os.ErrProcessDone)
				}
			})
			s := open(t, "local-cluster[3,1]", "spark.network.timeout=1500ms", "spark.stage.maxConsecutiveAttempts=20", "spark.locality.wait=200ms",
				"spark.speculation="+fmt.Sprint(seed%2 == 0), "flint.spill.threshold="+[]string{"0", "1g", "1g"}[seed%3])
			var faults sync.WaitGroup
			defer faults.Wait()
			calm := make(chan struct{})
			faults.Go(func() {
				defer close(calm)
				seen = s.disturb(rand.New(rand.NewPCG(seed, 0)))
			})
			for round, last := 0, false; !last; round++ {
				for job := range 4 {
					s.chaosJob((int(seed)+job)%4, round)
				}
				select {
				case <-calm:
					last = true
				default:
				}
			}
		})
	}
}

func (s *session) disturb(random *rand.Rand) (seen []*os.Process) {
	pause := func() { time.Sleep(time.Duration(random.IntN(150)) * time.Millisecond) }
	for range 6 {
		pause()
		all, pick, fault := s.driver.processes(), random.IntN(60), random.IntN(6)
		// One executor is always left alone, as a job fails if it has none for long.
		if seen = append(seen, all...); s.driver.Slots() < 3 || len(all) < 3 || fault == 0 {
			s.driver.children.keepers.Go(func() { s.driver.children.keep(func(error) {}) })
			continue
		}
		victim := all[1+pick%(len(all)-1)]
		if fault > 2 {
			_ = victim.Kill()
		} else if _ = victim.Signal(syscall.SIGSTOP); fault == 1 {
			pause()
			_ = victim.Signal(syscall.SIGCONT)
		}
	}
	return append(seen, s.driver.processes()...)
}

func (s *session) chaosJob(job, round int) {
	all, total := fmt.Sprintf("range(0, %d, 1, 6)", rows), rows*(rows-1)/2
	want := fmt.Sprint(rows, rows, total)
	switch job {
	case 0:
		equal(s.T, s.one(`SELECT /*+ MERGE(b), BROADCAST(c) */ count(*), count(DISTINCT a.id), sum(b.id) FROM `+all+` a
			JOIN `+all+` b ON a.id = b.id * 7919 % `+fmt.Sprint(rows)+` JOIN range(0, 1000, 1, 3) c ON c.id = a.id % 1000`), want)
	case 1:
		equal(s.T, s.one(`SELECT count(*), count(DISTINCT id), sum(id) FROM
			(SELECT /*+ REPARTITION(5) */ id FROM (SELECT id FROM `+all+` DISTRIBUTE BY CAST(rand() * 9 AS INT)))`), want)
	case 2:
		table := fmt.Sprint("t", round)
		written := must(s.Exec(s.Context(), "CREATE TABLE "+table+" AS SELECT /*+ REPARTITION(4) */ id FROM "+all))(s.T)
		equal(s.T, written.Rows, rows)
		equal(s.T, s.one("SELECT count(*), count(DISTINCT id), sum(id) FROM "+table), want)
	default:
		equal(s.T, must(dealt(s.RDDs(), struct{}{}).Count(s.Context()))(s.T), rows)
	}
}

func TestExecutorsEndWithAKilledDriver(t *testing.T) {
	dir := t.TempDir()
	driver := exec.CommandContext(t.Context(), must(os.Executable())(t))
	driver.Env = append(os.Environ(), driverVariable+"="+dir)
	output, shared := must(driver.StdoutPipe())(t), must(driver.StderrPipe())(t)
	equal(t, driver.Start(), nil)
	must(bufio.NewReader(output).ReadString('\n'))(t)
	equal(t, len(must(os.ReadDir(dir))(t)) > 0, true)
	equal(t, driver.Process.Kill(), nil)
	// The executors have the driver's standard error, which ends when the last of them has.
	equal(t, string(must(io.ReadAll(shared))(t)), "")
	equal(t, len(must(os.ReadDir(dir))(t)), 0)
	_ = driver.Wait()
}
