package simd

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"
)

// BenchmarkKernels times each kernel beside its scalar fallback, on a batch of 4,096 values.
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
	for _, k := range kernels {
		runTwins(b, k.name, k.run)
	}
}

// BenchmarkUnsnappy decompresses a page of numbers, and one of words.
func BenchmarkUnsnappy(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 0))
	words := listOf(500, func() []byte { return fmt.Appendf(nil, "%x ", r.Uint64()>>(20+r.IntN(36))) })
	pages := map[string][]byte{}
	for range 1 << 17 {
		pages["numbers"] = binary.LittleEndian.AppendUint64(pages["numbers"], r.Uint64N(1e7))
		pages["words"] = append(pages["words"], words[r.IntN(len(words))]...)
	}
	for name, page := range pages {
		block, out := slices.Grow(s2.EncodeSnappyBetter(nil, page), SnappySlack), slices.Grow(slices.Clone(page), SnappySlack)
		runTwins(b, name, func() { Unsnappy(out, block) })
	}
}

func runTwins(b *testing.B, name string, run func()) {
	available := useAVX2
	defer func() { useAVX2 = available }()
	for variant, assembly := range map[string]bool{"Go": false, "AVX2": true} {
		if useAVX2 = assembly; available || !assembly {
			b.Run(name+"/"+variant, func(b *testing.B) {
				for b.Loop() {
					run()
				}
			})
		}
	}
}
