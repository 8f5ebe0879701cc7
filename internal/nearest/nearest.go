package nearest

import (
	"slices"
	"strings"
)

// Name returns the first of the known names, of which there must be some, that is nearest to an unknown one.
func Name(unknown string, known []string) string {
	return slices.MinFunc(known, func(a, b string) int { return Distance(unknown, a) - Distance(unknown, b) })
}

// Distance is Levenshtein's, without regard to case, over the first bytes of long names.
func Distance(x, y string) int {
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
