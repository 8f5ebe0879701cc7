// Package parallel spreads work over goroutines, and brings back their failures and panics as errors. It serves what
// is not a stage, such as reading the footers of files. It is part of the engine's inside, and may change.
package parallel
