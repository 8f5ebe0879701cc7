package analyzer

import (
	"slices"
	"strings"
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
		return offer{quoted(name...), editDistance(wanted, strings.Join(name, "."))}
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

// editDistance is Levenshtein's, without regard to case, over the first bytes of long names.
func editDistance(x, y string) int {
	const longest = 100
	x, y = strings.ToLower(x[:min(len(x), longest)]), strings.ToLower(y[:min(len(y), longest)])
	row := make([]int, len(y)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(x) {
		diagonal := row[0]
		row[0]++
		for j := range len(y) {
			if x[i] != y[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(y)]
}
