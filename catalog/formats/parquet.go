package formats

import (
	"context"

	"github.com/flint/flint/catalog/files"
	"github.com/flint/flint/catalog/parquet"
	"github.com/flint/flint/internal/conf"
)

// openParquet gives a spec its format and, unless the request has them, the columns of its files.
func (f *Formats) openParquet(ctx context.Context, r Request, spec *files.Spec, options *files.Options) (err error) {
	format := parquet.NewFormat(&f.footers)
	spec.Format = format
	if r.Schema == nil {
		merge := options.Bool("mergeSchema", options.Bool("detect", false) || conf.MergeSchema.Get(r.Settings))
		spec.Data, err = format.Schema(ctx, spec.Files, merge)
	}
	return err
}
