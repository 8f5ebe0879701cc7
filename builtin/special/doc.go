// Package special declares the functions that are closer to syntax than to computation. It is part of the engine's
// inside, and may change.
//
// Most have no kernel: the analyzer turns them into casts, comparisons and the like, and they are here for their docs
// and their numbers of arguments. Start at forms.go.
package special
