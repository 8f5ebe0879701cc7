package aggregate

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func TestSumsOfFewGroupsAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		groupCount, bits := 1+random.IntN(fewGroups+2), random.IntN(42)
		base := []int64{0, -1 << 40, math.MinInt64, math.MaxInt64 - 1<<42}[random.IntN(4)]
		s := &exactSum{narrow: vector.New(wideSum)}
		c := &counter{anyNull: vector.New(types.Boolean)}
		s.Resize(groupCount)
		c.Resize(groupCount)
		sums, counts := make([]decimal.Int128, groupCount), make([]int64, groupCount)
		for range 2 {
			v := vector.New(types.BigInt)
			var groups []int32
			for range 1 + random.IntN(1<<countBits+100) {
				group := int32(random.IntN(groupCount) * random.IntN(2))
				value := base + (1<<bits - 1) - random.Int64N(1<<bits)>>random.IntN(40)
				vector.AppendValue(v, value)
				groups = append(groups, group)
				sums[group] = sums[group].Add(decimal.FromInt64(value))
				counts[group]++
			}
			if err := errors.Join(s.Update(groups, []*vector.Vector{v}), c.Update(groups, nil)); err != nil {
				t.Fatal(err)
			}
		}
		for group, want := range sums {
			if s.sum(group) != want || s.totals[group].count != counts[group] || c.counts[group] != counts[group] {
				t.Fatalf("from %d with %d bits: got %v of %d, want %v of %d", base, bits, s.sum(group), c.counts[group], want, counts[group])
			}
		}
	}
}
