// Package sort has the operators that order rows: the sort, which spills sorted runs and merges them; the top-n; and the
// limit on the rows of each group that goes before a ranking window. Start at sort.go.
// It is part of the engine's inside, and may change.
package sort
