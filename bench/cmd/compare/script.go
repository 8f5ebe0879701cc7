package main

import (
	"cmp"
	"strings"
)

// query is a statement that both engines run.
type query struct {
	name, text string
	// inDuckDB, if set, takes the place of the text there. check, if set, reads what the statement has written.
	inDuckDB, check string
}

func (q query) textFor(e *engine) string {
	if e.isFlint {
		return q.text
	}
	return cmp.Or(q.inDuckDB, q.text)
}

// parseScript returns the statements that make a suite's files, and the queries that follow those.
func parseScript(script string) (generator string, queries []query) {
	trim := func(text string) string { return strings.TrimRight(text, "; \n") }
	parts := strings.Split(script, "\n-- query: ")
	for _, part := range parts[1:] {
		name, rest, _ := strings.Cut(part, "\n")
		rest, check, _ := strings.Cut(rest, "\n-- check:\n")
		text, inDuckDB, _ := strings.Cut(rest, "\n-- duckdb:\n")
		queries = append(queries, query{name, trim(text), trim(inDuckDB), trim(check)})
	}
	return parts[0], queries
}
