package analyzer

import (
	"strings"
)

// nameRule says when two names of columns, fields, aliases or named queries are one.
type nameRule struct{ heedsCase bool }

func (r nameRule) same(a, b string) bool {
	return a == b || !r.heedsCase && strings.EqualFold(a, b)
}

// key returns what a name has in common with those that are the same.
func (r nameRule) key(name string) string {
	if r.heedsCase {
		return name
	}
	return strings.ToLower(name)
}
