package folder

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// foreignRow is written by another library, in encodings that Flint does not write.
type foreignRow struct {
	ID       int64   `parquet:"id,delta"`
	Even     int32   `parquet:"even,plain"`
	Name     string  `parquet:"name,delta"`
	Ratio    float64 `parquet:"ratio,split"`
	Unsigned uint32  `parquet:"unsigned"`
	Maybe    *string `parquet:"maybe,dict"`
	List     []int32 `parquet:"list"`
}

const foreignRows = 3000

func foreignFile(t *testing.T, options ...parquet.WriterOption) (paths, want []string) {
	var out bytes.Buffer
	w := parquet.NewGenericWriter[foreignRow](&out, append(options, parquet.PageBufferSize(512), parquet.MaxRowsPerRowGroup(1000),
		parquet.BloomFilters(parquet.SplitBlockFilter(20, "even")))...)
	for i := range foreignRows {
		row := foreignRow{int64(i), int32(i % 50 * 2), fmt.Sprintf("name %04d", i), 0.5, uint32(i) << 20, nil, nil}
		ratio, maybe, list := "0.5", "null", "[]"
		if i == 1500 {
			row.Ratio, ratio = math.NaN(), "NaN"
		}
		if i%3 > 0 {
			row.Maybe, maybe, row.List, list = new("x"), "x", []int32{7, int32(i)}, fmt.Sprintf("[7, %d]", i)
		}
		want = append(want, fmt.Sprintf("%d|%d|%s|%s|%d|%s|%s", i, row.Even, row.Name, ratio, row.Unsigned, maybe, list))
		if _, err := w.Write([]foreignRow{row}); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return save(t, "foreign.parquet", out.Bytes()), want
}

func TestParquetFromAnotherWriter(t *testing.T) {
	for _, options := range [][]parquet.WriterOption{
		{parquet.DataPageVersion(1), parquet.Compression(&parquet.Brotli)},
		{parquet.DataPageVersion(2), parquet.Compression(&parquet.Lz4Raw)},
		{parquet.DataPageVersion(2), parquet.Compression(&parquet.Gzip)},
	} {
		paths, want := foreignFile(t, options...)
		_, got, err := read(t, Request{Paths: paths})
		if err != nil {
			t.Fatal(err)
		}
		expectRows(t, got, want)
	}
}

func TestStatisticsSkipOnlyWhatCannotMatch(t *testing.T) {
	paths, all := foreignFile(t)
	for _, c := range []struct {
		name      string
		predicate format.Predicate
		// match is a row that must be read, or -1, and most is how many may be.
		match, most int
	}{
		{"page index", format.Predicate{Column: "id", Values: vector.ConstantInteger(types.BigInt, 1234)}, 1234, 200},
		{"prefix", format.Predicate{Column: "name", Operator: format.StartsWith, Values: vector.ConstantText(types.String, "name 25")}, 2599, 300},
		{"Bloom filter, absent", format.Predicate{Column: "even", Values: vector.ConstantInteger(types.Int, 33)}, -1, 0},
		{"Bloom filter, present", format.Predicate{Column: "even", Values: vector.ConstantInteger(types.Int, 34)}, 17, foreignRows},
		{"unsigned", format.Predicate{Column: "unsigned", Operator: format.Greater, Values: vector.ConstantInteger(types.BigInt, 2998<<20)}, 2999, 200},
		{"NaN is greatest", format.Predicate{Column: "ratio", Operator: format.Greater, Values: vector.ConstantOf(types.Double, 1.0)}, 1500, foreignRows},
		{"no NULLs", format.Predicate{Column: "id", Operator: format.IsNull}, -1, 0},
	} {
		_, got, err := read(t, Request{Paths: paths}, c.predicate)
		if err != nil || len(got) > c.most || c.match >= 0 && !slices.Contains(got, all[c.match]) {
			t.Errorf("%s: read %d rows, want row %d among at most %d; error %v", c.name, len(got), c.match, c.most, err)
		}
	}
}

func TestDamagedParquetGivesNamedErrors(t *testing.T) {
	sound := smallParquet(t, "none")
	paths := save(t, "damaged.parquet", nil)
	for at := range sound {
		damaged := slices.Clone(sound)
		damaged[at] ^= []byte{0xFF, 0x01, 0x70}[at%3]
		if err := os.WriteFile(paths[0], damaged, 0o666); err != nil {
			t.Fatal(err)
		}
		_, _, err := read(t, Request{Paths: paths})
		checkNamed(t, err)
	}
}

func TestPageCannotClaimMoreThanItCouldHold(t *testing.T) {
	data := smallParquet(t, "snappy")
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &pq.PageHeader{
		Type: pq.DataPage, UncompressedPageSize: 2 * testBudget, CompressedPageSize: 8,
		DataPageHeader: thrift.New(pq.DataPageHeader{NumValues: 40}),
	})
	if err != nil {
		t.Fatal(err)
	}
	copy(data[len("PAR1"):], header)
	if _, _, err := read(t, Request{Paths: save(t, "claim.parquet", data)}); !errors.Is(err, storage.ErrRead) {
		t.Errorf("got %v, want the page refused before memory is asked for", err)
	}
}

// Each part is read by a reader of its own, last part first, and all at once hold the one page that they share.
func TestARowGroupDividesIntoParts(t *testing.T) {
	type row struct {
		ID int64 `parquet:"id,plain"`
	}
	rows, out := make([]row, 90_000), bytes.Buffer{}
	for i := range rows {
		rows[i].ID = int64(i)
	}
	if err := parquet.Write(&out, rows, parquet.PageBufferSize(1<<24), parquet.Compression(&parquet.Zstd)); err != nil {
		t.Fatal(err)
	}
	source, err := NewOpener().Open(t.Context(), Request{Paths: save(t, "large.parquet", out.Bytes())})
	if err != nil {
		t.Fatal(err)
	}
	scan, budget := &format.Scan{Columns: source.Schema(), BatchRows: 1}, memory.NewBudget(1<<30)
	defer budget.Close()
	splits, err := source.Splits(t.Context(), scan)
	if err != nil || len(splits) != 1 {
		t.Fatalf("there are %d splits: %v", len(splits), err)
	}
	var firsts []string
	for _, part := range slices.Backward(format.Divide(splits[0], 3)) {
		arena := budget.NewArena("a test")
		defer arena.Release()
		reader, _ := source.NewReader(scan, arena)
		defer func() { _ = reader.Close() }()
		if err := reader.Open(t.Context(), part); err != nil {
			t.Fatal(err)
		}
		batch, err := next(reader, 1)
		if err != nil {
			t.Fatal(err)
		}
		firsts = append(firsts, lines(batch)...)
	}
	expectRows(t, firsts, []string{"60000", "30000", "0"})
	if pageBytes := int64(8 * len(rows)); budget.Used() > 2*pageBytes {
		t.Errorf("the readers hold %d bytes for a page of %d", budget.Used(), pageBytes)
	}
}
