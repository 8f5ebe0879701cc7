// Gen writes the AVX2 kernels of package simd. It is a module of its own, so that Flint's users do not need avo.
package main
