package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var (
	runs    = flag.Int("runs", 3, "timed runs of each query; the best counts")
	ours    = flag.String("engine", "flint", "flint, and flags for it")
	theirs  = flag.String("vs", "duckdb;polars;one-core;spark", "peers, separated by semicolons: duckdb, polars, spark, one-core (Flint on one), or flint and flags for it; with none, the answers are only checked")
	data    = flag.String("data", filepath.Join(os.TempDir(), "flint-bench"), "where generated files are kept")
	only    = flag.String("only", "", "the names of some queries, separated by commas")
	shell   = flag.String("shell", "", "a sqlshell binary; by default one is built")
	asPeer  = flag.Bool("serve-duckdb", false, "be DuckDB's process")
	modeled = flag.Bool("model", false, "only report the speed-up that 16 cores would give, by the model of EXPLAIN ANALYZE")
	skipped = flag.Bool("unchecked", false, "leave out the check of the answers")
)

// usualPeers has the rows of the whole table.
var usualPeers = map[string][]string{
	"h": {"duckdb", "one-core", "spark"}, "cached": {"duckdb"}, "ds": {"duckdb"}, "events": {"duckdb"},
	"everyday": {"duckdb", "polars"}, "functions": {"duckdb"},
}

func main() {
	log.SetFlags(0)
	if flag.Parse(); *asPeer {
		if err := serveDuckDB(); err != nil {
			log.Fatal(err)
		}
		return
	}
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"h", "cached", "ds", "events", "everyday", "functions", "delta-h"}
	}
	table := []string{
		"| Suite | Peer | Flint's time | Peer's | Total | Geometric mean | Worst query | Flint's memory | Peer's |",
		"|---|---|---|---|---|---|---|---|---|",
	}
	for _, name := range names {
		rows, err := compareAll(name)
		if table = append(table, rows...); err != nil {
			fmt.Println(strings.Join(table, "\n"))
			log.Fatalf("%s: %v", name, err)
		}
	}
	if *theirs != "" && !*modeled {
		fmt.Println(strings.Join(table, "\n"))
	}
}

// compareAll returns a row of the table for each peer.
func compareAll(name string) (rows []string, _ error) {
	if name, scale, _ := strings.Cut(name, ":"); deltaSuites[name] != nil {
		return compareDelta(name, scale)
	}
	s, err := loadSuite(name)
	if err != nil {
		return nil, err
	}
	if s.findsFunctions {
		if err := s.findCalls(); err != nil {
			return nil, err
		}
	}
	if *only != "" {
		s.queries = slices.DeleteFunc(s.queries, func(q query) bool { return !slices.Contains(strings.Split(*only, ","), q.name) })
	}
	if *modeled {
		_, err := withEngines(s, *ours, "duckdb", s.reportModel)
		return nil, err
	}
	if !*skipped && !s.findsFunctions { // functions of one name often differ
		if _, err := withEngines(s, *ours, "duckdb", s.checkAnswers); err != nil {
			return nil, err
		}
	}
	for peer := range strings.FieldsFuncSeq(*theirs, func(r rune) bool { return r == ';' }) {
		if flag.NArg() == 0 && !slices.Contains(usualPeers[name], peer) {
			continue
		}
		row, err := compare(s, peer)
		if err != nil {
			return rows, fmt.Errorf("beside %s: %w", peer, err)
		}
		log.Println(row)
		rows = append(rows, row)
	}
	return rows, nil
}

// timing is the best times of a query, in seconds.
type timing struct {
	name string
	best [2]float64
}

func (t timing) ratio() float64 { return t.best[0] / t.best[1] }

func compare(s *suite, peer string) (string, error) {
	queries := s.queries
	if peer == "polars" {
		_, err := withEngines(s, *ours, peer, func(pair [2]*engine) error {
			queries = s.saidBy(pair)
			return nil
		})
		if err != nil {
			return "", err
		}
	}
	var timings []timing
	peaks, err := withEngines(s, *ours, peer, func(pair [2]*engine) error {
		for _, q := range queries {
			best, err := race(pair, q)
			if err != nil {
				return fmt.Errorf("%s: %w", q.name, err)
			}
			t := timing{q.name, best}
			log.Printf("%-20s %8.1f ms %8.1f ms %6.2f", q.name, 1000*best[0], 1000*best[1], t.ratio())
			timings = append(timings, t)
		}
		return nil
	})
	if err != nil || len(timings) == 0 {
		return "", cmp.Or(err, errors.New("there is no query to time"))
	}
	if len(queries) < len(s.queries) {
		peer += fmt.Sprintf(", on %d queries", len(queries))
	}
	return summarize(s.title, peer, timings, peaks), nil
}

// summarize logs the slowest queries, and returns a row of the table.
func summarize(title, peer string, timings []timing, peaks [2]int64) string {
	var total [2]float64
	var logs float64
	for _, t := range timings {
		total[0] += t.best[0]
		total[1] += t.best[1]
		logs += math.Log(t.ratio())
	}
	slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(b.ratio(), a.ratio()) })
	var slowest []string
	for _, t := range timings[:min(len(timings), 15)] {
		slowest = append(slowest, fmt.Sprintf("%s %.2f", t.name, t.ratio()))
	}
	log.Printf("the slowest of %d: %s", len(timings), strings.Join(slowest, ", "))
	return fmt.Sprintf("| %s | %s | %.2f s | %.2f s | %.2f | %.2f | %.2f (%s) | %d MiB | %d MiB |", title, peer, total[0], total[1],
		total[0]/total[1], math.Exp(logs/float64(len(timings))), timings[0].ratio(), timings[0].name, peaks[0], peaks[1])
}

// sparkRuns lets Java compile a query once, and then run it warm.
const sparkRuns = 2

// race returns the best time of each engine, in seconds.
func race(pair [2]*engine, q query) (best [2]float64, _ error) {
	best = [2]float64{math.Inf(1), math.Inf(1)}
	for run := range *runs {
		for i, e := range pair {
			if e.spark != nil && run >= sparkRuns {
				continue
			}
			start := time.Now()
			if _, err := e.exchange(q.textFor(e)); err != nil {
				return best, err
			}
			best[i] = min(best[i], time.Since(start).Seconds())
		}
	}
	return best, nil
}

// withEngines starts two engines over a suite's tables, and returns the most memory that each had resident.
func withEngines(s *suite, first, second string, use func([2]*engine) error) (peaks [2]int64, err error) {
	var pair [2]*engine
	for i, command := range []string{first, second} {
		if pair[i], err = start(command, s); err != nil {
			return peaks, err
		}
		defer func() {
			var failure error
			peaks[i], failure = pair[i].stop()
			err = errors.Join(err, failure)
		}()
	}
	return peaks, use(pair)
}
