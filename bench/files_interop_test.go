package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

// sample is one value, as each engine writes it. Every file has that value and a NULL, in a column named c.
type sample struct {
	name, flint, duckDB string
	arrowType           arrow.DataType
	json                string
}

func decimalOf(precision, scale int32) arrow.DataType {
	return &arrow.Decimal128Type{Precision: precision, Scale: scale}
}

var (
	int32s  = arrow.PrimitiveTypes.Int32
	texts   = arrow.BinaryTypes.String
	point   = arrow.StructOf(arrow.Field{Name: "x", Type: int32s, Nullable: true}, arrow.Field{Name: "y", Type: texts, Nullable: true})
	samples = []sample{
		{"boolean", "true", "true", arrow.FixedWidthTypes.Boolean, "true"},
		{"tinyint", "-128Y", "(-128)::TINYINT", arrow.PrimitiveTypes.Int8, "-128"},
		{"smallint", "-300S", "(-300)::SMALLINT", arrow.PrimitiveTypes.Int16, "-300"},
		{"int", "-70000", "-70000", int32s, "-70000"},
		{"bigint", "5000000000", "5000000000", arrow.PrimitiveTypes.Int64, "5000000000"},
		{"float", "1.5F", "1.5::FLOAT", arrow.PrimitiveTypes.Float32, "1.5"},
		{"double", "0.1D", "0.1::DOUBLE", arrow.PrimitiveTypes.Float64, "0.1"},
		{"decimal32", "-12.34", "-12.34", decimalOf(4, 2), `"-12.34"`},
		{"decimal64", "-1234567890.123", "-1234567890.123", decimalOf(13, 3), `"-1234567890.123"`},
		{"decimal128", "-1234567890123456789012.5", "-1234567890123456789012.5", decimalOf(23, 1), `"-1234567890123456789012.5"`},
		{"string", "'Zürich, 東京 and more'", "'Zürich, 東京 and more'", texts, `"Zürich, 東京 and more"`},
		{"binary", "X'00FF'", `'\x00\xFF'::BLOB`, arrow.BinaryTypes.Binary, `"AP8="`},
		{"date", "DATE'1969-12-31'", "DATE '1969-12-31'", arrow.FixedWidthTypes.Date32, `"1969-12-31"`},
		{"timestamp", "TIMESTAMP'2024-02-29 09:30:00.000001'", "TIMESTAMPTZ '2024-02-29 09:30:00.000001+00'",
			&arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}, `"2024-02-29T09:30:00.000001Z"`},
		{"timestamp_ntz", "TIMESTAMP_NTZ'1969-12-31 23:59:59.5'", "TIMESTAMP '1969-12-31 23:59:59.5'",
			&arrow.TimestampType{Unit: arrow.Microsecond}, `"1969-12-31T23:59:59.5"`},
		{"array", "array(array(1, NULL), array(), NULL)", "[[1, NULL], [], NULL]", arrow.ListOf(arrow.ListOf(int32s)), "[[1, null], [], null]"},
		{"struct", "named_struct('x', 1, 'y', string(NULL))", "{x: 1, y: NULL::VARCHAR}", point, `{"x": 1, "y": null}`},
		{"map", "map('k', named_struct('x', 1, 'y', 'v'), 'n', NULL)", "MAP {'k': {x: 1, y: 'v'}, 'n': NULL}", arrow.MapOf(texts, point),
			`[{"key": "k", "value": {"x": 1, "y": "v"}}, {"key": "n", "value": null}]`},
	}
)

// valueAndNull is a query in either dialect.
func valueAndNull(value string) string {
	return "SELECT CASE WHEN n = 0 THEN " + value + " END AS c FROM (VALUES (0), (1)) AS t(n)"
}

