package formats

import (
	"context"
	"fmt"
	"strings"

	"github.com/flint/flint/catalog/files"
	"github.com/flint/flint/catalog/parquet"
	"github.com/flint/flint/internal/conf"
)

// openParquet gives a spec its format and, unless the request has them, the columns of its files.
func (f *Formats) openParquet(ctx context.Context, r Request, spec *files.Spec, options *files.Options) (err error) {
	format := f.setParquetFormat(r, spec, options)
	merge := options.Bool("mergeSchema", options.Bool("detect", false) || conf.MergeSchema.Get(r.Settings))
	for _, file := range spec.Files {
		if file.Size == 0 {
			r.Warn(file.Path + " is empty, and was skipped")
		}
	}
	if r.Schema != nil {
		return nil
	}
	spec.Data, err = format.Schema(ctx, spec.Files, merge, spec.Skip)
	if err == nil && spec.Data == nil {
		return errNoSchema.Errorf("%s holds no Parquet to take columns from", strings.Join(r.Paths, ", "))
	}
	return err
}

func (f *Formats) setParquetFormat(r Request, spec *files.Spec, options *files.Options) *parquet.Format {
	reading := parquet.NewOptions(options, r.Settings)
	format := parquet.NewFormat(&f.footers, reading)
	spec.Format = format
	spec.Settings += fmt.Sprint(reading)
	spec.Skip = files.NewSkipper(options, r.Settings, r.Warn)
	return format
}
