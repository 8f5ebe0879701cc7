// Package simd holds the loops that profiles showed to gain from AVX2. It is part of the engine's inside, and may change.
//
// Each function has a scalar fallback in plain Go, which serves other processors, the build tag purego, and what is left
// after the last eight values; the choice is made at start-up. The assembly checks no bounds, so each function does that
// before it calls it. It avoids the gather instructions, which many processors run slower than plain loads. Snappy's
// decoder is here because the library's branches on every length. The program in gen writes the assembly: go generate.
package simd

//go:generate go run -C gen . -out ../avx2.s -stubs ../avx2.go -pkg simd
