// Package pattern declares LIKE and the functions of regular expressions. It is part of the engine's inside, and may
// change. Each kernel compiles a pattern once, whether it is a constant or comes from a column.
package pattern
