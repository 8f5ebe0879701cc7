// Package encode moves Go values into vectors and out of them. It is part of the engine's inside, and may change.
//
// Reflection is used once per type, to compile a tree of functions. Each then works on one column of many values,
// which it reaches through a list of pointers and an offset; a nil pointer is NULL. Only the values of a Row,
// whose types may each differ, are looked at one by one (dynamic.go). Start at rows.go.
package encode
