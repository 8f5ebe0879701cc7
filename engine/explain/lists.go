package explain

import (
	"fmt"
	"strings"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// A line shows at most maxItems of a list, and maxText bytes of an expression.
const (
	maxItems = 25
	maxText  = 600
)

func choose(condition bool, then, otherwise string) string {
	if condition {
		return then
	}
	return otherwise
}

func items[T any](all []T, text func(T) string) string {
	var texts []string
	for _, item := range all[:min(len(all), maxItems)] {
		texts = append(texts, text(item))
	}
	if len(all) > maxItems {
		texts = append(texts, fmt.Sprintf("... %d more", len(all)-maxItems))
	}
	return strings.Join(texts, ", ")
}

func list[T any](all []T, text func(T) string) string { return "[" + items(all, text) + "]" }

func cut(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "..."
}

func exprText(e logical.Expr) string             { return cut(logical.Format(e)) }
func exprList(exprs []logical.Expr) string       { return list(exprs, exprText) }
func columnList(columns []logical.Column) string { return list(columns, logical.Column.String) }
func keyList(keys []logical.SortKey) string      { return list(keys, keyText) }

func keyText(key logical.SortKey) string {
	return exprText(key.Expr) + choose(key.Descending, " DESC", " ASC") + choose(key.NullsFirst, " NULLS FIRST", " NULLS LAST")
}

func definitionList(exprs []logical.Expr, columns []logical.Column) string {
	return list(vector.Sequence(len(exprs)), func(i int32) string {
		if ref, ok := exprs[i].(*logical.Ref); ok && ref.Column.ID == columns[i].ID {
			return columns[i].String()
		}
		return exprText(exprs[i]) + " AS " + columns[i].String()
	})
}
