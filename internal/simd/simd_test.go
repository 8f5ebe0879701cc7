package simd

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"
)

// withEachTwin runs a check many times over the plain Go, and over the assembly if this processor can run it. Both get
// the same inputs, and are held to the same definition.
func withEachTwin(t *testing.T, check func(*testing.T, *rand.Rand)) {
	available := useAVX2
	defer func() { useAVX2 = available }()
	for name, assembly := range map[string]bool{"Go": false, "AVX2": true} {
		t.Run(name, func(t *testing.T) {
			if useAVX2 = assembly; assembly && !available {
				t.Skip("this build or processor has no AVX2")
			}
			for seed := uint64(0); seed < 2000 && !t.Failed(); seed++ {
				check(t, rand.New(rand.NewPCG(seed, 0)))
			}
		})
	}
}

func expect[T comparable](t *testing.T, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func listOf[T any](n int, value func() T) []T {
	list := make([]T, n)
	for i := range list {
		list[i] = value()
	}
	return list
}

var edges = []int64{0, math.MinInt32, math.MaxInt32, 1 << 32, math.MinInt64, math.MaxInt64}

// nearEdge returns a number that is close to where some arithmetic wraps around.
func nearEdge(r *rand.Rand) int64 { return edges[r.IntN(len(edges))] + r.Int64N(400) - 200 }

func positionsOf[T Word](values []T, passes func(int64) bool) (positions []int32) {
	for i, value := range values {
		if passes(int64(value)) {
			positions = append(positions, int32(i))
		}
	}
	return positions
}

func checkSelections[T Word](t *testing.T, r *rand.Rand) {
	values := listOf(r.IntN(100), func() T { return T(nearEdge(r)) })
	out, a, b, outside := make([]int32, len(values)), nearEdge(r), nearEdge(r), r.IntN(2) == 0
	expect(t, SelectRange(out, values, min(a, b), max(a, b), outside),
		positionsOf(values, func(v int64) bool { return (min(a, b) <= v && v <= max(a, b)) != outside }))

	span := r.Int64N(400)
	set, members := Bitmap{Words: make([]uint64, BitmapWords(uint64(span))), Least: min(a, math.MaxInt64-span)}, map[int64]bool{}
	for range 200 {
		member := set.Least + r.Int64N(span+1)
		set.Add(member)
		members[member] = true
	}
	expect(t, SelectInBitmap(out, values, set), positionsOf(values, func(v int64) bool { return members[v] }))

	codes := listOf(len(values), func() int32 { return r.Int32N(int32(span) + 1) })
	expect(t, SelectCodes(out, codes, Bitmap{Words: set.Words}, int(span)+1),
		positionsOf(codes, func(code int64) bool { return members[set.Least+code] }))
}

func TestSelect32(t *testing.T) { withEachTwin(t, checkSelections[int32]) }
func TestSelect64(t *testing.T) { withEachTwin(t, checkSelections[int64]) }

func checkGather[T comparable](t *testing.T, r *rand.Rand) {
	values := listOf(1+r.IntN(50), func() T { return as[T](listOf(2, r.Uint64))[0] })
	rows := listOf(1+r.IntN(50), func() int32 { return r.Int32N(int32(len(values))) })
	got, want := make([]T, len(rows)), make([]T, len(rows))
	for i, row := range rows {
		want[i] = values[row]
	}
	Gather(got, values, rows)
	expect(t, got, want)

	rows[r.IntN(len(rows))] = []int32{-1, math.MinInt32, math.MaxInt32, int32(len(values))}[r.IntN(4)]
	defer func() {
		if recover() == nil {
			t.Errorf("rows %v of %d values were gathered", rows, len(values))
		}
	}()
	Gather(got, values, rows)
}

func TestGather(t *testing.T) {
	withEachTwin(t, checkGather[uint8])
	withEachTwin(t, checkGather[uint16])
	withEachTwin(t, checkGather[uint32])
	withEachTwin(t, checkGather[uint64])
	withEachTwin(t, checkGather[[2]uint64])
}

func TestFlagsAndSum(t *testing.T) {
	withEachTwin(t, func(t *testing.T, r *rand.Rand) {
		n, wanted := r.IntN(70), r.IntN(2) == 0
		flags, values := listOf(n, func() bool { return r.IntN(3) == 0 }), listOf(n, func() int64 { return nearEdge(r) })
		var positions []int32
		for i, flag := range flags {
			if flag == wanted {
				positions = append(positions, int32(i))
			}
		}
		expect(t, SelectFlags(make([]int32, n), flags, wanted), positions)
		if wanted {
			expect(t, []int{Count(flags)}, []int{len(positions)})
			flags = nil
		}
		low, high := Sum(values, flags)
		rest := big.NewInt(high)
		rest.Add(rest.Lsh(rest, 32), big.NewInt(low))
		for i, value := range values {
			if flags == nil || !flags[i] {
				rest.Sub(rest, big.NewInt(value))
			}
		}
		if rest.Sign() != 0 {
			t.Errorf("the sum of %v without %v is off by %v", values, flags, rest)
		}
	})
}

func TestWidenPackAndBounds(t *testing.T) {
	withEachTwin(t, func(t *testing.T, r *rand.Rand) {
		n, base, shift, keep := r.IntN(40), nearEdge(r), r.UintN(64), r.IntN(2) == 0
		narrow, values := listOf(n, func() int32 { return int32(r.Uint32()) }), listOf(n, func() int64 { return base + r.Int64N(1<<20) })
		words, wide := listOf(n, r.Uint64), make([]int64, n)
		wantWords, wantWide, wantSeen := make([]uint64, n), make([]int64, n), uint64(0)
		for i, value := range values {
			wantWide[i], wantWords[i], wantSeen = int64(narrow[i]), uint64(value-base)<<shift, wantSeen|uint64(value-base)
			if keep {
				wantWords[i] |= words[i]
			}
		}
		expect(t, []uint32{Highest(narrow)}, []uint32{slices.Max(append(as[uint32](narrow), 0))})
		Widen(wide, narrow)
		expect(t, wide, wantWide)
		seen := Pack(words, values, base, shift, keep)
		expect(t, append(words, seen), append(wantWords, wantSeen))

		first := base + r.Int64N(1<<20)
		least, most := Bounds(values, first, first)
		expect(t, []int64{least, most}, []int64{slices.Min(append(values, first)), slices.Max(append(values, first))})
	})
}

func TestExpand(t *testing.T) {
	withEachTwin(t, func(t *testing.T, r *rand.Rand) {
		n := r.IntN(70)
		dense, present := listOf(n+8, r.Int32), listOf((n+7)/8, func() byte { return byte(r.Uint32()) })
		out, nulls, want, wantNulls := make([]int32, n), make([]bool, n), slices.Repeat([]int32{7}, n), make([]bool, n)
		Expand(out, nulls, dense, present, 7)
		for i := range want {
			if wantNulls[i] = present[i/8]>>(i%8)&1 == 0; !wantNulls[i] {
				want[i], dense = dense[0], dense[1:]
			}
		}
		expect(t, out, want)
		expect(t, nulls, wantNulls)
	})
}

// guarded returns a slice with the given slack, and a check that nothing beyond that was written.
func guarded[T byte | int32](t *testing.T, n, slack int) ([]T, func()) {
	const guard = 128
	all := slices.Repeat([]T{0x5A}, guard+n+slack+guard)
	return all[guard : guard+n : guard+n+slack], func() {
		expect(t, slices.Concat(all[:guard], all[guard+n+slack:]), slices.Repeat([]T{0x5A}, 2*guard))
	}
}

func TestDecodeRuns(t *testing.T) {
	withEachTwin(t, func(t *testing.T, r *rand.Rand) {
		width := 1 + r.IntN(MaxRunWidth)
		value := func() int32 { return r.Int32N(1 << width) }
		var data []byte
		var values []int32
		ends := [][2]int{{0, 0}}
		for range r.IntN(12) {
			count := 1 + r.IntN(1<<r.IntN(8))
			if r.IntN(2) == 0 {
				v := value()
				data = append(binary.AppendUvarint(data, uint64(2*count)), binary.LittleEndian.AppendUint32(nil, uint32(v))[:(width+7)/8]...)
				values = append(values, slices.Repeat([]int32{v}, count)...)
			} else {
				run, packed := listOf(8*count, value), make([]byte, count*width)
				for bit := range 8 * len(packed) {
					packed[bit/8] |= byte(run[bit/width]>>(bit%width)&1) << (bit % 8)
				}
				data, values = append(binary.AppendUvarint(data, uint64(2*count+1)), packed...), append(values, run...)
			}
			ends = append(ends, [2]int{len(values), len(data)})
		}
		room, size := len(values)-r.IntN(2)*r.IntN(len(values)+1), len(data)-r.IntN(2)*r.IntN(len(data)+1)
		ends = slices.DeleteFunc(ends, func(end [2]int) bool { return end[0] > room || end[1] > size })
		out, checkGuards := guarded[int32](t, room, RunSlack)
		n, used, highest := DecodeRuns(out, append(data, listOf(RunSlack, func() byte { return byte(r.Uint32()) })...)[:size], width)
		expect(t, []int{n, used}, ends[len(ends)-1][:])
		expect(t, append(out[:n:n], int32(highest)), append(values[:n:n], slices.Max(append(values[:n:n], 0))))
		checkGuards()
	})
}

// randomBlock returns a block with every form of element, and what it stands for.
func randomBlock(r *rand.Rand) (block, plain []byte) {
	little := func(value, size int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(value))[:size] }
	for range 1 + r.IntN(40) {
		kind, size := r.IntN(4), 1+r.IntN(1<<r.IntN(7))
		if kind == 0 || len(plain) == 0 {
			if extra := r.IntN(5); size > 60 || r.IntN(4) == 0 && extra > 0 {
				size, extra = 1+r.IntN(256), max(extra, 1)
				block = append(append(block, byte(59+extra)<<2), little(size-1, extra)...)
			} else {
				block = append(block, byte(size-1)<<2)
			}
			literal := listOf(size, func() byte { return byte(r.Uint32()) })
			block, plain = append(block, literal...), append(plain, literal...)
			continue
		}
		offset := 1 + r.IntN(min(len(plain), 1<<r.IntN(12), 2047))
		if kind == 1 {
			size = 4 + r.IntN(8)
			block = append(block, byte(offset>>8<<5|(size-4)<<2|1), byte(offset))
		} else {
			block = append(append(block, byte((size-1)<<2|kind)), little(offset, 2*kind-2)...)
		}
		for range size {
			plain = append(plain, plain[len(plain)-offset])
		}
	}
	return append(binary.AppendUvarint(nil, uint64(len(plain))), block...), plain
}

