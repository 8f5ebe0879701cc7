package analyzer

import (
	"slices"
	"strings"

	"github.com/flint/flint/internal/nearest"
)

// quoted writes a name as SQL does.
func quoted(parts ...string) string {
	return strings.Join(mapped(parts, func(part string) string { return "`" + strings.ReplaceAll(part, "`", "``") + "`" }), ".")
}

// suggest returns the end of a message, which offers the known names that are nearest to an unknown one.
func suggest(unknown []string, known [][]string) string {
	const most = 5
	type offer struct {
		text     string
		distance int
	}
	wanted := strings.Join(unknown, ".")
	offers := mapped(known, func(name []string) offer {
		return offer{quoted(name...), nearest.Distance(wanted, strings.Join(name, "."))}
	})
	slices.SortStableFunc(offers, func(x, y offer) int { return x.distance - y.distance })
	var texts []string
	for _, o := range offers {
		if len(texts) < most && !slices.Contains(texts, o.text) {
			texts = append(texts, o.text)
		}
	}
	if len(texts) == 0 {
		return ""
	}
	return "; did you mean " + strings.Join(texts, ", ") + "?"
}

func suggestWord(unknown string, known []string) string {
	return suggest([]string{unknown}, mapped(known, func(name string) []string { return []string{name} }))
}
