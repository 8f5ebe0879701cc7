package json

import (
	"cmp"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/lazy"
)

var startsAsJSON = lazy.Regexp(`^\s*(\{\s*["}]|\[\s*[{\]])`)

func init() {
	format.Register(&format.Format{
		Name:       "json",
		Extensions: []string{".json", ".jsonl", ".ndjson"},
		Recognizes: startsAsJSON().Match,
		Options: text.CommonOptions + "primitivesAsString prefersDecimal dropFieldIfAllNull inferTimestamp ignoreNullFields " +
			"allowComments allowUnquotedFieldNames allowSingleQuotes allowNumericLeadingZeros allowNonNumericNumbers " +
			"allowUnquotedControlChars allowBackslashEscapingAnyCharacter useUnsafeRow array singleVariantColumn",
		NewOpener:   func() format.Opener { return text.NewOpener(Open) },
		NewEncoding: NewEncoding,
		FileOptions: fileOptions,
	})
}

// fileOptions makes a plain .json file one array, and any other JSON Lines.
func fileOptions(name format.FileName) map[string]string {
	options := map[string]string{"compression": cmp.Or(name.Compression, "none")}
	if name.Extension == ".json" && name.Compression == "" {
		options["array"] = "true"
	}
	return options
}
