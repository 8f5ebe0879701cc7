// Package csv reads and writes delimited text. It is part of the engine's inside, and may change.
//
// A dialect comes from Spark's options, or is detected from the head of each file (detect.go). scanner.go splits
// records into fields, which structure.go does faster where their quotes are regular. parser.go makes rows of them, and
// infer.go finds the columns. Start at register.go, then format.go.
package csv
