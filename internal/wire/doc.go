// Package wire holds the messages of Spark Connect that Flint uses. It is part of the engine's inside, and may change.
// Edit connect.proto, then run go generate with protoc and protoc-gen-go on the path.
package wire

//go:generate protoc --go_out=. --go_opt=paths=source_relative connect.proto
