package remote

import (
	"cmp"
	"context"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/engine"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/arrowio"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// maxUpload keeps a plan well within the 128 MiB that a server takes by default.
const maxUpload = 64 << 20

// upload returns the rows of a local source as an Arrow stream of one batch, which is what Spark reads.
func (t *translator) upload(source catalog.Source) []byte {
	rows := vector.NewBatch(nil, mapped(source.Schema(), func(f types.Field) types.Type { return f.Type }))
	if t.withRows && t.err == nil {
		t.err = readInto(t.ctx, rows, source, maxUpload-t.uploaded)
		t.uploaded += rows.Size()
	}
	if t.err != nil {
		return nil
	}
	stream, err := arrowio.Encode(source.Schema(), rows)
	t.fail(err)
	return stream
}

// readInto appends all the rows of a source, unless they take more than so many bytes.
func readInto(ctx context.Context, rows *vector.Batch, source catalog.Source, room int64) (err error) {
	scan := &format.Scan{Columns: source.Schema(), BatchRows: 2048}
	splits, err := source.Splits(ctx, scan)
	if err != nil {
		return err
	}
	reader, err := source.NewReader(scan, nil)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, reader.Close()) }()
	for _, split := range splits {
		if err := reader.Open(ctx, split); err != nil {
			return err
		}
		for {
			n, err := appendRun(rows, reader)
			if err = cmp.Or(err, context.Cause(ctx)); err != nil {
				return err
			} else if rows.Size() > room {
				return engine.CannotTravel("local data of over 64 MiB", "it would be part of the plan; put it on Spark's storage")
			} else if n == 0 {
				break
			}
		}
	}
	return nil
}

func appendRun(rows *vector.Batch, reader format.Reader) (n int, err error) {
	if n, err = reader.Next(); n == 0 || err != nil {
		return 0, err
	}
	run := &vector.Batch{Len: n, Columns: make([]*vector.Vector, len(rows.Columns))}
	for i := range run.Columns {
		if run.Columns[i], err = reader.Column(i, nil, false); err != nil {
			return 0, err
		}
	}
	rows.AppendAll(run)
	return n, nil
}