// checkBlock lets the assembly refuse what only the library's extension of Snappy allows, but accept nothing more.
func checkBlock(t *testing.T, block []byte, size int) (accepted bool) {
	out, checkGuards := guarded[byte](t, size, SnappySlack)
	defer checkGuards()
	if accepted = Unsnappy(out, slices.Grow(block, SnappySlack)); accepted {
		if want, err := s2.Decode(nil, block); err != nil || !bytes.Equal(out, want) {
			t.Errorf("%x gave %x; the library gives %x, %v", block, out, want, err)
		}
	}
	return accepted
}

func TestUnsnappy(t *testing.T) {
	withEachTwin(t, func(t *testing.T, r *rand.Rand) {
		block, plain := randomBlock(r)
		if !checkBlock(t, block, len(plain)) || !checkBlock(t, s2.EncodeSnappy(nil, plain), len(plain)) {
			t.Errorf("%x was refused", block)
		}
		if checkBlock(t, block[:r.IntN(len(block))], len(plain)) || checkBlock(t, block, len(plain)+1) {
			t.Errorf("%x was accepted when cut short, or for another size", block)
		}
		for range 3 {
			block[r.IntN(len(block))] = byte(r.Uint32())
			checkBlock(t, block, len(plain))
		}
	})
}

func FuzzUnsnappy(f *testing.F) {
	block, _ := randomBlock(rand.New(rand.NewPCG(1, 0)))
	f.Add(block)
	f.Fuzz(func(t *testing.T, block []byte) {
		if size, _ := binary.Uvarint(block); size > 0 && size < 1<<16 {
			checkBlock(t, slices.Clone(block), int(size))
		}
	})
}

