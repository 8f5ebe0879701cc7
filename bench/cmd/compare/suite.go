package main

import (
	"cmp"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type suite struct {
	title, folder string
	scale         float64
	queries       []query
	// isCached has each engine load the tables into its own storage first.
	isCached bool
	// deltaFolder, if set, has the same files as Delta tables, which Flint reads instead.
	deltaFolder string
	// findsFunctions is set if the queries are to be found, as calls of the functions that both engines have.
	findsFunctions bool
}

var (
	//go:embed events.sql
	events string
	//go:embed everyday.sql
	everyday string
	//go:embed functions.sql
	functions string
)

var titles = map[string]string{
	"h": "TPC-H", "cached": "TPC-H, cached", "ds": "TPC-DS", "events": "Events", "everyday": "Everyday", "functions": "Functions",
}

// loadSuite generates the files of a suite, unless they are there. Its name may end in a colon and a scale.
func loadSuite(name string) (_ *suite, err error) {
	name, factor, _ := strings.Cut(name, ":")
	scale, notNumber := strconv.ParseFloat(cmp.Or(factor, "1"), 64)
	if titles[name] == "" || notNumber != nil {
		return nil, fmt.Errorf("the suites are %v and %v, each with a scale if that is not 1: h:10",
			slices.Sorted(maps.Keys(titles)), slices.Sorted(maps.Keys(deltaSuites)))
	}
	s := &suite{scale: scale, title: fmt.Sprintf("%s, scale %g", titles[name], scale), findsFunctions: name == "functions"}
	if name == "cached" {
		s.isCached = true
		name = "h"
	}
	s.folder, err = filepath.Abs(filepath.Join(*data, fmt.Sprintf("%s-%g", name, scale)))
	if err != nil {
		return nil, err
	}
	var generator string
	switch name {
	case "events":
		generator = s.takeScript(events, 5e6)
	case "everyday":
		generator = s.takeScript(everyday, 1e6)
	case "functions":
		generator = s.takeScript(functions, 1e6)
		s.isCached = true
	default:
		call := map[string]string{"h": "dbgen", "ds": "dsdgen"}[name]
		generator = fmt.Sprintf("CALL %s(sf = %g); EXPORT DATABASE '%s.new' (FORMAT parquet, COMPRESSION snappy)", call, scale, s.folder)
		if err := withScratch(func(db *sql.DB) error { return s.readQueries(db, name) }); err != nil {
			return nil, err
		}
	}
	if _, err := os.Stat(s.folder); err == nil {
		return s, nil
	}
	return s, s.generate(generator, name == "everyday")
}

// takeScript sets the queries, and returns the statements that make the files.
func (s *suite) takeScript(script string, rows float64) string {
	script = strings.ReplaceAll(script, "$ROWS", strconv.Itoa(int(rows*s.scale)))
	generator, _ := parseScript(strings.ReplaceAll(script, "$DIR", s.folder+".new"))
	_, s.queries = parseScript(strings.ReplaceAll(script, "$DIR", s.folder))
	return generator
}

func (s *suite) generate(statements string, hasOtherWriters bool) error {
	log.Println("generating", s.folder)
	folder := s.folder + ".new"
	for _, inner := range []string{"pyarrow", "polars", "written"} {
		if err := os.MkdirAll(filepath.Join(folder, inner), 0o755); err != nil {
			return err
		}
	}
	err := withScratch(func(db *sql.DB) error {
		_, err := db.Exec(statements)
		return err
	})
	if err == nil && hasOtherWriters {
		err = rewriteInPython(folder)
	}
	if err != nil {
		return err
	}
	return os.Rename(folder, s.folder)
}

func withScratch(use func(*sql.DB) error) error {
	path := filepath.Join(*data, "scratch.db")
	if err := cmp.Or(os.MkdirAll(*data, 0o755), os.RemoveAll(path)); err != nil {
		return err
	}
	db, err := openDuckDB(path)
	if err != nil {
		return err
	}
	return cmp.Or(use(db), db.Close(), os.Remove(path))
}

func (s *suite) readQueries(db *sql.DB, name string) error {
	a, err := askDuckDB(db, "SELECT query_nr, query FROM tpc"+name+"_queries()")
	for _, row := range a.Rows {
		s.queries = append(s.queries, query{name: "q" + *row[0], text: strings.TrimRight(*row[1], "; \n")})
	}
	return err
}

var finalLimit = regexp.MustCompile(`(?i)\sLIMIT\s+\d+$`)

// checkAnswers compares rows in any order. Where they differ under a final LIMIT, which may cut through ties, it
// compares them without it.
func (s *suite) checkAnswers(pair [2]*engine) error {
	if len(s.queries) == 0 {
		return errors.New("there is no query to check")
	}
	for _, q := range s.queries {
		same, err := agree(pair, q)
		if err == nil && !same && finalLimit.MatchString(q.text) {
			q.text = finalLimit.ReplaceAllString(q.text, "")
			q.inDuckDB = finalLimit.ReplaceAllString(q.inDuckDB, "")
			same, err = agree(pair, q)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", q.name, err)
		} else if !same {
			return fmt.Errorf("%s: the answer is not DuckDB's", q.name)
		}
	}
	log.Printf("%s: all %d answers of %s are DuckDB's", s.title, len(s.queries), *ours)
	return nil
}

// saidBy returns the queries that the second engine can run, with the answers that the first gives.
func (s *suite) saidBy(pair [2]*engine) []query {
	return slices.DeleteFunc(slices.Clone(s.queries), func(q query) bool {
		same, err := agree(pair, q)
		return err != nil || !same
	})
}

func agree(pair [2]*engine, q query) (bool, error) {
	// DuckDB computes quotients as doubles, so they may also round the other way.
	slack := 1e-5
	if strings.Contains(strings.ToLower(q.text), "round(") {
		slack = 0.011
	}
	compareCells := func(a, b *string) int {
		if a == nil || b == nil {
			return cmp.Compare(fmt.Sprint(a != nil), fmt.Sprint(b != nil))
		}
		x, notX := strconv.ParseFloat(*a, 64)
		y, notY := strconv.ParseFloat(*b, 64)
		if notX != nil || notY != nil {
			return cmp.Compare(*a, *b)
		} else if strings.Contains(*a+*b, ".") && math.Abs(x-y) <= slack+1e-6*math.Abs(x) {
			return 0
		}
		return cmp.Compare(x, y)
	}
	compareRows := func(a, b []*string) int { return slices.CompareFunc(a, b, compareCells) }
	var rows [2][][]*string
	for i, e := range pair {
		a, err := e.ask(q.textFor(e))
		if err == nil && q.check != "" {
			a, err = e.ask(q.check)
		}
		if err != nil {
			return false, err
		}
		rows[i] = slices.SortedFunc(slices.Values(a.Rows), compareRows)
	}
	return slices.CompareFunc(rows[0], rows[1], compareRows) == 0, nil
}
