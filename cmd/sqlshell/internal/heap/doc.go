// Package heap keeps Go's collector from running while the shell starts, when it would find little, and take a third of
// the time. Only the shell does this: the library leaves the collector to its host.
//
// It imports next to nothing, so that it is initialized before the packages that allocate much.
package heap
