package remote

import (
	"strings"
)

// quoted returns a name with each part in backquotes.
func quoted(parts ...string) string {
	return strings.Join(mapped(parts, func(part string) string { return "`" + strings.ReplaceAll(part, "`", "``") + "`" }), ".")
}

func mapped[A, B any](list []A, f func(A) B) []B {
	results := make([]B, len(list))
	for i, item := range list {
		results[i] = f(item)
	}
	return results
}
