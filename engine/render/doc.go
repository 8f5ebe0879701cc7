// Package render writes results as text, for people and for other programs. It is part of the engine's inside, and may
// change. Start at render.go.
package render
