// Package digest declares the hashes, checksums and ciphers, which match Spark's bit for bit. It is part of the engine's
// inside, and may change.
package digest
