// Growth runs each operator, and each dimension of a statement, at two sizes that are ten times apart, and prints how
// much more processor time the larger takes. About 10 is linear, and 100 is quadratic.
//
//	go run ./cmd/growth [-shell PATH] [-run REGEXP] [-profiles DIR]
//
// Each run is a script in a shell of its own, so that reading the script counts, and a slow one can be stopped.
package main
