package folder

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func foreignBytes[T any](t *testing.T, rows []T, options ...parquet.WriterOption) []byte {
	var out bytes.Buffer
	if err := parquet.Write(&out, rows, options...); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// withFooter returns a file with a change to its footer.
func withFooter(t *testing.T, data []byte, change func(*pq.FileMetaData)) []byte {
	end := len(data) - 8
	start := end - int(binary.LittleEndian.Uint32(data[end:]))
	var footer pq.FileMetaData
	if err := thrift.Unmarshal(new(thrift.CompactProtocol), data[start:end], &footer); err != nil {
		t.Fatal(err)
	}
	change(&footer)
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &footer)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(data[:start], encoded, binary.LittleEndian.AppendUint32(nil, uint32(len(encoded))), []byte("PAR1"))
}

func TestSkippingInTheOldCalendar(t *testing.T) {
	type row struct {
		Day int32 `parquet:"day,date,dict"`
		At  int64 `parquet:"at,timestamp(microsecond)"`
	}
	// The Julian 1000-02-29 becomes March 1, so its evening comes after the next stored value.
	const leapDay = -354221
	rows := []row{{leapDay - 1, leapDay*calendar.Day + 23*calendar.Hour}, {leapDay + 1, (leapDay + 1) * calendar.Day}}
	paths := save(t, "spark2.parquet", foreignBytes(t, rows, parquet.BloomFilters(parquet.SplitBlockFilter(20, "day")),
		parquet.KeyValueMetadata("org.apache.spark.version", "2.4.8"), parquet.KeyValueMetadata("org.apache.spark.timeZone", "UTC")))
	march := calendar.Days(1000, 3, 1)
	for _, predicate := range []format.Predicate{
		{Column: "day", Values: vector.ConstantInteger(types.Date, march-1)},
		{Column: "at", Values: vector.ConstantInteger(types.Timestamp, march*calendar.Day)},
		{Column: "at", Operator: format.Greater, Values: vector.ConstantInteger(types.Timestamp, march*calendar.Day)},
	} {
		_, got, err := read(t, Request{Paths: paths}, predicate)
		if err != nil {
			t.Fatal(err)
		}
		expectRows(t, got, []string{"1000-02-28|1000-03-01 23:00:00", "1000-03-01|1000-03-01 00:00:00"})
	}
}

func TestChunkStatisticsOfPolarsAreNotUsed(t *testing.T) {
	type row struct {
		X *int64 `parquet:"x"`
	}
	data := foreignBytes(t, []row{{new(int64(-5))}, {nil}, {new(int64(1))}})
	for writer, want := range map[string]int{"Polars": 3, "Polars (python) version 1.44.0": 3, "another": 0} {
		paths := save(t, "wrong.parquet", withFooter(t, data, func(footer *pq.FileMetaData) {
			footer.CreatedBy = writer
			statistics := &footer.RowGroups[0].Columns[0].MetaData.Statistics
			statistics.MinValue, statistics.NullCount = statistics.MaxValue, 3
		}))
		for _, predicate := range []format.Predicate{
			{Column: "x", Operator: format.Less, Values: vector.ConstantInteger(types.BigInt, 0)},
			{Column: "x", Operator: format.IsNotNull},
		} {
			if _, got, err := read(t, Request{Paths: paths}, predicate); err != nil || len(got) != want {
				t.Errorf("%s: read %v, want %d rows; error %v", writer, got, want, err)
			}
		}
	}
}
