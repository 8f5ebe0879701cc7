package e2e

import (
	"database/sql"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/flint/flint"
	"github.com/flint/flint/types"

	fn "github.com/flint/flint/functions"
)

type place struct {
	City string
	Zip  *int16
}

type everything struct {
	ID      int64 `flint:"key"`
	Small   uint8
	Ratio   float32
	Flag    sql.Null[bool]
	Text    *string
	Bytes   []byte
	At      time.Time
	Day     time.Time `flint:"day,date"`
	Wait    time.Duration
	Price   types.BigDecimal `flint:"price,decimal(12,2)"`
	Huge    types.BigDecimal `flint:"huge,decimal(38,0)"`
	Home    place
	Visited []*place
	Counts  map[string][]int32
}

func samples(t *testing.T) []everything {
	day, number := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC), func(s string) types.BigDecimal { return must(types.ParseBigDecimal(s))(t) }
	return []everything{
		{
			1, 255, 1.5, sql.Null[bool]{V: true, Valid: true}, new("a string of over twelve bytes"), []byte{0, 1}, day.Add(time.Microsecond), day,
			-time.Minute, number("-12.50"), number("99999999999999999999999999999999999999"), place{"Oslo", new(int16(7))},
			[]*place{nil, {City: "Lima"}}, map[string][]int32{"a": {1, 2}, "b": nil, "c": {}},
		},
		{At: day, Day: day, Price: number("0.00")},
	}
}

func TestValuesComeBackAsTheyWent(t *testing.T) {
	s, ctx, want := open(t), t.Context(), samples(t)
	df := flint.FromSlice(s, want)
	reader := must(df.Arrow(ctx))(t)
	defer reader.Release()
	for way, frame := range map[string]*flint.DataFrame{
		"at once": df, "through a shuffle": df.Repartition(3).OrderBy(fn.Col("key").Desc()),
		"through Arrow":   must(flint.FromArrow(s, reader))(t),
		"through Parquet": must(df.Checkpoint(ctx, t.TempDir()))(t),
		"through a Map":   flint.Map(flint.As[everything](df), func(e everything) (everything, error) { return e, nil }).DataFrame(),
	} {
		if got := must(flint.Collect[everything](ctx, frame))(t); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\ngot  %+v\nwant %+v", way, got, want)
		}
	}
	wantRows(t, df.Limit(1).SelectExpr("typeof(small)", "string(day)", "price * 2", "visited[1].city", "counts['a'][1]"),
		"[[smallint 2024-02-29 -25.00 Lima 2]]")
}

func TestMismatchesAreNamed(t *testing.T) {
	s, ctx := open(t), t.Context()
	_, err := flint.Collect[place](ctx, s.SQL("SELECT 'x' AS city, 1.5D AS zip"))
	wantClass(t, err, "CANNOT_UP_CAST_DATATYPE", "zip", "Zip", "double", "int16")
	_, err = flint.Collect[place](ctx, s.SQL("SELECT string(NULL) AS city, 1S AS zip"))
	wantClass(t, err, "NOT_NULL_ASSERT_VIOLATION", "city", "City")
	_, err = flint.Collect[place](ctx, s.SQL("SELECT 'x' AS city"))
	wantClass(t, err, "UNRESOLVED_COLUMN", "Zip")
	_, err = flint.Collect[int64](ctx, open(t, flint.Conf("spark.driver.maxResultSize", "1m")).Range(0, 1<<40))
	wantClass(t, err, "RESULT_TOO_LARGE", "spark.driver.maxResultSize")
}

func TestArrowTypesOfOtherWriters(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "u", Type: arrow.PrimitiveTypes.Uint64}, {Name: "u", Type: arrow.LargeListOf(arrow.BinaryTypes.StringView)},
		{Name: "d", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}},
		{Name: "t", Type: &arrow.TimestampType{Unit: arrow.Nanosecond}},
	}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[]`))
	must(0, err)(t)
	var columns []arrow.Array
	for i, text := range []string{`[0, "18446744073709551615", null]`, `[["x"], ["y", null], null]`, `["p", null, "q"]`, `[0, -1, null]`} {
		column, _, err := array.FromJSON(memory.DefaultAllocator, schema.Field(i).Type, strings.NewReader(text))
		columns = append(columns, must(column, err)(t))
	}
	sliced := array.NewRecordBatch(schema, columns, 3).NewSlice(1, 3)
	df := must(flint.FromArrow(open(t), must(array.NewRecordReader(schema, []arrow.RecordBatch{record, sliced}))(t)))(t)
	wantRows(t, df, "[[18446744073709551615 [y <nil>] <nil> 1969-12-31 23:59:59.999999 +0000 UTC] [<nil> <nil> q <nil>]]")
}

func TestLeavingRowsStopsTheQuery(t *testing.T) {
	s := open(t, flint.Cores(1))
	for id, err := range flint.Rows[int64](t.Context(), s.Range(0, 1<<50)) {
		wantRows(t, s.Range(0, 2), "[[0] [1]]") // a query inside the loop gets the only core
		if must(id, err)(t) == 2 {
			break
		}
	}
	if used, _ := s.MemoryInUse(); used != 0 {
		t.Errorf("%d bytes are still in use", used)
	}
}
