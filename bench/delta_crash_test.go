package bench

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	random "math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/flint/flint"
	"github.com/flint/flint/storage/s3"
	"github.com/flint/flint/types"
)

var (
	deltaKills  = flag.Int("delta-kills", 24, "how many times TestDeltaWritersAreKilled kills a process")
	deltaFolder = flag.String("delta-folder", "", "where TestDeltaWritersAreKilled makes its table: a local folder, "+
		"or s3://BUCKET on the server at 127.0.0.1 that AWS_ENDPOINT_URL names")
)

// Each writer does numbered jobs, and each job adds rowsPerJob rows. An odd job appends them. An even job is a MERGE,
// which also counts a hit on the one row that all writers share, and on the first row of the job before. So every
// MERGE conflicts with every other, and a job that is lost or repeated shows in the rows.
const (
	writers    = 4
	rowsPerJob = 3
	sharedRow  = "-1, 0, 0"
)

func isMerge(job int) bool { return job%2 == 0 }

// reruns tells whether a writer marks its jobs as transactions, and so may run one again that was not acknowledged.
func reruns(writer int) bool { return writer%2 == 0 }

func statementOf(table string, writer, job int) string {
	rows := fmt.Sprintf("SELECT %d AS writer, %d AS job, CAST(id AS INT) AS n, 0 AS hits FROM range(%d)",
		writer, job, rowsPerJob)
	if !isMerge(job) {
		return "INSERT INTO " + table + " " + rows
	}
	return fmt.Sprintf(`MERGE INTO %s t USING (%s UNION ALL VALUES (%s, 0), (%d, %d, 0, 0)) s
		ON t.writer = s.writer AND t.job = s.job AND t.n = s.n
		WHEN MATCHED THEN UPDATE SET hits = t.hits + 1
		WHEN NOT MATCHED AND s.job = %d THEN INSERT *`, table, rows, sharedRow, writer, job-1, job)
}

// writeUntilKilled is a writer's process. It prints a line when it is ready, and one to acknowledge each job.
func writeUntilKilled(t *testing.T, path string, writer, job int) {
	s, err := flint.Open(flint.Store(s3.New()))
	if err != nil {
		t.Fatal(err)
	}
	run := func(statement string) {
		for {
			_, err := s.Exec(t.Context(), statement)
			if err == nil {
				return
			}
			failure, ok := errors.AsType[*types.Error](err)
			if !ok || !strings.HasPrefix(string(failure.Class), "DELTA_CONCURRENT_") {
				t.Fatalf("job %d: %v", job, err)
			}
			time.Sleep(random.N(20 * time.Millisecond))
		}
	}
	fmt.Println("ok")
	for ; ; job++ {
		if reruns(writer) {
			run(fmt.Sprint("SET spark.databricks.delta.write.txnAppId = writer", writer))
			run(fmt.Sprint("SET spark.databricks.delta.write.txnVersion = ", job))
		}
		run(statementOf("delta.`"+path+"`", writer, job))
		fmt.Println("ok")
	}
}

// supervisor starts and kills the processes of one writer.
type supervisor struct {
	writer int
	// next is the job to start with. Each one before it was acknowledged, or is in doubt.
	next    int
	inDoubt map[int]bool
	// pace is how long the last job took.
	pace time.Duration
}

// runAndKill lets a process finish up to two jobs, and kills it somewhere in those that follow.
func (s *supervisor) runAndKill(t *testing.T, path string) error {
	process := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=5m")
	process.Env = append(os.Environ(), fmt.Sprintf("FLINT_TEST_WRITER=%d %d %q", s.writer, s.next, path))
	process.Stderr = os.Stderr
	out, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	var complaints []string
	var lastLine time.Time
	spared := random.IntN(3)
	for lines := bufio.NewScanner(out); lines.Scan(); spared-- {
		if lines.Text() != "ok" {
			complaints = append(complaints, lines.Text())
			continue
		}
		if !lastLine.IsZero() {
			s.next++
			s.pace = time.Since(lastLine)
		}
		lastLine = time.Now()
		if spared == 0 {
			time.AfterFunc(random.N(s.pace*3/2), func() { _ = process.Process.Kill() })
		}
	}
	if err := process.Wait(); len(complaints) > 0 || process.ProcessState.Exited() {
		return fmt.Errorf("writer %d: %w\n%s", s.writer, err, strings.Join(complaints, "\n"))
	}
	// Even a writer that would run the job again may have had its last life.
	s.inDoubt[s.next] = true
	if !reruns(s.writer) {
		s.next++
	}
	return nil
}

