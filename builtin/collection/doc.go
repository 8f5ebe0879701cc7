// Package collection declares the functions of arrays and maps, those that take lambdas, and the generators. It is part
// of the engine's inside, and may change.
//
// The elements of all rows lie in one child vector. A function that only chooses among them works out positions and
// gathers once per batch (pick.go), and a lambda is evaluated once per batch, over all elements (lambda.go).
package collection
