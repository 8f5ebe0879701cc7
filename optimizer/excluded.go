package optimizer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/nearest"
)

func excludedRules(settings conf.Settings) (names []string) {
	for name := range strings.SplitSeq(conf.ExcludedRules.Get(settings), ",") {
		// Spark writes a rule with its package.
		names = append(names, strings.TrimSpace(name[strings.LastIndex(name, ".")+1:]))
	}
	return names
}

// ExclusionWarnings has a warning for each excluded rule that does not exist, or that runs all the same.
func ExclusionWarnings(settings conf.Settings) (warnings []string) {
	var optional, required []string
	for _, b := range batches {
		for _, r := range b.rules {
			if r.required {
				required = append(required, r.name)
			} else {
				optional = append(optional, r.name)
			}
		}
	}
	for _, name := range excludedRules(settings) {
		switch {
		case name == "" || name == "*" || slices.Contains(optional, name):
		case slices.Contains(required, name):
			warnings = append(warnings, fmt.Sprintf("the rule %s is required, so it is not excluded", name))
		default:
			warnings = append(warnings, fmt.Sprintf("there is no rule %q to exclude; did you mean %s?", name, nearest.Name(name, optional)))
		}
	}
	return warnings
}
