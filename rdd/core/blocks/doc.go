// Package blocks is the one store of what outlasts a batch: the outputs of shuffles, cached partitions and tables, and
// the rows that operators spill. It is part of the engine's inside, and may change.
//
// A Kept holds records in numbered buckets. They stay in memory, as live batches or as frames of bytes, for as long as
// the budget has room. After that, or when execution needs the memory, they move to a file. Live records are encoded
// and summed only then, or when another process fetches them. Every frame on disk has a checksum. Start at kept.go.
package blocks
