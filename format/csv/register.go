package csv

import (
	"cmp"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
)

func init() {
	format.Register(&format.Format{
		Name:       "csv",
		Extensions: []string{".csv", ".tsv", ".tab", ".psv"},
		Options: text.CommonOptions + "header inferSchema sep delimiter quote quoteAll escape escapeQuotes " +
			"charToEscapeQuoteEscaping comment nullValue emptyValue nanValue positiveInf negativeInf preferDate enforceSchema " +
			"ignoreLeadingWhiteSpace ignoreTrailingWhiteSpace unescapedQuoteHandling inputBufferSize skipRows totalsRow",
		IsPositional: true,
		NewOpener:    func() format.Opener { return text.NewOpener(Open) },
		NewEncoding:  NewEncoding,
		FileOptions:  fileOptions,
	})
}

func fileOptions(name format.FileName) map[string]string {
	options := map[string]string{"compression": cmp.Or(name.Compression, "none")}
	if name.Path != "" {
		options["forDetection"] = "true"
	}
	if name.Extension == ".tsv" || name.Extension == ".tab" {
		options["delimiter"] = "\t"
	}
	return options
}
