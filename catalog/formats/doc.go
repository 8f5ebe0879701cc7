// Package formats opens files as a source, and starts writers, by the name of a format. It is part of the engine's
// inside, and may change. Start at open.go.
package formats
