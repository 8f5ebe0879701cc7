// Package lazy puts off work that most runs of a program never need, so that the shell starts quickly. It is part of the
// engine's inside, and may change.
package lazy
