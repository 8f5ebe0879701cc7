// Package misc declares the functions that belong to no larger family: greatest and least, raising errors, and what a
// row may know of where it runs. It is part of the engine's inside, and may change.
package misc
