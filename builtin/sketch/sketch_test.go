package sketch

import (
	"encoding/binary"
	"errors"
	"math"
	"testing"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// filled returns the encoding of a state that has taken the integers from one up to another.
func filled(t testing.TB, s state, from, to int64) []byte {
	for value := from; value < to; value++ {
		check(t, s.add(binary.LittleEndian.AppendUint64(nil, uint64(value))))
	}
	encoded, err := s.encode()
	check(t, err)
	return encoded
}

func newKLL(t testing.TB, k uint16) *kllState[int64] {
	s := &kllState[int64]{}
	check(t, s.begin(k))
	return s
}

// A sketch with a k of 200 is off by less than 1.33 % of the ranks 99 times in 100, and by 5 % as good as never.
func TestMergedQuantilesAreClose(t *testing.T) {
	const parts, each = 30, 7000
	merged := &kllState[int64]{}
	for part := range int64(parts) {
		check(t, merged.merge(filled(t, newKLL(t, usualK), part*each, (part+1)*each)))
	}
	for _, rank := range []float64{0, 0.01, 0.3, 0.5, 0.99, 1} {
		value, err := quantileAt(merged.sketch, rank)
		check(t, err)
		if math.Abs(float64(value)/(parts*each)-rank) > 0.05 {
			t.Errorf("the value at the rank %v of %d is %d", rank, parts*each, value)
		}
	}
}

func TestStatesAreCountedAndGivenBack(t *testing.T) {
	budget := memory.NewBudget(1 << 30)
	defer budget.Close()
	arena := budget.NewArena("a test")
	defer arena.Release()
	states, err := aggregate{newState: func() (state, error) { return newHLL(16, false) }}.start(arena)
	check(t, err)
	states.Resize(1)
	empty := arena.Used()
	v := vector.New(types.BigInt)
	for value := range int64(100_000) {
		vector.AppendValue(v, value)
	}
	check(t, states.Update(make([]int32, v.Len()), []*vector.Vector{v}))
	if arena.Used() < 1<<16 {
		t.Errorf("65,536 registers count as %d bytes", arena.Used())
	}
	states.Resize(0)
	states.Resize(1)
	if arena.Used() != empty {
		t.Errorf("an empty group counts as %d bytes, and had %d", arena.Used(), empty)
	}
}

func TestAGroupOfFewValuesHasAShortPartialResult(t *testing.T) {
	states, err := aggregate{fullBytes: 1 << 12, newState: func() (state, error) { return newKLL(t, usualK), nil }}.start(nil)
	check(t, err)
	states.Resize(1)
	v, partial := vector.New(types.BigInt), vector.New(types.Binary)
	vector.AppendValue(v, int64(1))
	vector.AppendValue(v, int64(2))
	check(t, states.Update([]int32{0, 0}, []*vector.Vector{v}))
	check(t, states.State(0, 1, partial))
	if size := len(partial.Bytes(0)); size > 20 {
		t.Errorf("two values take %d bytes", size)
	}
}

// Whatever the bytes, a function gives a result or its family's error, and a small input makes nothing large.
func FuzzSketch(f *testing.F) {
	var whole [][]byte
	for _, count := range []int64{0, 1, 5, 20, 900} {
		hyperLogLog, err := newHLL(9, false)
		check(f, err)
		whole = append(whole, filled(f, hyperLogLog, 0, count), filled(f, &thetaUnion{size: 5}, 0, count), filled(f, newKLL(f, 8), 0, count))
	}
	for _, encoded := range whole {
		f.Add(encoded)
		f.Add(encoded[:len(encoded)-1])
	}
	f.Add([]byte("\x02\x01\x07\x09\x00\x05\x08\xcb\xd7\xc2\x0b\x2b")) // no mode, which the library takes for a huge set
	f.Fuzz(func(t *testing.T, encoded []byte) {
		expect := func(err error) {
			if _, isNamed := errors.AsType[*types.Error](err); err != nil && (!isNamed || errors.Is(err, types.InternalError)) {
				t.Fatal(err)
			}
		}
		_, err := estimateHLL(encoded)
		expect(err)
		_, err = kllKind[int64]{itemType: types.BigInt}.appendSummary(nil, encoded)
		expect(err)
		if sketch, err := decodeKLL[int64](encoded); err == nil {
			expect(kllFamily.guard(func() error {
				_, err := quantileAt(sketch, 0.5)
				return err
			}))
		}
		for _, other := range append(whole[len(whole)-6:len(whole):len(whole)], encoded) {
			_, err = uniteHLL(encoded, other, true)
			expect(err)
			_, err = subtractTheta(other, encoded)
			expect(err)
			for _, s := range []state{&hllState{mixesSizes: true}, &thetaUnion{size: 5}, newThetaIntersection(), &kllState[int64]{}} {
				_, err = combined(s, encoded, other)
				expect(err)
			}
		}
	})
}
