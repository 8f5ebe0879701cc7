package folder

import (
	"context"
	"fmt"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/parquet"
	"github.com/flint/flint/internal/conf"
)

// openParquet gives a spec its format and, unless the request has them, the columns of its files.
func (f *Opener) openParquet(ctx context.Context, r Request, spec *Spec, options *format.Options) (err error) {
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

func (f *Opener) setParquetFormat(r Request, spec *Spec, options *format.Options) *parquet.Format {
	reading := parquet.NewOptions(options, r.Settings)
	decoding := parquet.NewFormat(&f.footers, reading)
	spec.Decoding = decoding
	spec.Settings += fmt.Sprint(reading)
	spec.Skip = format.NewSkipper(options, r.Settings, r.Warn)
	return decoding
}
