package main

import (
	"log"
	"strings"
)

// argumentLists are tried in order, over the columns of functions.sql. A function is timed with the first that both
// engines take. DuckDB converts few types by itself, so that is one for which the function is meant.
var argumentLists = []string{
	"x", "y", "s", "t", "d", "b", "a", "m", "i", "small",
	"x, y", "s, w", "i, small", "s, small", "a, small", "a, a", "d, small", "d, d", "'month', t", "m, 'a'", "a, '-'",
	"s, 'e', 'xy'", "s, small, small", "s, small, 'xy'", "s, ' ', small", "s, '([0-9]+)', 1", "1990 + small, small, small",
	"b, i, small", "y, x, y + 1, small", "1990 + small, small, small, small, small, x",
}

// someRows is what a call is tried on. They have every value of the columns that have few.
const someRows = "(SELECT * FROM arguments LIMIT 2000)"

// findCalls sets the queries to a call of each function that has the same name in Flint and in DuckDB.
func (s *suite) findCalls(pair [2]*engine) error {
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
		if text := findCall(pair, name, aggregates); text != "" {
			s.queries = append(s.queries, query{name: name, text: text})
		} else {
			uncalled = append(uncalled, name)
		}
	}
	log.Println("no arguments suit both engines for", strings.Join(uncalled, ", "))
	return nil
}

func findCall(pair [2]*engine, name string, aggregates bool) string {
	for _, arguments := range argumentLists {
		call := name + "(" + arguments + ")"
		text := "SELECT max(" + call + ") FROM arguments"
		if aggregates {
			text = "SELECT count(v) FROM (SELECT " + call + " AS v FROM arguments GROUP BY g)"
		} else if isNested(pair[0], call) { // whose greatest would take longer to find than the function does
			text = "SELECT count(" + call + ") FROM arguments"
		}
		if sample := strings.Replace(text, " FROM arguments", " FROM "+someRows, 1); takes(pair[1], sample) && takes(pair[0], sample) {
			return text
		}
	}
	return ""
}

func isNested(flint *engine, call string) bool {
	a, err := flint.ask("SELECT typeof(" + call + ") FROM arguments LIMIT 1")
	return err == nil && strings.Contains(*a.Rows[0][0], "<")
}

func takes(e *engine, text string) bool {
	_, err := e.exchange(text)
	return err == nil
}
