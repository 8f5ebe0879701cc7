package keys_test

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/internal/vector/vectortest"
)

// A table must number keys as a Go map does, through any number of repackings.
func TestTableAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		columns := rapid.SliceOfN(rapid.Custom(vectortest.Type), 1, 3).Draw(t, "columns")
		table, ids := keys.NewTable(nil, columns), map[string]int32{}
		for batch := range 5 {
			const n = 8
			var values []*vector.Vector
			for _, typ := range columns {
				values = append(values, vectortest.Vector(t, typ, n))
			}
			found := slices.Clone(table.NewFinder(nil).Find(values, n))
			known := int32(len(ids))
			for row, id := range table.Insert(values, n) {
				var key []byte
				for _, v := range values {
					key = vector.AppendKey(key, v, row)
				}
				if _, ok := ids[string(key)]; !ok {
					ids[string(key)] = int32(len(ids))
				}
				wantFound := ids[string(key)]
				if wantFound >= known {
					wantFound = keys.Absent
				}
				if id != ids[string(key)] || found[row] != wantFound {
					t.Fatalf("row %d of batch %d was found as %d and inserted as %d, want %d and %d", row, batch, found[row], id, wantFound, ids[string(key)])
				}
			}
		}
	})
}

// The seed is fixed, unless -rapid.seed gives another.
func init() { _ = flag.Set("rapid.seed", "1") }
