package avro

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"slices"
	"time"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/sequential"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// batchRows is how many records are decoded at a time, and bufferSize how many bytes are read.
const batchRows, bufferSize = 1024, 1 << 20

type file struct {
	records *ocf.Reader
	schema  types.Schema
	// isLegacy is set if old dates are in the calendar of Spark 2.
	isLegacy bool
}

func open(_ context.Context, input *io.SectionReader) (sequential.File, error) {
	records, err := ocf.NewReader(bufio.NewReaderSize(input, int(min(input.Size(), bufferSize))))
	if err != nil {
		return nil, err
	}
	f := &file{records: records}
	t, err := sqlType(records.Schema().Root().ExpandReferences(), "")
	if err == nil && (t.Kind() != types.KindStruct || len(t.Fields()) == 0) {
		err = format.ErrType.Errorf("its values are of type %s, and not records with fields", t)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	f.schema = t.Fields()
	_, f.isLegacy = records.Metadata()["org.apache.spark.legacyDateTime"]
	if version := records.Metadata()["org.apache.spark.version"]; len(version) > 1 && string(version[:2]) == "2." {
		f.isLegacy = true
	}
	return f, nil
}

func (f *file) Schema() types.Schema { return f.schema }

func (f *file) Close() { _ = f.records.Close() } // it only frees the codec

func (f *file) Next(columns []int) (*vector.Batch, error) {
	batch := &vector.Batch{}
	for _, at := range columns {
		batch.Columns = append(batch.Columns, vector.New(f.schema[at].Type))
	}
	record := map[string]any{}
	for batch.Len < batchRows {
		clear(record)
		err := f.records.Decode(&record)
		if errors.Is(err, io.EOF) && batch.Len > 0 {
			break
		} else if err != nil {
			return nil, err
		}
		for i, at := range columns {
			if err := f.appendValue(batch.Columns[i], record[f.schema[at].Name]); err != nil {
				return nil, fmt.Errorf("the column %s: %w", f.schema[at].Name, err)
			}
		}
		batch.Len++
	}
	return batch, nil
}

// appendValue takes a value as the library decodes it.
func (f *file) appendValue(v *vector.Vector, value any) error {
	switch x := value.(type) {
	case nil:
		v.AppendNulls(1)
	case bool:
		vector.AppendValue(v, x)
	case int32:
		appendInteger(v, int64(x))
	case int64:
		appendInteger(v, x)
	case float32:
		if v.Type == types.Double {
			vector.AppendValue(v, float64(x))
		} else {
			vector.AppendValue(v, x)
		}
	case float64:
		vector.AppendValue(v, x)
	case string:
		v.AppendString(x)
	case []byte:
		v.AppendBytes(x)
	case [16]byte:
		v.AppendBytes(x[:])
	case avro.Duration:
		bytes := x.Bytes()
		v.AppendBytes(bytes[:])
	case time.Duration:
		if !calendar.IsTimeOfDay(x.Microseconds()) {
			return fmt.Errorf("%s is no time of day", x)
		}
		appendInteger(v, x.Microseconds())
	case time.Time:
		return f.appendTime(v, x)
	case *big.Rat:
		return appendDecimal(v, x)
	case []any:
		return f.appendElements(v, x)
	case map[string]any:
		return f.appendEntries(v, x)
	default:
		return fmt.Errorf("a value cannot be read as %s", v.Type)
	}
	return nil
}

func appendInteger(v *vector.Vector, value int64) {
	if v.Layout() == vector.Int32 {
		vector.AppendValue(v, int32(value))
	} else {
		vector.AppendValue(v, value)
	}
}

func (f *file) appendTime(v *vector.Vector, t time.Time) error {
	const lastOldDateYear, lastOldTimeYear = 1582, 1899
	if f.isLegacy && (t.Year() <= lastOldDateYear || v.Type == types.Timestamp && t.Year() <= lastOldTimeYear) {
		return types.UnsupportedFeature.Errorf("the year %d is in the calendar of Spark 2", t.Year())
	}
	if v.Type == types.Date {
		appendInteger(v, calendar.FloorDiv(t.Unix(), calendar.Day/calendar.Second))
		return nil
	}
	if time.UnixMicro(t.UnixMicro()).Unix() != t.Unix() {
		return fmt.Errorf("a value is out of the range of %s", v.Type)
	}
	appendInteger(v, t.UnixMicro())
	return nil
}

func appendDecimal(v *vector.Vector, value *big.Rat) error {
	digits, _, err := decimal.ParseExact([]byte(value.FloatString(v.Type.Scale())))
	if err != nil || !digits.Fits(v.Type.Precision()) {
		return fmt.Errorf("a value has more digits than %s", v.Type)
	}
	if v.Layout() == vector.Int128 {
		vector.AppendValue(v, digits)
	} else {
		vector.AppendValue(v, int64(digits.Lo))
	}
	return nil
}

func (f *file) appendElements(v *vector.Vector, elements []any) error {
	vector.AppendValue(v, vector.Span{Offset: int32(v.Children[0].Len()), Len: int32(len(elements))})
	for _, element := range elements {
		if err := f.appendValue(v.Children[0], element); err != nil {
			return err
		}
	}
	return nil
}

// appendEntries takes a record, or a map, whose keys it sorts since the library has lost their order.
func (f *file) appendEntries(v *vector.Vector, entries map[string]any) error {
	if v.Type.Kind() == types.KindStruct {
		row := v.Grow(1)
		for i, field := range v.Type.Fields() {
			v.Children[i].Truncate(row)
			if err := f.appendValue(v.Children[i], entries[field.Name]); err != nil {
				return err
			}
		}
		return nil
	}
	vector.AppendValue(v, vector.Span{Offset: int32(v.Children[0].Len()), Len: int32(len(entries))})
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		v.Children[0].AppendString(key)
		if err := f.appendValue(v.Children[1], entries[key]); err != nil {
			return err
		}
	}
	return nil
}
