// Package exchange is SQL's two ends of the shuffle of rdd/core: the writer, which places rows by hash, by range or in
// turn, and the operators that read a finished stage. Rows stay live batches until they spill or cross the network.
// Start at writer.go. It is part of the engine's inside, and may change.
package exchange