func TestMatch(t *testing.T) {
	withEachTwin(t, func(t *testing.T, r *rand.Rand) {
		data := listOf(r.IntN(300), func() byte { return byte(r.IntN(6) * 50) })
		want := make([]uint64, (len(data)+63)/64)
		for i, c := range data {
			if c == 0 || c == 200 {
				want[i/64] |= 1 << (i % 64)
			}
		}
		expect(t, Match(listOf(5, r.Uint64), data, 0, 200), want)
	})
}

func checkRebase[T Word, D Distance](t *testing.T, r *rand.Rand) {
	distances := listOf(r.IntN(50), func() D { return D(r.Uint32()) })
	base := T(nearEdge(r))
	got, want := make([]T, len(distances)), make([]T, len(distances))
	for i, distance := range distances {
		want[i] = base + T(distance)
	}
	Rebase(got, distances, base)
	expect(t, got, want)
}

func TestRebase(t *testing.T) {
	withEachTwin(t, func(t *testing.T, r *rand.Rand) {
		checkRebase[int32, uint8](t, r)
		checkRebase[int32, uint16](t, r)
		checkRebase[int32, uint32](t, r)
		checkRebase[int64, uint8](t, r)
		checkRebase[int64, uint16](t, r)
		checkRebase[int64, uint32](t, r)
	})
}
