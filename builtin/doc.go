// Package builtin says what a SQL function is, and holds the registry of them. It is part of the engine's inside, and
// may change.
//
// A function is declared once, in the package of its family below this one, with its doc and examples. The analyzer
// calls Resolve to learn what to cast the arguments to and what comes out; each task then calls Compile or
// NewAccumulator for code of its own. Package all imports every family. Start at function.go.
package builtin
