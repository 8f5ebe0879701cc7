package folder

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

const (
	flatColumns = "b BOOLEAN, t TINYINT, s SMALLINT, i INT, l BIGINT, f FLOAT, d DOUBLE, small DECIMAL(7,2), " +
		"middle DECIMAL(18,9), large DECIMAL(38,10), str STRING, day DATE, at TIMESTAMP, wall TIMESTAMP_NTZ"
	nestedColumns = flatColumns + ", bin BINARY, a ARRAY<INT>, m MAP<STRING, ARRAY<STRING>>, " +
		"r STRUCT<x: INT, y: STRUCT<z: STRING>>, deep ARRAY<ARRAY<STRUCT<x: DOUBLE, y: ARRAY<DATE>>>>"
)

var awkwardText = []string{"a", "plain and longer than twelve", ",", "\"", "\n", "\r\n", "\\", " ", "é東😀", "\t", "'", ";", "{"}

// appendRandom adds a value. With few, it is one of few, so that a dictionary pays.
func appendRandom(v *vector.Vector, r *rand.Rand, few, nullable bool) {
	if nullable && r.IntN(6) == 0 {
		v.AppendNulls(1)
		return
	}
	number := int64(r.Uint64())
	if few {
		number = r.Int64N(5) - 2
	}
	switch kind := v.Type.Kind(); v.Layout() {
	case vector.Bool:
		vector.AppendValue(v, number%2 == 0)
	case vector.Int8:
		vector.AppendValue(v, int8(number))
	case vector.Int16:
		vector.AppendValue(v, int16(number))
	case vector.Int32:
		if kind == types.KindDate {
			number %= 100_000
		}
		vector.AppendValue(v, int32(number))
	case vector.Int64:
		if kind == types.KindDecimal {
			number %= decimal.NarrowPow10(v.Type.Precision())
		} else if kind != types.KindBigInt {
			number %= 1e15
		}
		vector.AppendValue(v, number)
	case vector.Int128:
		vector.AppendValue(v, decimal.Int128{Hi: number >> 8, Lo: uint64(number)})
	case vector.Float32:
		vector.AppendValue(v, float32(number)/7)
	case vector.Float64:
		vector.AppendValue(v, []float64{float64(number) / 7, math.NaN(), math.Inf(-1), math.Copysign(0, -1)}[r.IntN(4)])
	case vector.Views:
		v.AppendString(awkwardText[r.IntN(len(awkwardText))] + strings.Repeat(fmt.Sprint(number), r.IntN(2)))
	case vector.Spans:
		span := vector.Span{Offset: int32(v.Children[0].Len()), Len: r.Int32N(4)}
		for range span.Len {
			for i, child := range v.Children {
				appendRandom(child, r, few, i == len(v.Children)-1)
			}
		}
		vector.AppendValue(v, span)
	case vector.Fields:
		fields := vector.New(v.Type)
		fields.Reset(1)
		for _, child := range fields.Children {
			child.Reset(0)
			appendRandom(child, r, few, true)
		}
		v.AppendRow(fields, 0)
	case vector.Intervals:
		// Parquet cannot hold these.
	}
}

func randomBatch(schema types.Schema, r *rand.Rand, rows int, few, nullable bool) *vector.Batch {
	batch := &vector.Batch{Len: rows}
	for _, field := range schema {
		v := vector.New(field.Type)
		for range rows {
			appendRandom(v, r, few, nullable)
		}
		batch.Columns = append(batch.Columns, v)
	}
	return batch
}

func schemaOf(t testing.TB, columns string) types.Schema {
	schema, err := sql.ParseSchema(columns)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	csvOptions := map[string]string{"header": "true", "multiLine": "true", "escape": `"`}
	for _, c := range []struct {
		file, format, columns string
		write, read           map[string]string
	}{
		{"snappy.parquet", "parquet", nestedColumns, nil, nil},
		{"zstd.parquet", "parquet", nestedColumns, map[string]string{"compression": "zstd"}, nil},
		{"gzip.parquet", "parquet", nestedColumns, map[string]string{"compression": "gzip"}, nil},
		{"lz4.parquet", "parquet", nestedColumns, map[string]string{"compression": "lz4_raw"}, nil},
		{"rows.csv", "csv", flatColumns, nil, csvOptions},
		{"rows.csv.gz", "csv", flatColumns, nil, csvOptions},
		{"rows.jsonl", "json", nestedColumns, nil, nil},
		{"rows.jsonl.zst", "json", nestedColumns, nil, nil},
		{"array.json", "json", nestedColumns, nil, map[string]string{"multiLine": "true"}},
	} {
		t.Run(c.file, func(t *testing.T) {
			schema, r := schemaOf(t, c.columns), rand.New(rand.NewPCG(1, 2))
			batches := []*vector.Batch{randomBatch(schema, r, 700, true, true), randomBatch(schema, r, 1, false, true),
				randomBatch(schema, r, 500, false, true), randomBatch(schema, r, 300, true, false)}
			s := settings(t, "spark.sql.files.maxPartitionBytes", "3000")
			encoding, err := format.NewFileEncoding(c.file, "", schema, c.write, s)
			if err != nil {
				t.Fatal(err)
			}
			request := Request{Format: c.format, Paths: save(t, c.file, encode(t, encoding, batches...)), Options: c.read, Settings: s}
			if c.format != "parquet" {
				request.Schema = schema
			}
			found, got, err := read(t, request)
			if err != nil || !found.Equal(schema) {
				t.Fatalf("read %s: %v", found, err)
			}
			var want []string
			for _, batch := range batches {
				want = append(want, lines(batch)...)
			}
			expectRows(t, got, want)
		})
	}
}

func TestParquetColumnsOfManyPages(t *testing.T) {
	schema, r := schemaOf(t, "i INT, str STRING, a ARRAY<ARRAY<INT>>"), rand.New(rand.NewPCG(3, 4))
	for _, few := range []bool{true, false} {
		batch := randomBatch(schema, r, 70_000, few, true)
		encoding, err := format.NewEncoding("parquet", schema, nil, settings(t))
		if err != nil {
			t.Fatal(err)
		}
		_, got, err := read(t, Request{Paths: save(t, "large.parquet", encode(t, encoding, batch))})
		if err != nil {
			t.Fatal(err)
		}
		expectRows(t, got, lines(batch))
	}
}

func expectRows(t testing.TB, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("row %d:\n got %q\nwant %q", i, got[i], want[i])
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
}
