package simd

import (
	"math/rand/v2"
	"testing"
)

// BenchmarkKernels times each kernel beside its twin, on a batch of 4,096 values.
func BenchmarkKernels(b *testing.B) {
	const n, entries = 4096, 2000
	r := rand.New(rand.NewPCG(1, 0))
	codes, out := listOf(n+8, func() int32 { return r.Int32N(entries) })[:n], make([]int32, n)
	wide, words, nulls := listOf(n, func() int64 { return r.Int64N(entries) }), make([]uint64, n), make([]bool, n)
	set, present := Bitmap{Words: append(listOf(entries/64+1, r.Uint64), 0)}, listOf(n/8, func() byte { return byte(r.Uint32()) })
	kernels := []struct {
		name string
		run  func()
	}{
		{"SelectRange", func() { SelectRange(out, wide, 100, 900, false) }},
		{"SelectInBitmap", func() { SelectInBitmap(out, codes, set) }},
		{"Gather32", func() { Gather(out, codes, codes) }},
		{"Gather64", func() { Gather(words, as[uint64](wide), codes) }},
		{"SelectFlags", func() { SelectFlags(out, nulls, true) }},
		{"Sum", func() { Sum(wide, nulls) }},
		{"Pack", func() { Pack(words, wide, 1, 3, true) }},
		{"Bounds", func() { Bounds(wide, 0, 0) }},
		{"Expand", func() { Expand(out, nulls, codes, present, 0) }},
	}
	available := useAVX2
	defer func() { useAVX2 = available }()
	for _, k := range kernels {
		for name, assembly := range map[string]bool{"Go": false, "AVX2": true} {
			if useAVX2 = assembly; available || !assembly {
				b.Run(k.name+"/"+name, func(b *testing.B) {
					for b.Loop() {
						k.run()
					}
				})
			}
		}
	}
}
