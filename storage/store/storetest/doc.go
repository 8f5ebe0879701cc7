// Package storetest checks that a store keeps the contract of package store. Call Run from a test, or RunReadOnly for a
// store that cannot write.
//
// As Flint does, the suite repeats a call that fails with a transient error. It allows for real folders: Stat may
// describe one, and one may stay when it is empty.
package storetest
