package vector_test

import (
	"bytes"
	"cmp"
	"flag"
	"testing"

	"pgregory.net/rapid"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/internal/vector/vectortest"
)

func TestCopiesKeepTheirRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := vectortest.Vector(t, vectortest.Type(t), rapid.IntRange(1, 20).Draw(t, "rows"))
		rows := rapid.SliceOfN(rapid.Int32Range(0, int32(v.Len()-1)), 1, 30).Draw(t, "picked")
		gathered, appended, decoded, coded := vector.New(v.Type), vector.New(v.Type), vector.New(v.Type), vector.New(v.Type)
		gathered.Gather(v, rows)
		appended.Append(v, rows)
		vector.Decode(decoded, vector.Encode(nil, appended))
		coded.BorrowCodes(vector.NewDictionary(v), rows)
		for way, copied := range map[string]*vector.Vector{
			"gathered": gathered, "appended": appended, "decoded": decoded, "coded": coded.Flat(vector.New(v.Type)),
		} {
			for i, row := range rows {
				if got, want := vectortest.Text(copied, i), vectortest.Text(v, int(row)); got != want {
					t.Fatalf("%s: got %s, want %s", way, got, want)
				}
			}
		}
	})
}

func TestHashesAndKeysAgreeWithCompare(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := vectortest.Vector(t, vectortest.Type(t), 12)
		hashes := make([]uint64, v.Len())
		vector.Hash(v, hashes)
		for i := range v.Len() {
			for j := range v.Len() {
				order := vector.Compare(v, i, v, j)
				if order == 0 && hashes[i] != hashes[j] || cmp.Compare(order, 0) != bytes.Compare(vector.AppendKey(nil, v, i), vector.AppendKey(nil, v, j)) {
					t.Fatalf("%s and %s", vectortest.Text(v, i), vectortest.Text(v, j))
				}
			}
		}
	})
}

// The seed is fixed, unless -rapid.seed gives another.
func init() { _ = flag.Set("rapid.seed", "1") }
