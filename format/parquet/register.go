package parquet

import (
	"bytes"
	"context"
	"fmt"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
)

func init() {
	format.Register(&format.Format{
		Name:          "parquet",
		Extensions:    []string{".parquet", ".parq", ".pq"},
		Recognizes:    func(head []byte) bool { return bytes.HasPrefix(head, []byte("PAR1\x15")) },
		Options:       "mergeSchema datetimeRebaseMode int96RebaseMode " + format.MappingOption + " " + NarrowingOption,
		StatesColumns: true,
		NewOpener:     func() format.Opener { return &opener{} },
		NewEncoding:   NewEncoding,
	})
}

// opener keeps the footers that a session has read.
type opener struct{ footers Footers }

// Open reads footers only if the columns are to be found.
func (o *opener) Open(ctx context.Context, r format.Request) (format.Opened, error) {
	options := NewOptions(r.Options, r.Settings)
	f := NewFormat(&o.footers, options)
	merge := r.Options.Bool("mergeSchema", r.Options.Bool("detect", false) || conf.MergeSchema.Get(r.Settings))
	for _, file := range r.Files {
		if file.Size == 0 {
			r.Warn(file.Path + " is empty, and was skipped")
		}
	}
	schema := r.Schema
	if schema == nil {
		schema = r.Found
	}
	if schema == nil {
		var err error
		schema, err = f.Schema(ctx, r.Files, merge, r.Skip)
		if err != nil {
			return format.Opened{}, err
		}
	}
	if schema == nil {
		return format.Opened{}, format.ErrNoSchema.Errorf("%s holds no Parquet to take columns from", r.Place)
	}
	return format.Opened{Decoding: f, Schema: schema, Settings: fmt.Sprint(options)}, nil
}
