// Package avro adds Avro's container files to the formats that Flint reads and writes. A program that wants them
// imports it for that effect, as do its executors:
//
//	import _ "github.com/flint/flint/format/avro"
//
// Types are matched as Spark matches them. The library decodes and encodes one record at a time, as Go values; this
// package moves those to and from vectors. Start at schema.go.
package avro
