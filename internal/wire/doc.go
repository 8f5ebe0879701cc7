// Package wire holds the messages of Spark Connect that Flint uses, as a client and as a server, and converts
// their types and values. It is part of the engine's inside, and may change.
// Edit connect.proto, then run go generate with protoc and protoc-gen-go on the path.
package wire

//go:generate protoc --go_out=. --go_opt=paths=source_relative connect.proto
