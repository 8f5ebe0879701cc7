// Package all registers every file format. It is part of the engine's inside, and may change.
package all
