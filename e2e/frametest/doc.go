// Package frametest holds the cases of the DataFrame API, so that each engine that runs DataFrames can be tested on
// them. It is part of the engine's inside, and may change. The expected rows were worked out from the small tables in
// cases.go, not recorded.
package frametest
