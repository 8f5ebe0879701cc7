package folder

import (
	"cmp"
	"maps"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/csv"
	"github.com/flint/flint/format/json"
	"github.com/flint/flint/format/parquet"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/types"
)

// NewEncoding returns the writer of a format, with Spark's options and defaults.
func NewEncoding(name string, schema types.Schema, options map[string]string, session conf.Settings) (format.Encoding, error) {
	if err := format.CheckNames(format.Names(schema)); err != nil && name != "csv" { // whose fields go by position
		return nil, err
	}
	switch o := format.NewOptions(options); name {
	case "parquet":
		return parquet.NewEncoding(schema, o, session)
	case "csv":
		return csv.NewEncoding(schema, o, session)
	case "json":
		return json.NewEncoding(schema, o, session)
	}
	return nil, Check(name)
}

// NewFileEncoding returns the writer of one file that other programs read with no options. If no format is given,
// the path's extension tells: .csv, .tsv, .json for an array, .jsonl or .parquet, and .gz or .zst after text.
func NewFileEncoding(path, format string, schema types.Schema, options map[string]string, session conf.Settings) (format.Encoding, error) {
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
