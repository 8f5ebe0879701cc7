// Package simd holds the loops that profiles showed to gain from AVX2. It is part of the engine's inside, and may change.
//
// Each function has a twin in plain Go, which serves other processors, the build tag purego, and what is left after the
// last eight values. The assembly checks no bounds, so each function does that before it calls it. The assembly is
// written by the program in gen.
package simd

//go:generate go run -C gen . -out ../avx2.s -stubs ../avx2.go -pkg simd
