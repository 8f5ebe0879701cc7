// Package object takes apart the paths of object stores, which all have the form scheme://bucket/key.
//
// It is the engine's inside, and may change.
package object
