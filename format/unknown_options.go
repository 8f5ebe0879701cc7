package format

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flint/flint/internal/nearest"
)

// commonOptions are those that every format has, besides its own Options.
const commonOptions = "path basePath pathGlobFilter recursiveFileLookup modifiedBefore modifiedAfter ignoreCorruptFiles " +
	"ignoreMissingFiles timeZone compression maxRecordsPerFile partitionOverwriteMode detect allowEmpty " +
	HintsOption + " " + ParsedHintsOption + " "

// ignoredOptions are Spark's that may change an answer, each with the value whose behaviour Flint has.
var ignoredOptions = map[string]string{
	"samplingratio": "1.0", "enabledatetimeparsingfallback": "false", "maxcolumns": "20480", "maxcharspercolumn": "-1",
	"columnpruning": "true", "singlevariantcolumn": "", "extension": "csv", "pretty": "false",
	"writenonasciicharacterascodepoint": "false", "ignoreinvalidpartitionpaths": "false", "parquet.compression": "",
}

// WarnOfOptions tells warn of each option that has no effect on a format. That is given by its name, or by an extension
// without its dot.
func WarnOfOptions(kind string, options map[string]string, warn func(string)) {
	f := byName[kind]
	if f == nil {
		f = ByExtension("." + kind)
	}
	if f == nil || warn == nil || len(options) == 0 {
		return
	}
	known := strings.Fields(commonOptions + f.Options)
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if slices.ContainsFunc(known, func(own string) bool { return strings.EqualFold(own, name) }) {
			continue
		}
		harmless, isSparks := ignoredOptions[strings.ToLower(name)]
		switch {
		case !isSparks:
			warn(fmt.Sprintf("the option %q is ignored: %s has none of that name; did you mean %s?", name, kind, nearest.Name(name, known)))
		case !strings.EqualFold(options[name], harmless):
			warn(fmt.Sprintf("the option %s is ignored, so the result may differ from Spark's", name))
		}
	}
}
