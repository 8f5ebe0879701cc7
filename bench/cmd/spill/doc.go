// Spill runs four queries over ten times their memory limit, in a plain Go program that sets nothing on the collector.
// It prints each one's time and peak resident memory beside DuckDB's time under the same limit.
package main
