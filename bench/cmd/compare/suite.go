package main

import (
	"cmp"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type query struct{ name, text string }

type suite struct {
	title, folder string
	scale         float64
	queries       []query
}

//go:embed events.sql
var events string

// loadSuite generates the files of a suite, unless they are there. Its name may end in a colon and a scale.
func loadSuite(name string) (*suite, error) {
	name, factor, _ := strings.Cut(name, ":")
	scale, notNumber := strconv.ParseFloat(cmp.Or(factor, "1"), 64)
	title, known := map[string]string{"h": "TPC-H", "ds": "TPC-DS", "events": "Events"}[name]
	if !known || notNumber != nil {
		return nil, fmt.Errorf("the suites are h, ds and events, each with a scale if that is not 1: h:10")
	}
	s := &suite{scale: scale, title: fmt.Sprintf("%s, scale %g", title, scale), folder: filepath.Join(*data, fmt.Sprintf("%s-%g", name, scale))}
	var script string
	if name == "events" {
		parts := strings.Split(events, "\n-- query: ")
		script = strings.NewReplacer("$ROWS", strconv.Itoa(int(5e6*scale)), "$DIR", s.folder+".new").Replace(parts[0])
		for _, part := range parts[1:] {
			name, text, _ := strings.Cut(part, "\n")
			s.queries = append(s.queries, query{name, strings.TrimRight(text, "; \n")})
		}
	} else {
		generator := map[string]string{"h": "dbgen", "ds": "dsdgen"}[name]
		script = fmt.Sprintf("CALL %s(sf = %g); EXPORT DATABASE '%s.new' (FORMAT parquet, COMPRESSION snappy)", generator, scale, s.folder)
		if err := withScratch(func(db *sql.DB) error { return s.readQueries(db, name) }); err != nil {
			return nil, err
		}
	}
	if _, err := os.Stat(s.folder); err == nil {
		return s, nil
	}
	log.Println("generating", s.folder)
	return s, withScratch(func(db *sql.DB) error {
		if err := os.MkdirAll(s.folder+".new", 0o755); err != nil {
			return err
		} else if _, err := db.Exec(script); err != nil {
			return err
		}
		return os.Rename(s.folder+".new", s.folder)
	})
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
		s.queries = append(s.queries, query{"q" + *row[0], strings.TrimRight(*row[1], "; \n")})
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
		same, err := agree(pair, q.text)
		if err == nil && !same && finalLimit.MatchString(q.text) {
			same, err = agree(pair, finalLimit.ReplaceAllString(q.text, ""))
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

func agree(pair [2]*engine, text string) (bool, error) {
	// DuckDB computes quotients as doubles, so they may also round the other way.
	slack := 1e-5
	if strings.Contains(strings.ToLower(text), "round(") {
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
		a, err := e.ask(text)
		if err != nil {
			return false, err
		}
		rows[i] = slices.SortedFunc(slices.Values(a.Rows), compareRows)
	}
	return slices.CompareFunc(rows[0], rows[1], compareRows) == 0, nil
}
