package delta

import (
	"encoding/binary"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

const sampleCommit = `{"commitInfo":{"inCommitTimestamp":5,"operationParameters":{"a":1}}}
{"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":["columnMapping"],"writerFeatures":["columnMapping"]}}
{"metaData":{"id":"x","format":{"provider":"parquet"},"partitionColumns":["p"],"configuration":{"delta.columnMapping.mode":"id"},` +
	`"schemaString":"{\"type\":\"struct\",\"fields\":[{\"name\":\"p\",\"type\":\"date\"},{\"name\":\"d\",\"type\":\"decimal(20,2)\"},` +
	`{\"name\":\"m\",\"type\":{\"type\":\"map\",\"keyType\":\"string\",\"valueType\":\"long\",\"valueContainsNull\":false}}]}"}}
{"add":{"path":"p=a%20b/f","partitionValues":{"p":null},"size":9,"stats":"{\"numRecords\":2,\"minValues\":{\"d\":1.5},\"nullCount\":{\"d\":0}}"}}
{"remove":{"path":"file:/g","deletionVector":{"storageType":"u","pathOrInlineDv":"ab^-aqEH.-t@S}K{vb[*k^","offset":1}}}
{"txn":{"appId":"a","version":1}}
{"domainMetadata":{"domain":"d","configuration":"","removed":false}}`

// FuzzLog wants no panic from any commit, and the same files from its checkpoint as from itself.
func FuzzLog(f *testing.F) {
	f.Add([]byte(sampleCommit))
	f.Fuzz(func(t *testing.T, data []byte) {
		actions, err := parseActions(t.Context(), data)
		if err != nil {
			return
		}
		s := (&snapshot{log: log{write.Local("/table")}, version: -1}).after([][]action{actions})
		if s.complete() != nil {
			return
		}
		_, _ = s.definition.constraints()
		for _, file := range s.files {
			file.estimatedRows()
			_, _ = file.DeletionVector.location(s.Path)
			for _, column := range s.definition.schema {
				boundsOf([]columnStats{parseStats(file.Stats).column(column.Name)}, column.Type)
			}
		}
		if got := throughCheckpoint(t, s); !slices.EqualFunc(got.files, s.files, func(a, b liveFile) bool { return a.key == b.key }) {
			t.Errorf("the checkpoint has %d files, and the commit %d", len(got.files), len(s.files))
		}
	})
}

func throughCheckpoint(t *testing.T, s *snapshot) *snapshot {
	state, _ := s.state(time.Now())
	data, err := encodeCheckpoint(state)
	if err != nil {
		t.Fatal(err)
	}
	file := storage.NewFS(fstest.MapFS{"c": {Data: data}}).File(store.Info{Path: "c", Size: int64(len(data))})
	actions, err := readParquetActions(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	return s.fromCheckpoint(0, actions)
}

func vectorBytes(t testing.TB, rows *roaring64.Bitmap) []byte {
	data, err := rows.ToBytes()
	if err != nil {
		t.Fatal(err)
	}
	const magic = 1681511377
	return append(binary.LittleEndian.AppendUint32(nil, magic), data...)
}

// FuzzDeletionVector wants one that is taken to ascend, and to have as many rows as the log says.
func FuzzDeletionVector(f *testing.F) {
	runs := roaring64.BitmapOf(1 << 40)
	runs.AddRange(10, 70_000)
	runs.RunOptimize()
	f.Add(vectorBytes(f, roaring64.BitmapOf(3, 4, 7)), int64(3))
	f.Add(vectorBytes(f, runs), int64(69_991))
	f.Fuzz(func(t *testing.T, data []byte, cardinality int64) {
		_, _ = folder.UnframeVector(data)
		_, _ = decodeZ85(string(data))
		rows, err := folder.ParseVector(data, cardinality)
		if err != nil || cardinality > 1<<20 {
			return
		}
		if all := rows.ToArray(); !slices.IsSorted(all) || len(slices.Compact(all)) != int(cardinality) {
			t.Errorf("a vector of %d rows gave %v", cardinality, all)
		}
	})
}

func TestZ85(t *testing.T) {
	// This is the example in the specification of Z85.
	got, err := decodeZ85("HelloWorld")
	if want := []byte{0x86, 0x4F, 0xD2, 0x6F, 0xB5, 0x59, 0xF7, 0x5B}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %x, %v", got, err)
	}
	for _, text := range []string{"Hell", "Hel o", "#####"} {
		if _, err := decodeZ85(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}

func TestMisleadingBoundsRuleOutNoRow(t *testing.T) {
	for _, c := range []struct {
		t               types.Type
		low, high       string
		inside, outside string
	}{
		{types.Timestamp, "2020-01-01T00:00:00.001Z", "2020-01-01T01:00:00.002+01:00", "2020-01-01 00:00:00.002999", "2020-01-01 00:00:00.004"},
		{types.String, "a", "abc", "abcd", "abd"},
		{types.String, "a", "abc\uFFFD", "abc😀", "abd"},
		{types.Double, "1", "2", "NaN", "0.9"},
		{types.Double, "0.7", "0.7", "0.699999988079071", "0.69"},
		{types.Decimal(25, 3), "1.2345678901234568e21", "1.2345678901234568e21", "1234567890123456789012.347", "1234567890124456789012"},
		{types.Decimal(38, 0), "0", "9223372036854775807", "99999999999999999999", "-1"},
		{types.BigInt, "9007199254740993", "9007199254740993", "9007199254740993", "9007199254740992"},
	} {
		bounds := boundsOf([]columnStats{{low: []byte(c.low), high: []byte(c.high), rows: 1}}, c.t).At(0)
		for text, want := range map[string]bool{c.inside: true, c.outside: false} {
			value, err := cast.Constant(utc(), vector.ConstantText(types.String, text), c.t, cast.Store)
			if err != nil {
				t.Fatal(err)
			}
			if got := (format.Predicate{Operator: format.Equal, Values: value}).MayHold(bounds); got != want {
				t.Errorf("a %s from %s to %s may be %s: %v", c.t, c.low, c.high, text, got)
			}
		}
	}
}
