// Package collated holds the hidden functions that the planner writes in place of operations on collated strings. They
// take plain strings, and the collation as their last argument. It is part of the engine's inside, and may change.
package collated
