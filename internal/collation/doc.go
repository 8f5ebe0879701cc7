// Package collation compares and searches strings by a collation. It is part of the engine's inside, and may change.
//
// All rests on keys: the key of a string is bytes that compare as the string does under its collation. The planner puts
// keys wherever collated strings are compared, sorted or hashed, so nothing that runs knows of collations but the
// functions built on this package. Start at collator.go.
package collation
