package keys_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func poolOf(size int) keys.WorkerPool {
	return keys.WorkerPool{Size: size, Run: func(n int, f func(int)) error {
		var running sync.WaitGroup
		for worker := range n {
			running.Go(func() { f(worker) })
		}
		running.Wait()
		return nil
	}}
}

// drawColumn returns n values out of some number that lie a step apart, and a few NULLs.
func drawColumn(r *rand.Rand, t types.Type, n int, distinct, step int64) *vector.Vector {
	v := vector.New(t)
	for range n {
		switch value := (r.Int64N(distinct) - 5) * step; {
		case distinct < 1e9 && r.IntN(50) == 0:
			v.AppendNulls(1)
		case t == types.String:
			v.AppendString(fmt.Sprint(value))
		default:
			vector.AppendValue(v, value)
		}
	}
	return v
}

// Loading must give equal rows one id and others different ones, with each kind of index, and however many share it.
func TestLoadAgreesWithAMap(t *testing.T) {
	const n = 70_000
	for name, c := range map[string]struct {
		types          []types.Type
		distinct, step int64
	}{
		"direct": {[]types.Type{types.BigInt}, 900, 1}, "ranked": {[]types.Type{types.BigInt}, 1e5, 7},
		"32 bits": {[]types.Type{types.BigInt}, 1e5, 9001}, "one word": {[]types.Type{types.BigInt}, 1e5, 1e9},
		"unique": {[]types.Type{types.BigInt}, 1e15, 1}, "two words": {[]types.Type{types.BigInt, types.BigInt}, 300, 1e12},
		"strings": {[]types.Type{types.String}, 1e5, 1e8}, "mixed": {[]types.Type{types.String, types.BigInt}, 300, 3},
	} {
		for _, size := range []int{1, 4} {
			t.Run(fmt.Sprint(name, "/", size), func(t *testing.T) {
				r := rand.New(rand.NewPCG(1, 0))
				var built, probed []*vector.Vector
				for _, typ := range c.types {
					built, probed = append(built, drawColumn(r, typ, n, c.distinct, c.step)), append(probed, drawColumn(r, typ, n/8, c.distinct+9, c.step))
				}
				checkLoad(t, poolOf(size), keys.NewTable(nil, c.types), built, probed)
			})
		}
	}
}

func keyOf(values []*vector.Vector, row int) string {
	var key []byte
	for _, v := range values {
		key = vector.AppendKey(key, v, row)
	}
	return string(key)
}

func checkLoad(t *testing.T, pool keys.WorkerPool, table *keys.Table, built, probed []*vector.Vector) {
	ids, allDiffer, err := table.Load(pool, built, built[0].Len())
	if err != nil {
		t.Fatal(err)
	}
	idOf, taken := map[string]int32{}, make([]bool, table.Len())
	for row, id := range ids {
		if want, known := idOf[keyOf(built, row)]; known && id != want || !known && taken[id] {
			t.Fatalf("row %d has the id %d of another key", row, id)
		}
		idOf[keyOf(built, row)], taken[id] = id, true
	}
	if allDiffer != (len(idOf) == len(ids)) {
		t.Errorf("allDiffer is %v for %d keys in %d rows", allDiffer, len(idOf), len(ids))
	}
	for _, values := range [][]*vector.Vector{built, probed} {
		for row, id := range table.NewFinder(nil).Find(values, values[0].Len()) {
			if want, known := idOf[keyOf(values, row)]; known && id != want || !known && id != keys.Absent {
				t.Fatalf("row %d was found as %d; known is %v, as %d", row, id, known, want)
			}
		}
	}
	starts, order, want := make([]int32, table.Len()+1), make([]int32, len(ids)), slices.Clone(vector.Sequence(len(ids)))
	slices.SortStableFunc(want, func(a, b int32) int { return int(ids[a] - ids[b]) })
	if err := pool.DealOut(nil, ids, starts, order); err != nil || !slices.Equal(order, want) {
		t.Fatalf("the rows were not dealt out by id: %v", err)
	}
	for at, row := range order {
		if int32(at) < starts[ids[row]] || int32(at) >= starts[ids[row]+1] {
			t.Fatalf("row %d lies outside the range of its id", row)
		}
	}
}