// expectInFlint compares a file with the rows that Flint makes of a literal, which involves no file.
func (p *peers) expectInFlint(path, value string) {
	p.Helper()
	const summary = "SELECT concat_ws(' ', max(typeof(c)), count(*), count(c), max(hex(string(c)))) FROM "
	if got, want := p.askFlint(summary+"'"+path+"'"), p.askFlint(summary+"("+valueAndNull(value)+")"); got != want {
		p.Errorf("%s: Flint read %s, want %s", path, got, want)
	}
}

func TestParquetWithDuckDB(t *testing.T) {
	p := openPeers(t)
	for _, s := range samples {
		for _, codec := range []string{"snappy", "zstd", "gzip", "lz4_raw", "uncompressed"} {
			p.inDuckDB(fmt.Sprintf("COPY (%s) TO '$DIR/%s.parquet' (COMPRESSION %s)", valueAndNull(s.duckDB), s.name, codec))
			p.expectInFlint("$DIR/"+s.name+".parquet", s.flint)

			p.inFlint(fmt.Sprintf("COPY (%s) TO '$DIR/ours.parquet' (compression '%s')", valueAndNull(s.flint), codec))
			// The filter puts the file's statistics to use.
			got := p.askDuckDB("SELECT list(typeof(c) || c::VARCHAR) FROM '$DIR/ours.parquet' WHERE c IS NULL OR c = " + s.duckDB)
			if want := p.askDuckDB("SELECT list(typeof(c) || c::VARCHAR) FROM (" + valueAndNull(s.duckDB) + ")"); got != want {
				t.Errorf("%s, %s: DuckDB read %s, want %s", s.name, codec, got, want)
			}
		}
	}
}

func TestParquetWithArrow(t *testing.T) {
	p := openPeers(t)
	for _, s := range samples {
		want, _, err := array.FromJSON(memory.DefaultAllocator, s.arrowType, strings.NewReader("["+s.json+", null]"))
		p.check(err)
		var file bytes.Buffer
		schema := arrow.NewSchema([]arrow.Field{{Name: "c", Type: s.arrowType, Nullable: true}}, nil)
		p.check(pqarrow.WriteTable(array.NewTableFromSlice(schema, [][]arrow.Array{{want}}), &file, 10, nil, pqarrow.DefaultWriterProps()))
		p.check(os.WriteFile(p.dir+"/"+s.name+".parquet", file.Bytes(), 0o666))
		p.expectInFlint("$DIR/"+s.name+".parquet", s.flint)

		p.inFlint("COPY (" + valueAndNull(s.flint) + ") TO '$DIR/ours.parquet'")
		data, err := os.ReadFile(p.dir + "/ours.parquet")
		p.check(err)
		table, err := pqarrow.ReadTable(t.Context(), bytes.NewReader(data), nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
		p.check(err)
		got := table.Column(0).Data().Chunk(0)
		gotJSON, _ := json.Marshal(got)
		wantJSON, err := json.Marshal(want)
		if p.check(err); got.DataType().ID() != s.arrowType.ID() || !bytes.Equal(gotJSON, wantJSON) {
			t.Errorf("%s: arrow-go read %s %s, want %s", s.name, got.DataType(), gotJSON, wantJSON)
		}
	}
}

// Parquet has no types for Spark's intervals, so they are stored as Spark stores them: as months and microseconds.
func TestIntervalsAreIntegersToOthers(t *testing.T) {
	p := openPeers(t)
	p.inFlint("COPY (SELECT INTERVAL '1-2' YEAR TO MONTH AS a, INTERVAL '3' SECOND AS b) TO '$DIR/ours.parquet'")
	if got := p.askDuckDB("SELECT [a, b] FROM '$DIR/ours.parquet'"); got != "[14, 3000000]" {
		t.Errorf("DuckDB read %s", got)
	}
	p.inDuckDB("COPY (SELECT CASE WHEN range = 0 THEN INTERVAL '1 month 2 days 3 seconds' END AS c FROM range(2)) TO '$DIR/theirs.parquet'")
	p.expectInFlint("$DIR/theirs.parquet", "make_interval(0, 1, 0, 2, 0, 0, 3)")
}