func (s *supervisor) isAcknowledged(job int) bool {
	return job < s.next && (reruns(s.writer) || !s.inDoubt[job])
}

func TestDeltaWritersAreKilled(t *testing.T) {
	var path string
	var writer, job int
	if _, err := fmt.Sscanf(os.Getenv("FLINT_TEST_WRITER"), "%d %d %q", &writer, &job, &path); err == nil {
		writeUntilKilled(t, path, writer, job)
	}
	if strings.Contains(*deltaFolder, "://") {
		isLocal := strings.HasPrefix(os.Getenv("AWS_ENDPOINT_URL"), "http://127.0.0.1:")
		if !isLocal || os.Getenv("AWS_ACCESS_KEY_ID") == "" {
			t.Fatal("set AWS_ENDPOINT_URL to a server on 127.0.0.1, and its keys")
		}
		t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
		t.Setenv("AWS_ALLOW_HTTP", "true") // for deltalake
	}
	l := openLake(t, startPython(t), flint.Store(s3.New()))
	l.moveTo(cmp.Or(*deltaFolder, l.dir) + "/" + rand.Text())
	l.run("CREATE TABLE $T (writer INT, job INT, n INT, hits INT) USING delta",
		"INSERT INTO $T VALUES ("+sharedRow+", 0)")

	supervisors := make([]*supervisor, writers)
	failures := make([]error, writers)
	var running sync.WaitGroup
	for w := range supervisors {
		supervisors[w] = &supervisor{writer: w, next: 1, inDoubt: map[int]bool{}, pace: 50 * time.Millisecond}
		running.Go(func() {
			for kill := w; kill < *deltaKills && failures[w] == nil; kill += writers {
				failures[w] = supervisors[w].runAndKill(t, l.path)
			}
		})
	}
	running.Wait()
	l.check(errors.Join(failures...))
	checkJobs(l, supervisors)
}

// checkJobs checks that the table has each acknowledged job once, and each job in doubt once or not at all.
func checkJobs(l *lake, supervisors []*supervisor) {
	version := l.version()
	isFound := map[string]bool{}
	for _, line := range l.flintReads(version, "SELECT DISTINCT writer, job FROM $T").Lines() {
		isFound[line] = true
	}
	var want []string
	var acknowledged, merges, unacknowledged int
	for _, s := range supervisors {
		key := func(job int) string { return fmt.Sprintf("%d | %d", s.writer, job) }
		isDone := func(job int) bool { return s.isAcknowledged(job) || s.inDoubt[job] && isFound[key(job)] }
		for job := 1; job <= s.next; job++ {
			if !isDone(job) {
				continue
			}
			if s.isAcknowledged(job) {
				acknowledged++
			} else {
				unacknowledged++
			}
			if isMerge(job) {
				merges++
			}
			for n := range rowsPerJob {
				hits := 0
				if n == 0 && isMerge(job+1) && isDone(job+1) {
					hits = 1
				}
				want = append(want, fmt.Sprintf("%s | %d | %d", key(job), n, hits))
			}
		}
	}
	want = append(want, fmt.Sprintf("-1 | 0 | 0 | %d", merges))
	l.bothRead(version, "SELECT * FROM $T", want...)
	l.Logf("%d kills, %d versions: %d jobs were acknowledged, and %d more committed; %d of all are merges",
		*deltaKills, version, acknowledged, unacknowledged, merges)
	if merges == 0 {
		l.Error("no MERGE was committed")
	}
}
