package iceberg

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	ice "github.com/apache/iceberg-go"

	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// TestTransformsAgreeWithTheLibrary also sends each partition value through the encodings of a manifest.
func TestTransformsAgreeWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		n := random.Int64() >> random.IntN(64) * int64(1-2*random.IntN(2))
		text := string([]rune("aé東😀 bcdefghijklmnop")[random.IntN(5):][:random.IntN(15)])
		wide := decimal.Product(n, random.Int64N(1e15))
		for _, c := range []struct {
			value   *vector.Vector
			literal ice.Literal
		}{
			{vector.ConstantInteger(types.Int, int64(int32(n))), ice.Int32Literal(n)},
			{vector.ConstantInteger(types.BigInt, n), ice.Int64Literal(n)},
			{vector.ConstantInteger(types.Date, n%700_000), ice.DateLiteral(n % 700_000)},
			{vector.ConstantInteger(types.Timestamp, n%6e16), ice.TimestampLiteral(n % 6e16)},
			{vector.ConstantInteger(types.Decimal(18, 2), n/10), ice.DecimalLiteral{Val: decimal128.FromI64(n / 10), Scale: 2}},
			{vector.ConstantOf(types.Decimal(38, 2), wide), ice.DecimalLiteral{Val: decimal128.New(wide.Hi, wide.Lo), Scale: 2}},
			{vector.ConstantText(types.String, text), ice.StringLiteral(text)},
			{vector.ConstantText(types.Binary, text), ice.BinaryLiteral(text)},
		} {
			for _, theirs := range []ice.Transform{
				ice.IdentityTransform{}, ice.BucketTransform{NumBuckets: 1000}, ice.TruncateTransform{Width: 7},
				ice.YearTransform{}, ice.MonthTransform{}, ice.DayTransform{}, ice.HourTransform{},
			} {
				ours := transformOf(ice.PartitionField{SourceIDs: []int{1}, Transform: theirs})
				result, takes := ours.ResultType(c.value.Type)
				if !takes {
					continue
				}
				got, want := vector.New(result), vector.New(result)
				ours.Apply(c.value.Flat(vector.New(c.value.Type)), got)
				stored, err := theirs.Apply(ice.Optional[ice.Literal]{Val: c.literal, Valid: true}).Val.MarshalBinary()
				append(encoded{}, stored...).appendTo(want)
				again, againErr := encodePartitionValue(libraryValue(got, 0))
				again.appendTo(want)
				if errors.Join(err, againErr) != nil || vector.Compare(got, 0, want, 0) != 0 || vector.Compare(got, 0, want, 1) != 0 ||
					!bytes.Equal(encodeBound(got), stored) {
					t.Fatalf("%s of %v: got %s, want %s (%v, %v)", theirs, c.literal, textOf(got, 0), textOf(want, 0), err, againErr)
				}
			}
		}
	}
}

// FuzzMetadata wants no panic from anything that needs no other file.
func FuzzMetadata(f *testing.F) {
	f.Add([]byte(`{"format-version": 1, "location": "/t", "partition-spec": [{"name": "p", "transform": "bucket[4]", "source-id": 1}],
		"schema": {"type": "struct", "fields": [{"id": 1, "name": "a", "required": true, "type": "decimal(9, 2)", "initial-default": "1.00"},
		{"id": 2, "name": "m", "required": false, "type": {"type": "map", "key-id": 3, "key": "uuid", "value-id": 4, "value-required": true,
		"value": {"type": "list", "element-id": 5, "element-required": true, "element": "fixed[2]"}}}]},
		"current-snapshot-id": 7, "snapshots": [{"snapshot-id": 7, "parent-snapshot-id": 7}], "refs": {"x": {"snapshot-id": 8}}}`))
	f.Fuzz(func(_ *testing.T, text []byte) {
		m, err := parseMetadata(text)
		if err != nil {
			return
		}
		t, err := (&Table{lake: &Lake{}}).with(m, m.current(), m.SchemaID)
		if err != nil {
			return
		}
		_, _ = t.readOptions(t.schema.root)
		_, _ = t.Constraints()
		_, _ = t.partitionColumns()
		_, _ = t.At(table.Version{Name: "x"})
		t.partitionsOf(nil)
		m.historyRows()
	})
}
