// Package limits tests that queries over rows of any shape stay within the memory limit. It has only tests.
//
// Each seed draws a table, a query, a limit and a number of cores. The query runs in two processes of its own, with the
// limit and without. To run more seeds: go test ./e2e/limits -seeds 1000 -timeout 0
package limits
