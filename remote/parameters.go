package remote

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
)

// maxPositional is how many ? Spark 4.1.2 binds in order. With more, it silently mixes their values up.
const maxPositional = 4

// sql returns a statement's text, with the values of its parameters beside it.
func (t *translator) sql(n *unresolved.Verbatim) *wire.SQL {
	sent := &wire.SQL{Text: n.Text, Positional: mapped(n.Parameters.Positional, t.argument), Named: map[string]*wire.Expr{}}
	for name, value := range n.Parameters.Named {
		sent.Named[name] = t.argument(value)
	}
	if len(sent.Named) > 0 || len(sent.Positional) > maxPositional || slices.ContainsFunc(sent.Positional, isList) {
		nameMarkers(sent)
	}
	return sent
}

func (t *translator) argument(value unresolved.Expr) *wire.Expr {
	if constant, ok := value.(*unresolved.Literal); ok {
		return &wire.Expr{Literal: t.literal(constant.Value, 0)}
	}
	return t.expr(value)
}

func isList(value *wire.Expr) bool {
	return value.GetLiteral().GetArray() != nil || value.GetLiteral().GetNull().GetArray() != nil
}

// nameMarkers gives each ? a name. It also gives a marker to each element of a slice that is alone in an IN list, which
// Spark would compare with as a whole. Nothing else in the text changes.
func nameMarkers(s *wire.SQL) {
	spans := slices.DeleteFunc(slices.Collect(sql.Spans(s.Text)), func(span sql.Span) bool { return span.Kind == sql.CommentSpan })
	token := func(i int) string {
		if i < 0 || i >= len(spans) {
			return ""
		}
		return s.Text[spans[i].Start:spans[i].End]
	}
	var text strings.Builder
	prefix, copied, count := "p", 0, 0
	for strings.Contains(strings.ToLower(s.Text), prefix) { // no marker of the user's may have a new one's name
		prefix += "_"
	}
	// marker adds a parameter. With no value, it is left for Spark to report.
	marker := func(value *wire.Expr) string {
		count++
		name := prefix + strconv.Itoa(count)
		if value != nil {
			s.Named[name] = value
		}
		return ":" + name + " "
	}
	for first := range spans {
		last, value := first, (*wire.Expr)(nil)
		if token(first) == ":" {
			last, value = first+1, s.Named[token(first+1)]
		} else if token(first) != "?" {
			continue
		} else if len(s.Positional) > 0 {
			value, s.Positional = s.Positional[0], s.Positional[1:]
		}
		var replacement string
		if isList(value) && strings.EqualFold(token(first-2), "IN") && token(first-1) == "(" && token(last+1) == ")" {
			markers := mapped(value.Literal.Array.GetItems(), func(item *wire.Literal) string { return marker(&wire.Expr{Literal: item}) })
			replacement = cmp.Or(strings.Join(markers, ", "), "SELECT NULL WHERE false") // a list cannot be empty
		} else if last == first {
			replacement = marker(value)
		} else {
			continue
		}
		text.WriteString(s.Text[copied:spans[first].Start] + replacement)
		copied = spans[last].End
	}
	s.Text, s.Positional = text.String()+s.Text[copied:], nil
}
