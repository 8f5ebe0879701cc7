// Package json reads and writes JSON and JSON Lines. It is part of the engine's inside, and may change.
//
// cursor.go knows the syntax, records.go finds the objects that become rows, parser.go reads one straight into
// vectors, and infer.go finds the columns. Start at register.go, then format.go.
package json
