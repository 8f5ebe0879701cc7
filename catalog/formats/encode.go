package formats

import (
	"cmp"
	"maps"

	"github.com/flint/flint/catalog/csv"
	"github.com/flint/flint/catalog/files"
	"github.com/flint/flint/catalog/json"
	"github.com/flint/flint/catalog/parquet"
	"github.com/flint/flint/catalog/text"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/types"
)

// NewEncoding returns the writer of a format, with Spark's options and defaults.
func NewEncoding(format string, schema types.Schema, options map[string]string, session conf.Settings) (files.Encoding, error) {
	if err := files.CheckNames(files.Names(schema)); err != nil && format != "csv" { // whose fields go by position
		return nil, err
	}
	switch o := files.NewOptions(options); format {
	case "parquet":
		return parquet.NewEncoding(schema, o, session)
	case "csv":
		return csv.NewEncoding(schema, o, session)
	case "json":
		return json.NewEncoding(schema, o, session)
	}
	return nil, Check(format)
}

// NewFileEncoding returns the writer of one file that other programs read with no options. If no format is given,
// the path's extension tells: .csv, .tsv, .json for an array, .jsonl or .parquet, and .gz or .zst after text.
func NewFileEncoding(path, format string, schema types.Schema, options map[string]string, session conf.Settings) (files.Encoding, error) {
	extension, compression := text.Extension(path)
	if format != "" {
		extension = "." + format
	}
	if format = formatsByExtension[extension]; format == "" {
		return nil, errUnknownFormat.Errorf("%s has no format; end its name with .parquet, .csv, .tsv, .json or .jsonl, "+
			"or give one of those after USING", path)
	}
	all := map[string]string{"portable": "true"}
	if format == "csv" && path != "" {
		all["forDetection"] = "true"
	}
	if format != "parquet" {
		all["compression"] = cmp.Or(compression, "none")
	}
	switch {
	case extension == ".tsv" || extension == ".tab":
		all["delimiter"] = "\t"
	case extension == ".json" && compression == "":
		all["array"] = "true"
	}
	maps.Copy(all, options)
	return NewEncoding(format, schema, all, session)
}
