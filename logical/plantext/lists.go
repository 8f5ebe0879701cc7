package plantext

import (
	"fmt"
	"strings"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// A line shows at most maxItems of a List, and maxText bytes of an expression.
const (
	maxItems = 25
	maxText  = 600
)

// If returns one of two texts.
func If(condition bool, then, otherwise string) string {
	if condition {
		return then
	}
	return otherwise
}

// Items joins the texts of the first items with commas, and counts the rest.
func Items[T any](all []T, text func(T) string) string {
	var texts []string
	for _, item := range all[:min(len(all), maxItems)] {
		texts = append(texts, text(item))
	}
	if len(all) > maxItems {
		texts = append(texts, fmt.Sprintf("... %d more", len(all)-maxItems))
	}
	return strings.Join(texts, ", ")
}

// List is Items in square brackets.
func List[T any](all []T, text func(T) string) string { return "[" + Items(all, text) + "]" }

// Cut shortens a long text.
func Cut(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "..."
}

// Expr returns an expression.
func Expr(e logical.Expr) string { return Cut(logical.Format(e)) }

// Exprs returns a list of expressions.
func Exprs(exprs []logical.Expr) string { return List(exprs, Expr) }

// Columns returns a list of columns.
func Columns(columns []logical.Column) string { return List(columns, logical.Column.String) }

// Keys returns a list of sort keys.
func Keys(keys []logical.SortKey) string { return List(keys, Key) }

// Key returns a sort key with its direction.
func Key(key logical.SortKey) string {
	return Expr(key.Expr) + If(key.Descending, " DESC", " ASC") + If(key.NullsFirst, " NULLS FIRST", " NULLS LAST")
}

func definitionList(exprs []logical.Expr, columns []logical.Column) string {
	return List(vector.Sequence(len(exprs)), func(i int32) string {
		if ref, ok := exprs[i].(*logical.Ref); ok && ref.Column.ID == columns[i].ID {
			return columns[i].String()
		}
		return Expr(exprs[i]) + " AS " + columns[i].String()
	})
}
