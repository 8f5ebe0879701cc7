package main

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	_ "github.com/duckdb/duckdb-go/v2"

	"github.com/flint/flint"
	"github.com/flint/flint/bench/internal/resident"
)

var (
	limit    = flag.Int64("limit", 128, "the memory limit, in MiB")
	data     = flag.String("data", filepath.Join(os.TempDir(), "flint-bench"), "where the generated file is kept")
	together = flag.Bool("together", false, "also run 32 queries at once")
	child    = flag.String("child", "", "run the query with this number, or all, and nothing else")
)

// bytesPerRow is what each query holds of a row: two BIGINTs and a STRING.
const bytesPerRow = 32

func rows() int64  { return 10 * (*limit << 20) / bytesPerRow }
func path() string { return filepath.Join(*data, fmt.Sprintf("spill-%d.parquet", rows())) }

// The keys are the numbers below the count of rows, shuffled, so each answer follows from that count.
var queries = []struct {
	name, text string
	answer     func(n int64) int64
}{
	{"Sort", "SELECT k + 0 * (id + length(s)) FROM (SELECT * FROM $T ORDER BY k OFFSET $LAST)", func(n int64) int64 { return n - 1 }},
	{"GROUP BY, unique keys", "SELECT count(*) FROM (SELECT k, s, sum(id) AS n FROM $T GROUP BY k, s) WHERE n >= 0", func(n int64) int64 { return n }},
	{"Join, one hot key", `SELECT count(*) FROM $T a JOIN $T b ON if(a.k % 2 = 0, 0, a.k) = b.k WHERE a.id + b.id >= length(a.s || b.s) - 99`,
		func(n int64) int64 { return n }},
	{"Window, one partition", "SELECT max(r) FROM (SELECT id, s, sum(k) OVER (ORDER BY k) AS r FROM $T) WHERE id + length(s) >= 0",
		func(n int64) int64 { return n * (n - 1) / 2 }},
}

func text(query int) string {
	return strings.NewReplacer("$T", "'"+path()+"'", "$LAST", strconv.FormatInt(rows()-1, 10)).Replace(queries[query].text)
}

func main() {
	log.SetFlags(0)
	run := report
	if flag.Parse(); *child != "" {
		run = runChild
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func runChild() error {
	defer func() { fmt.Print(resident.PeakMiB(os.Getpid())) }()
	s, err := flint.Open(flint.MemoryLimit(*limit << 20))
	if err != nil {
		return err
	}
	ask := func(query int) error {
		got, err := flint.Collect[int64](context.Background(), s.SQL(text(query)))
		if want := queries[query].answer(rows()); err == nil && got[0] != want {
			return fmt.Errorf("%s gave %d, want %d", queries[query].name, got[0], want)
		}
		return err
	}
	if query, err := strconv.Atoi(*child); err == nil {
		return errors.Join(ask(query), s.Close())
	}
	failures := make([]error, 32)
	var running sync.WaitGroup
	for i := range failures {
		running.Go(func() { failures[i] = ask(i % len(queries)) })
	}
	running.Wait()
	return errors.Join(append(failures, s.Close())...)
}

// inFlint returns the time and memory of a child process, as two cells.
func inFlint(which string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	command, start := exec.Command(self, "-child", which, "-limit", fmt.Sprint(*limit), "-data", *data), time.Now()
	command.Stderr = os.Stderr
	peak, err := command.Output()
	return fmt.Sprintf("%.1f s | %s MiB", time.Since(start).Seconds(), peak), err
}

func report() error {
	duck, err := sql.Open("duckdb", "")
	if err != nil {
		return err
	}
	setUp := fmt.Sprintf("SET memory_limit = '%dMiB'; SET temp_directory = '%s'", *limit, filepath.Join(*data, "duckdb-temp"))
	if _, err := os.Stat(path()); err != nil {
		const prime = 2654435761
		setUp = fmt.Sprintf("COPY (SELECT i AS id, i * %d %% %d AS k, 'r' || i AS s FROM range(%[2]d) t(i)) TO '%s'; ", prime, rows(), path()) + setUp
	}
	if err := os.MkdirAll(*data, 0o755); err != nil {
		return err
	} else if _, err := duck.Exec(setUp); err != nil {
		return err
	}
	fmt.Println("| Query | Flint | Resident | DuckDB |\n|---|---|---|---|")
	for i, q := range queries {
		ours, err := inFlint(strconv.Itoa(i))
		if err != nil {
			return err
		}
		start, theirs := time.Now(), "fails"
		if _, err := duck.Exec(text(i)); err == nil {
			theirs = fmt.Sprintf("%.1f s", time.Since(start).Seconds())
		} else {
			log.Printf("DuckDB: %.70s", err)
		}
		fmt.Printf("| %s | %s | %s |\n", q.name, ours, theirs)
	}
	if !*together {
		return duck.Close()
	}
	all, err := inFlint("all")
	fmt.Printf("| 32 of these at once | %s | |\n", all)
	return errors.Join(err, duck.Close())
}
