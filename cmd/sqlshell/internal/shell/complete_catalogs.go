package shell

import (
	"context"
	"strings"

	"github.com/flint/flint"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/sql"
)

// tablePath matches the start of a table's name, up to the dot before the cursor's word.
var tablePath = lazy.Regexp(`(?i)\b(?:` + tableWords + `|use|in|namespace|database)\s+((?:` + stepPattern + `)*)$`)

// offerQualified adds the catalogs, namespaces and tables that may follow the start of a name. It reports whether the
// cursor is after a dot of one.
func (s *shell) offerQualified(ctx context.Context, c *completion) bool {
	match := tablePath().FindStringSubmatch(c.before)
	if match == nil {
		return false
	}
	parent := strings.TrimSuffix(match[1], ".")
	if parent == "" {
		if catalogs, _ := flint.Collect[string](ctx, s.session.SQL("SHOW CATALOGS")); len(catalogs) > 1 {
			c.offerNames("catalogs", catalogs)
		}
		return false
	}
	namespaces, _ := flint.Collect[string](ctx, s.session.SQL("SHOW NAMESPACES IN "+parent))
	for _, namespace := range namespaces {
		if parts, err := sql.ParseName(namespace); err == nil {
			c.offerNames("namespaces", parts[len(parts)-1:])
		}
	}
	tables, _ := flint.Collect[struct {
		TableName   string
		IsTemporary bool
	}](ctx, s.session.SQL("SHOW TABLES IN "+parent))
	for _, table := range tables {
		if !table.IsTemporary {
			c.offerNames("tables", []string{table.TableName})
		}
	}
	return true
}

func (c *completion) offerNames(kind string, names []string) {
	for _, name := range names {
		c.offer(kind, quotedName(name))
	}
}

// qualifiedTable matches a name of several parts where a table's stands.
var qualifiedTable = lazy.Regexp(`(?i)\b(?:from|join|into|update)\s+((?:` + stepPattern + ")+(?:[\\pL\\pN\\pM_]+|(?:`[^`]*`)+))")

func qualifiedTablesIn(statement string) (names []string) {
	for _, match := range qualifiedTable().FindAllStringSubmatch(statement, maxGuessedTables) {
		names = append(names, match[1])
	}
	return names
}
