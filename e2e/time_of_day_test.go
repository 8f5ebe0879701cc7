package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/flint/flint"
	"github.com/flint/flint/types"
)

func TestTimesInGoAndArrow(t *testing.T) {
	type alarm struct {
		At time.Duration `flint:"at,time"`
	}
	s, ctx := open(t), t.Context()
	df := s.SQL("SELECT TIME'06:30:00.25' AS at")
	reader := must(df.Arrow(ctx))(t)
	defer reader.Release()
	want := alarm{At: 6*time.Hour + 30*time.Minute + 250*time.Millisecond}
	for way, frame := range map[string]*flint.DataFrame{
		"at once":       df,
		"through Go":    flint.FromSlice(s, []alarm{want}),
		"through Arrow": must(flint.FromArrow(s, reader))(t),
	} {
		if got := must(flint.Collect[alarm](ctx, frame))(t); len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %v", way, got)
		}
		texts := must(flint.Collect[struct{ At string }](ctx, frame))(t)
		rows := must(flint.Collect[flint.Row](ctx, frame))(t)
		if got := fmt.Sprint(texts, rows); got != "[{06:30:00.25}] [[06:30:00.25]]" {
			t.Errorf("%s: got %s", way, got)
		}
	}
	for _, outside := range []time.Duration{-time.Nanosecond, 24 * time.Hour} {
		_, err := flint.Collect[flint.Row](ctx, flint.FromSlice(s, []alarm{{At: outside}}))
		if err == nil || !strings.Contains(err.Error(), "does not fit time(6)") {
			t.Errorf("%s gives %v", outside, err)
		}
	}
}

func TestArrowTimesOfEveryUnit(t *testing.T) {
	s := open(t)
	read := func(unit arrow.DataType, value int64) ([]flint.Row, error) {
		schema := arrow.NewSchema([]arrow.Field{{Name: "at", Type: unit}}, nil)
		builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
		switch column := builder.Field(0).(type) {
		case *array.Time32Builder:
			column.Append(arrow.Time32(value))
		case *array.Time64Builder:
			column.Append(arrow.Time64(value))
		}
		reader := must(array.NewRecordReader(schema, []arrow.RecordBatch{builder.NewRecordBatch()}))(t)
		df, err := flint.FromArrow(s, reader)
		if err != nil {
			return nil, err
		}
		return flint.Collect[flint.Row](t.Context(), df)
	}
	units := arrow.FixedWidthTypes
	for unit, perSecond := range map[arrow.DataType]int64{
		units.Time32s: 1, units.Time32ms: 1e3, units.Time64us: 1e6, units.Time64ns: 1e9,
	} {
		if rows, err := read(unit, 3723*perSecond); err != nil || fmt.Sprint(rows) != "[[01:02:03]]" {
			t.Errorf("%s: got %v and %v", unit, rows, err)
		}
		if _, err := read(unit, 86400*perSecond); !errors.Is(err, types.ErrorClass("INVALID_ARROW_DATA")) {
			t.Errorf("%s: a whole day gives %v", unit, err)
		}
	}
}

func TestTimesArePrinted(t *testing.T) {
	df := open(t).SQL("SELECT TIME'06:30:00.25' AS at, 1 AS n")
	for format, want := range map[string]string{
		"jsonl": `{"at":"06:30:00.25","n":1}`, "csv": "06:30:00.25,1", "table": "06:30:00.25",
	} {
		var out strings.Builder
		err := df.Print(t.Context(), &out, flint.PrintOptions{Format: format})
		if err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s: got %s and %v", format, &out, err)
		}
	}
}
