package e2e

import (
	"bytes"
	"compress/gzip"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/uuid"

	"github.com/flint/flint"
	"github.com/flint/flint/e2e/frametest"
	"github.com/flint/flint/flinttest"
	fn "github.com/flint/flint/functions"
	"github.com/flint/flint/types"
)

func TestSourcesAndMetrics(t *testing.T) { frametest.CheckSourcesAndMetrics(t, open(t)) }

func TestRowsComeBackAsTheyWent(t *testing.T) {
	s := open(t)
	for _, value := range []string{
		"true", "-1Y", "2S", "3", "4L", "1.5F", "double('nan')", "-1.25", "12345678901234567890123.5", "'å'", "'a' COLLATE UTF8_LCASE", "X'00FF'",
		"DATE'1500-02-03'", "TIMESTAMP'2024-02-29 01:02:03.000004'", "TIMESTAMP_NTZ'1960-01-01 23:00:00'", "TIME'10:11:12.5'",
		"INTERVAL '2' YEAR", "INTERVAL '1-2' YEAR TO MONTH", "INTERVAL '3' HOUR", "INTERVAL '-1.5' SECOND", "make_interval(1, 2, 0, 3, 4)",
		`parse_json('{"a": [1]}')`, "NULL", "array(array(1, NULL), NULL, array())", "map(2, map('k', 1.5D), 1, NULL)",
		"named_struct('a', 1, 'a', 'x', 'b', array(named_struct('c', DATE'2020-01-01')))",
	} {
		df := s.SQL("SELECT id, IF(id = 1, NULL, " + value + ") AS v FROM range(3)")
		rows := must(flint.Collect[flint.Row](t.Context(), df))(t)
		t.Run(value, func(t *testing.T) {
			flinttest.EqualInOrder(t, flint.FromRows(s, must(df.Schema(t.Context()))(t), rows), df)
		})
	}
}

func TestValuesOfRows(t *testing.T) {
	s := open(t)
	one := func(t types.Type, value any) *flint.DataFrame {
		return flint.FromRows(s, types.Schema{{Name: "v", Type: t}}, []flint.Row{{value}})
	}
	point := types.Struct(types.Field{Name: "x", Type: types.Int}, types.Field{Name: "y", Type: types.Int})
	type level uint8
	for df, want := range map[*flint.DataFrame]string{
		one(types.TinyInt, level(7)):                                            "7",
		one(types.Int, 8.0):                                                     "8",
		one(types.BigInt, json.Number("9007199254740993")):                      "9007199254740993",
		one(types.Double, json.Number("1e2")):                                   "100.0",
		one(types.Double, 2):                                                    "2.0",
		one(types.Decimal(5, 2), -3):                                            "-3.00",
		one(types.Decimal(5, 2), "1.005"):                                       "1.01",
		one(types.BigInt, new(5)):                                               "5",
		one(types.BigInt, (*int)(nil)):                                          "<nil>",
		one(types.Int, sql.NullInt32{Int32: 6, Valid: true}):                    "6",
		one(types.String, sql.Null[string]{}):                                   "<nil>",
		one(types.String, uuid.Max):                                             "ffffffff-ffff-ffff-ffff-ffffffffffff",
		one(types.Time(0), time.Hour+time.Millisecond):                          "01:00:00",
		one(types.Map(types.String, types.Int), map[string]int{"b": 1, "a": 2}): "{a -> 2, b -> 1}",
		one(point, flint.Row{1, 2}):                                             "{1, 2}",
		one(point, map[string]int{"y": 2}):                                      "{null, 2}",
	} {
		wantRows(t, df.SelectExpr("string(v)"), "[["+want+"]]")
	}
	const misfit = "CANNOT_UP_CAST_DATATYPE"
	for df, class := range map[*flint.DataFrame]types.ErrorClass{
		one(types.TinyInt, 128):                                              misfit,
		one(types.BigInt, uint64(math.MaxUint64)):                            misfit,
		one(types.BigInt, 1.5):                                               misfit,
		one(types.BigInt, 1e17):                                              misfit,
		one(types.TinyInt, 300.0):                                            misfit,
		one(types.Int, json.Number("3000000000")):                            misfit,
		one(types.BigInt, time.Second):                                       misfit,
		one(types.Float, 1e300):                                              misfit,
		one(types.String, 1):                                                 misfit,
		one(types.Null, 1):                                                   misfit,
		one(types.Date, "2024-01-01"):                                        misfit,
		one(types.Interval(types.Day, types.Day), time.Hour):                 misfit,
		one(types.Array(types.Int), []any{1, "a"}):                           misfit,
		one(point, flint.Row{1}):                                             misfit,
		one(point, map[string]any{"z": 1}):                                   misfit,
		one(types.Decimal(3, 1), 100):                                        "CAST_OVERFLOW",
		one(types.Time(6), "noon"):                                           "CAST_INVALID_INPUT",
		one(types.Map(types.Int, types.Int), map[any]any{nil: 1}):            "NULL_MAP_KEY",
		one(types.Map(types.Int, types.Int), map[any]any{1: 1, int64(1): 2}): "DUPLICATED_MAP_KEY",
	} {
		wantError(t, df, class, "column v")
	}
	wantError(t, flint.FromRows(s, point.Fields(), []flint.Row{{1, 2}, {1}}), misfit, "1 values", "2 columns")
	wantError(t, flint.FromRows(s, types.Schema{{Name: "a"}, {Name: "A"}}, nil), "COLUMN_ALREADY_EXISTS")
	wantError(t, flint.FromRows(s, nil, nil), "INVALID_ARGUMENT")
}

