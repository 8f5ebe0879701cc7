package formats

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/catalog/files"
	"github.com/flint/flint/catalog/parquet"
	"github.com/flint/flint/internal/builtin"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/types"
)

const (
	errUnknownFormat types.ErrorClass = "DATA_SOURCE_NOT_FOUND"
	errNoSchema      types.ErrorClass = "UNABLE_TO_INFER_SCHEMA"
)

// Formats holds what a session remembers of files. It is safe for concurrent use.
type Formats struct {
	// Storage is where paths lead. It may be changed before the first use.
	Storage files.Storage
	footers parquet.Footers
}

// New returns formats over the local files, with nothing cached.
func New() *Formats { return &Formats{Storage: files.Local{}} }

// Request names some files, and says how to read them.
type Request struct {
	// Format is parquet, csv or json. If it is empty, the files themselves tell it, and their dialect and types too.
	Format string
	// Paths are files, folders and globs.
	Paths   []string
	Options map[string]string
	// Schema is nil if it is to be found from the files.
	Schema types.Schema
	// Partitions names, for a table, the columns of Schema that its folders give. Otherwise the folders tell.
	Partitions []string
	Settings   conf.Settings
}

// Open lists the files, and returns a snapshot of them, which is a *files.Source.
func (f *Formats) Open(ctx context.Context, r Request) (catalog.Source, error) {
	options := files.NewOptions(r.Options)
	spec := files.Spec{Paths: r.Paths, Data: r.Schema, Settings: fmt.Sprint(r.Format, r.Options)}
	var err error
	if spec.Files, err = f.list(ctx, r, options); err != nil {
		return nil, err
	}
	if len(spec.Files) == 0 && r.Schema == nil {
		return nil, errNoSchema.Errorf("%s holds no files to take columns from", strings.Join(r.Paths, ", "))
	}
	if spec.Partitions, err = partitionColumns(r, spec.Files); err != nil {
		return nil, err
	}
	spec.Data = slices.DeleteFunc(slices.Clone(r.Schema), func(column types.Field) bool {
		return spec.Partitions.Index(column.Name) >= 0
	})
	switch r.Format {
	case "parquet", "":
		format := parquet.NewFormat(&f.footers)
		if spec.Format = format; r.Schema == nil {
			spec.Data, err = format.Schema(ctx, spec.Files, options.Bool("mergeSchema", r.Format == ""))
		}
	default:
		err = errUnknownFormat.Errorf("there is no format %q; Flint has parquet, csv and json", r.Format)
	}
	if err != nil {
		return nil, err
	}
	spec.Name = "parquet " + strings.Join(r.Paths, ", ")
	source, err := files.NewSource(builtin.NewEnv(r.Settings), spec)
	if err != nil {
		return nil, err
	}
	return source, options.Err()
}

func (f *Formats) list(ctx context.Context, r Request, options *files.Options) ([]files.File, error) {
	options.Refuse("modifiedBefore", "")
	options.Refuse("modifiedAfter", "")
	flatten := options.Bool("recursiveFileLookup", false)
	listing := files.Listing{Storage: f.Storage, Recursive: flatten || r.Format == "",
		Base: options.Text("basePath", ""), Pattern: options.Text("pathGlobFilter", "")}
	all, err := listing.List(ctx, r.Paths)
	if flatten {
		for i := range all {
			all[i].Partition = nil
		}
	}
	return all, err
}

func partitionColumns(r Request, all []files.File) (columns types.Schema, err error) {
	for _, name := range r.Partitions {
		columns = append(columns, types.Field{Name: name})
	}
	if columns == nil {
		columns, err = files.InferPartitions(all, r.Format == "")
	}
	for i, column := range columns {
		if at := r.Schema.Index(column.Name); at >= 0 {
			columns[i] = r.Schema[at]
		}
	}
	return columns, err
}
