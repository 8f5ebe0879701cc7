package folder

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// settings takes keys and values in turn. The time zone is UTC.
func settings(t testing.TB, pairs ...string) (s conf.Settings) {
	pairs = append(pairs, "spark.sql.session.timeZone", "UTC")
	for i := 0; i < len(pairs); i += 2 {
		var err error
		if s, err = s.With(pairs[i], pairs[i+1]); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func save(t testing.TB, name string, data []byte) []string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return []string{path}
}

// lines returns each row as its values between bars.
func lines(batch *vector.Batch) (rows []string) {
	for row := range batch.Len {
		var cells []string
		for _, column := range batch.Columns {
			cells = append(cells, string(cast.AppendText(nil, time.UTC, column, row)))
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return rows
}

const testBudget = 64 << 20

// read returns the columns and rows of some files, with no more skipped than the predicates let a source skip.
func read(t testing.TB, r Request, predicates ...format.Predicate) (schema types.Schema, rows []string, err error) {
	source, err := NewOpener().Open(t.Context(), r)
	if err != nil {
		return nil, nil, err
	}
	budget := memory.NewBudget(testBudget)
	arena := budget.NewArena("a test")
	defer budget.Close()
	defer arena.Release()
	source.Statistics()
	scan := &format.Scan{Columns: source.Schema(), Predicates: predicates, BatchRows: 37}
	splits, err := source.Splits(t.Context(), scan)
	if err != nil {
		return nil, nil, err
	}
	reader, err := source.NewReader(scan, arena)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = reader.Close() }()
	for _, split := range splits {
		if err := reader.Open(t.Context(), split); err != nil {
			return nil, nil, err
		}
		for len(rows) < 1e6 { // a damaged file may claim any number
			batch, err := next(reader, len(scan.Columns))
			if err != nil {
				return nil, nil, err
			} else if batch.Len == 0 {
				break
			}
			rows = append(rows, lines(batch)...)
		}
	}
	return scan.Columns, rows, nil
}

func next(reader format.Reader, columns int) (_ *vector.Batch, err error) {
	batch := &vector.Batch{Columns: make([]*vector.Vector, columns)}
	batch.Len, err = reader.Next()
	for i := 0; i < columns && err == nil && batch.Len > 0; i++ {
		batch.Columns[i], err = reader.Column(i, nil, false)
	}
	return batch, err
}

// encode returns a file that has a piece for each of the batches.
func encode(t testing.TB, encoding format.Encoding, batches ...*vector.Batch) []byte {
	var out strings.Builder
	encoder, file := encoding.NewEncoder(nil), encoding.NewFile()
	for _, batch := range batches {
		piece, err := encoder.Encode(batch)
		if err == nil {
			err = file.Append(&out, piece)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := file.Finish(&out); err != nil {
		t.Fatal(err)
	}
	return []byte(out.String())
}
