package main

import (
	"fmt"
	"log"
	"strings"
)

// argumentLists are tried in order, over the columns of functions.sql. A function is timed with the first that both
// engines take. DuckDB converts few types by itself, so that is one for which the function is meant. After
// a bar comes DuckDB's spelling, where that differs.
var argumentLists = []string{
	"x", "y", "s", "t", "d", "b", "a", "m", "i", "small",
	"x, y", "s, w", "i, small", "s, small", "a, small", "a, a", "d, small", "d, d", "'month', t", "m, 'a'", "a, '-'",
	"s, 'e', 'xy'", "s, small, small", "s, small, 'xy'", "s, ' ', small", "s, '([0-9]+)', 1", "1990 + small, small, small",
	"b, i, small", "y, x, y + 1, small", "1990 + small, small, small, small, small, x",
	"bytes", "hex", "j", "nested", "entries", "m, map('c', l)|m, MAP {'c': l}",
	"w IN s", "a, small|small, a", "w, i|[w], [i]", "s, 'UTF-8'|s",
	"bytes, 'UTF-8'|bytes", "DAY, d, t|'day', d, t", "a, v -> v > 25|a, lambda v: v > 25",
	"a, 0, (sum, v) -> sum + v|a, lambda sum, v: sum + v, 0", "j, 'ARRAY<INT>'|j, '[\"INT\"]'", "",
}

// someRows is what a call is tried on. They have every value of the columns that have few.
const someRows = "(SELECT * FROM arguments LIMIT 2000)"

// findCalls sets the queries to a call of each function that has the same name in Flint and in DuckDB.
func (s *suite) findCalls() error {
	var pair [2]*engine
	for i, command := range []string{*ours, "duckdb"} {
		var err error
		if pair[i], err = start(command, s); err != nil {
			return err
		}
		defer pair[i].stop() //nolint:errcheck // a shell that has refused a statement exits with 1
	}
	ours, err := pair[0].ask("SHOW FUNCTIONS")
	if err != nil {
		return err
	}
	theirs, err := pair[1].ask("SELECT DISTINCT function_name, function_type = 'aggregate' FROM duckdb_functions() " +
		"WHERE function_type IN ('scalar', 'macro', 'aggregate') AND regexp_matches(function_name, '^[a-z]')")
	if err != nil {
		return err
	}
	isAggregate := map[string]bool{}
	for _, row := range theirs.Rows {
		isAggregate[*row[0]] = isAggregate[*row[0]] || *row[1] == "true"
	}
	var uncalled []string
	for _, row := range ours.Rows {
		name := *row[0]
		aggregates, isShared := isAggregate[name]
		if !isShared {
			continue
		}
		if q, ok := findCall(pair, name, aggregates); ok {
			s.queries = append(s.queries, q)
		} else {
			uncalled = append(uncalled, name)
		}
	}
	log.Println("no arguments suit both engines for", strings.Join(uncalled, ", "))
	return nil
}

func findCall(pair [2]*engine, name string, aggregates bool) (query, bool) {
	for _, arguments := range argumentLists {
		ours, theirs, differs := strings.Cut(arguments, "|")
		if !differs {
			theirs = ours
		}
		ours, theirs = name+"("+ours+")", name+"("+theirs+")"
		form := "SELECT max(%s) FROM %s"
		if aggregates {
			form = "SELECT count(v) FROM (SELECT %s AS v FROM %s GROUP BY g)"
		} else {
			ours, theirs = measured(pair[0], ours, theirs)
		}
		if takes(pair[0], fmt.Sprintf(form, ours, someRows)) && takes(pair[1], fmt.Sprintf(form, theirs, someRows)) {
			ours, theirs = fmt.Sprintf(form, ours, "arguments"), fmt.Sprintf(form, theirs, "arguments")
			return query{name: name, text: ours, inDuckDB: theirs}, true
		}
	}
	return query{}, false
}

// measured returns the calls or, for a collection, its size: the greatest of those would take longer to find than the
// function does, and DuckDB counts them without computing them.
func measured(flint *engine, ours, theirs string) (string, string) {
	a, err := flint.ask("SELECT typeof(" + ours + ") FROM arguments LIMIT 1")
	switch {
	case err == nil && strings.HasPrefix(*a.Rows[0][0], "array<"):
		return "size(" + ours + ")", "len(" + theirs + ")"
	case err == nil && strings.HasPrefix(*a.Rows[0][0], "map<"):
		return "size(" + ours + ")", "cardinality(" + theirs + ")"
	}
	return ours, theirs
}

func takes(e *engine, text string) bool {
	_, err := e.exchange(text)
	return err == nil
}
