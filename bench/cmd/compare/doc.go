// Compare times Flint's shell beside its peers on TPC-H, TPC-DS, an event log, everyday wrangling, single functions
// and Delta tables, and prints the table of docs/performance.md. DuckDB generates the data and checks the answers. Each
// engine has a process of its own, and they take turns.
//
//	go run ./cmd/compare                                  the whole table, in about 30 minutes
//	go run ./cmd/compare delta-h                          TPC-H over Delta, beside the same files as Parquet
//	go run ./cmd/compare delta-merge delta-open           a MERGE, and opening a large table, beside deltalake
//	go run ./cmd/compare -vs duckdb h cached everyday     some suites, beside one peer
//	go run ./cmd/compare -vs duckdb -runs 1 h:10          at another scale
//	go run ./cmd/compare -vs '' h:0.1 ds:0.1              only check the answers
//	go run ./cmd/compare -vs 'flint --conf spark.sql.adaptive.enabled=false' h      beside other flags of Flint's
//
// The suites beside deltalake are not part of the whole table. conda-forge's build of it is not optimized, so they are
// slow, and their ratios flatter Flint.
package main
