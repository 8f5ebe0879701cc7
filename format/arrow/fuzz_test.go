package arrow

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func FuzzRead(f *testing.F) {
	words := vector.New(types.String)
	words.AppendString("word")
	for _, stream := range []string{"true", "false"} {
		e, err := format.NewEncoding("arrow", types.Schema{{Name: "w", Type: types.String}},
			map[string]string{"stream": stream}, conf.Settings{})
		if err != nil {
			f.Fatal(err)
		}
		piece, err := e.NewEncoder(nil).Encode(&vector.Batch{Len: 1, Columns: []*vector.Vector{words}})
		if err != nil {
			f.Fatal(err)
		}
		var out bytes.Buffer
		file := e.NewFile()
		if err := errors.Join(file.Append(&out, piece), file.Finish(&out)); err != nil {
			f.Fatal(err)
		}
		f.Add(out.Bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := open(t.Context(), io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
		for err == nil && len(file.Schema()) > 0 {
			var batch *vector.Batch
			batch, err = file.Next([]int{0})
			if err == nil && batch.Columns[0].Len() < batch.Len {
				t.Fatalf("a batch of %d rows has %d values", batch.Len, batch.Columns[0].Len())
			}
		}
	})
}
