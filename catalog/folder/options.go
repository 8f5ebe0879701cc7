package folder

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flint/flint/internal/nearest"
)

// Options that Flint honours, refuses, or can ignore since no answer depends on them. One list serves for reading and
// writing, as a table has the options of both.
const (
	fileOptions = "path basePath pathGlobFilter recursiveFileLookup modifiedBefore modifiedAfter ignoreCorruptFiles " +
		"ignoreMissingFiles timeZone compression maxRecordsPerFile partitionOverwriteMode detect "
	textOptions = fileOptions + "mode columnNameOfCorruptRecord encoding charset multiLine lineSep dateFormat timestampFormat " +
		"timestampNTZFormat locale codec decimalSeparator "
)

var knownOptions = map[string]string{
	"parquet": fileOptions + "mergeSchema datetimeRebaseMode int96RebaseMode",
	"csv": textOptions + "header inferSchema sep delimiter quote quoteAll escape escapeQuotes charToEscapeQuoteEscaping comment " +
		"nullValue emptyValue nanValue positiveInf negativeInf preferDate enforceSchema ignoreLeadingWhiteSpace " +
		"ignoreTrailingWhiteSpace unescapedQuoteHandling inputBufferSize skipRows totalsRow",
	"json": textOptions + "primitivesAsString prefersDecimal dropFieldIfAllNull inferTimestamp ignoreNullFields allowComments " +
		"allowUnquotedFieldNames allowSingleQuotes allowNumericLeadingZeros allowNonNumericNumbers allowUnquotedControlChars " +
		"allowBackslashEscapingAnyCharacter useUnsafeRow array",
}

// ignoredOptions are Spark's that may change an answer, each with the value whose behaviour Flint has.
var ignoredOptions = map[string]string{
	"samplingratio": "1.0", "enabledatetimeparsingfallback": "false", "maxcolumns": "20480", "maxcharspercolumn": "-1",
	"columnpruning": "true", "singlevariantcolumn": "", "extension": "csv", "pretty": "false",
	"writenonasciicharacterascodepoint": "false", "ignoreinvalidpartitionpaths": "false", "parquet.compression": "",
}

// WarnOfOptions tells warn of each option that has no effect on a format. The format may be given as an extension.
func WarnOfOptions(format string, options map[string]string, warn func(string)) {
	known := strings.Fields(knownOptions[formatsByExtension["."+format]])
	for _, name := range slices.Sorted(maps.Keys(options)) {
		harmless, isSparks := ignoredOptions[strings.ToLower(name)]
		switch {
		case len(known) == 0, warn == nil, slices.ContainsFunc(known, func(own string) bool { return strings.EqualFold(own, name) }):
		case !isSparks:
			warn(fmt.Sprintf("the option %q is ignored: %s has none of that name; did you mean %s?", name, format, nearest.Name(name, known)))
		case !strings.EqualFold(options[name], harmless):
			warn(fmt.Sprintf("the option %s is ignored, so the result may differ from Spark's", name))
		}
	}
}