func TestARowSourceMayUseItsRowAgain(t *testing.T) {
	var asked string
	schema := types.Schema{{Name: "n", Type: types.Int}, {Name: "unread", Type: types.String}}
	df := flint.FromRowSource(open(t), schema, frametest.Source[flint.Row](func(wanted flint.Pushdown, yield func(flint.Row, error) bool) {
		asked = fmt.Sprint(wanted)
		row := flint.Row{0, nil}
		for n := 1; yield(row, nil) && n < 5; n++ {
			row[0] = n
		}
	}))
	wantRows(t, df.Filter(fn.Col("n").Gt(1)).Select(fn.Col("n")), "[[2] [3] [4]]")
	if asked != "{[n] [{n > [1]}]}" {
		t.Errorf("the source was asked for %s", asked)
	}
}

func TestArrowSources(t *testing.T) {
	s := open(t, flint.Conf("flint.batch.rows", "2"))
	n := arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int64, Nullable: true}
	place := arrow.Field{Name: "place", Type: arrow.StructOf(arrow.Field{Name: "city", Type: arrow.BinaryTypes.String}, n), Nullable: true}
	schemaOf := func(fields ...arrow.Field) *arrow.Schema { return arrow.NewSchema(fields, nil) }
	var asked string
	over := func(failure error, records ...arrow.RecordBatch) *flint.DataFrame {
		return flint.FromArrowSource(s, schemaOf(n, place), frametest.Source[arrow.RecordBatch](
			func(wanted flint.Pushdown, yield func(arrow.RecordBatch, error) bool) {
				asked = fmt.Sprint(wanted)
				for _, record := range records {
					if !yield(record, nil) {
						return
					}
				}
				if failure != nil {
					yield(nil, failure)
				}
			}))
	}
	whole := frametest.Record(t, schemaOf(place, n),
		`[{"n": 1, "place": {"city": "Oslo", "n": 7}}, {"n": 2}, {"n": 3, "place": {"city": "Lima", "n": 8}}]`)
	narrow := frametest.Record(t, schemaOf(n), `[{"n": 4}, {}, {"n": 0}]`)
	wantRows(t, over(nil, whole).Filter(fn.Col("n").Ne(1)).SelectExpr("n", "place.n"), "[[2 <nil>] [3 8]]")
	wantRows(t, over(nil, whole, whole.NewSlice(0, 0), narrow).Filter(fn.Col("n").Gt(1)).Select(fn.Col("n")), "[[2] [3] [4]]")
	if asked != "{[n] [{n > [1]}]}" {
		t.Errorf("the source was asked for %s", asked)
	}
	wantRows(t, over(nil, whole, narrow).GroupBy().Count(), "[[6]]")
	wantRows(t, over(errMine, whole).Select(fn.Col("n")).Limit(1), "[[1]]")
	wantError(t, over(nil, narrow), "INVALID_ARROW_DATA", "called place")
	wrong := frametest.Record(t, schemaOf(arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Float64}), `[{"n": 1}]`)
	wantError(t, over(nil, wrong).Select(fn.Col("n")), "INVALID_ARROW_DATA", "double, not bigint")
	wantError(t, over(nil, nil), "FAILED_EXECUTE_UDF")
	if _, err := over(errMine, whole).Count(t.Context()); !errors.Is(err, errMine) {
		t.Errorf("got %v", err)
	}
}

func TestReadingFromAReader(t *testing.T) {
	s := open(t)
	want := s.SQL("SELECT id, 'å' || id AS name FROM range(3)")
	for _, format := range []string{"parquet", "csv", "json", "arrow"} {
		path := filepath.Join(t.TempDir(), "rows."+strings.Replace(format, "json", "jsonl", 1))
		must(want.Write().File(t.Context(), path))(t)
		content := must(os.ReadFile(path))(t)
		named := s.Read().Format(format).Schema("id BIGINT, name STRING")
		if format == "csv" {
			named = named.Option("header", "true")
		}
		for _, reader := range []flint.Reader{named, s.Read()} {
			df := reader.From(iotest.OneByteReader(bytes.NewReader(content)))
			flinttest.Equal(t, df, want)
			flinttest.Equal(t, df.Intersect(df), want)
		}
	}
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	must(io.WriteString(zipper, "\ufeffa;b\r\n1;x\r\n"))(t)
	must(0, zipper.Close())(t)
	wantRows(t, s.Read().From(&zipped), "[[1 x]]")

	csv := s.Read().Format("csv").Schema("a INT")
	wantRows(t, csv.From(strings.NewReader("1")).Union(csv.From(strings.NewReader("2"))).Union(csv.From(strings.NewReader(""))), "[[1] [2]]")
	broken := csv.From(io.MultiReader(strings.NewReader("1\n"), iotest.ErrReader(errMine)))
	for range 2 {
		if _, err := broken.Count(t.Context()); !errors.Is(err, errMine) {
			t.Errorf("got %v", err)
		}
	}
	wantError(t, csv.From(nil), "INVALID_ARGUMENT")
	wantError(t, csv.From((*bytes.Buffer)(nil)), types.InternalError)
}

func TestAReaderOutlastsACancelledAction(t *testing.T) {
	input, output := io.Pipe()
	df := open(t).Read().Format("csv").From(input)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(output, "a\n")
		cancel()
	}()
	if _, err := df.Count(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	must(io.WriteString(output, "b\n"))(t)
	must(0, output.Close())(t)
	wantRows(t, df, "[[a] [b]]")
}
