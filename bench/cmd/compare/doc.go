// Compare times Flint's shell beside a peer on TPC-H, TPC-DS and an event log, and prints a row of a table for each.
// DuckDB generates the data and checks the answers. Each engine has a process of its own, and they take turns.
//
//	go run ./cmd/compare                                          all three, beside DuckDB
//	go run ./cmd/compare -sf 10 -runs 1 h
//	go run ./cmd/compare -vs 'flint --master local[1]' h ds       beside other flags of Flint's
//	go run ./cmd/compare -vs 'flint --remote sc://127.0.0.1:15002' h      beside Spark
package main
