package server

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/regex"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/frames"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

func (t *translator) exprs(list []*wire.Expr) []expr { return mapped(list, t.expr) }

func (t *translator) expr(e *wire.Expr) expr {
	switch {
	case e == nil:
	case e.Literal != nil:
		return t.literal(e.Literal)
	case e.Name.GetIsMetadata(): // it is none of the DataFrame's own columns
		return frames.Column(e.Name.Text, nil)
	case e.Name != nil:
		return frames.Column(e.Name.Text, t.origin(e.Name.Relation))
	case e.Star != nil:
		return frames.Column(cmp.Or(e.Star.Text, "*"), t.origin(e.Star.Relation))
	case e.Regex != nil:
		return t.matching(e.Regex)
	case e.Variable != nil && len(e.Variable.Names) > 0:
		return &unresolved.Name{Parts: e.Variable.Names}
	case e.Call != nil:
		return t.call(e.Call)
	case e.NamedCall != nil:
		return t.call(e.NamedCall)
	case e.Function != nil:
		return t.pythonCall(e.Function)
	case e.NamedArg != nil:
		return &unresolved.NamedArg{Name: e.NamedArg.Name, Value: t.expr(e.NamedArg.Value)}
	case e.Sql != nil:
		parsed, err := sql.ParseExpr(t.spelled(e.Sql.Text))
		if err != nil {
			return failed(err)
		}
		return parsed
	case e.Alias != nil && len(e.Alias.Names) > 0:
		return &unresolved.Alias{Input: unnamed(t.expr(e.Alias.Input)), Names: e.Alias.Names, Metadata: e.Alias.Metadata}
	case e.Cast != nil:
		return t.cast(e.Cast)
	case e.Extract != nil:
		return &unresolved.Index{Input: t.expr(e.Extract.Input), Key: t.expr(e.Extract.Key)}
	case e.UpdateField != nil:
		return t.updateField(e.UpdateField)
	case e.Lambda != nil:
		params := mapped(e.Lambda.Params, func(name *wire.Names) string { return strings.Join(name.Names, ".") })
		return &unresolved.Lambda{Params: params, Body: t.expr(e.Lambda.Body)}
	case e.Window != nil:
		return t.window(e.Window)
	case e.Subquery != nil:
		return t.subquery(e.Subquery)
	case e.SortKey != nil:
		return failed(types.ErrorClass("INVALID_USAGE_OF_SORT_ORDER").Errorf("asc and desc are only for sorting"))
	}
	return malformed("expression")
}

func unnamed(e expr) expr {
	if alias, ok := e.(*unresolved.Alias); ok {
		return alias.Input
	}
	return e
}

var quotedPattern = regexp.MustCompile("^(?:(.+)\\.)?`(.+)`$")

// matching reads what is in backquotes as a regular expression for the names of columns.
func (t *translator) matching(name *wire.Name) expr {
	parts := quotedPattern.FindStringSubmatch(name.Text)
	if parts == nil {
		return frames.Column(name.Text, t.origin(name.Relation))
	}
	flags := "(?i)"
	if conf.CaseSensitive.Get(t.session.engine.Settings()) {
		flags = ""
	}
	pattern, err := regex.Compile(flags + "^(?:" + parts[2] + ")$")
	if err != nil {
		return failed(err)
	}
	star := &unresolved.Star{Matching: func(name string) bool {
		matcher := regex.NewMatcher(context.Background(), pattern) // a view keeps the star beyond this request
		matcher.Reset([]byte(name))
		return matcher.Find()
	}}
	if parts[1] != "" {
		star.Qualifier = []string{parts[1]}
	}
	return star
}

func (t *translator) cast(c *wire.Cast) expr {
	to, err := t.typeOf(cmp.Or(c.Type, &wire.Type{Unparsed: &wire.Text{Text: c.TypeText}}))
	if err != nil {
		return failed(err)
	}
	if c.Mode != wire.Cast_DEFAULT && c.Mode != wire.Cast_TRY {
		return failed(refuse("a cast in another mode than the session's"))
	}
	return &unresolved.Cast{Input: t.expr(c.Input), To: to, Try: c.Mode == wire.Cast_TRY}
}

func (t *translator) updateField(u *wire.UpdateField) expr {
	path, err := frames.SplitName(u.Path)
	if err != nil {
		return failed(err)
	}
	node := &unresolved.UpdateField{Input: t.expr(u.Input), Path: path}
	if u.Value != nil {
		node.Value = t.expr(u.Value)
	}
	return node
}

func (t *translator) sortKey(key *wire.SortKey) unresolved.SortKey {
	descending := key.GetDirection() == wire.SortKey_DESCENDING
	nullsFirst := key.GetNulls() == wire.SortKey_FIRST || key.GetNulls() == wire.SortKey_UNSPECIFIED && !descending
	return unresolved.SortKey{Expr: unnamed(t.expr(key.GetKey())), Descending: descending, NullsFirst: nullsFirst}
}

func (t *translator) window(w *wire.Window) expr {
	over := &unresolved.Window{PartitionBy: t.exprs(w.PartitionBy), OrderBy: mapped(w.OrderBy, t.sortKey)}
	if frame := w.Frame; frame != nil {
		over.Frame = &unresolved.Frame{
			Range: frame.Unit == wire.Window_RANGE,
			Start: t.bound(frame.Start, unresolved.UnboundedPreceding), End: t.bound(frame.End, unresolved.UnboundedFollowing),
		}
	}
	function := unnamed(t.expr(w.Function))
	call, isCall := function.(*unresolved.Call)
	if invalid, isInvalid := function.(*unresolved.Invalid); isInvalid {
		return invalid
	} else if !isCall {
		return failed(types.ErrorClass("UNSUPPORTED_EXPR_FOR_WINDOW").Errorf("only an aggregate or a window function goes over a window"))
	}
	call.Over = over
	return call
}

// bound takes a negative offset for one that precedes.
func (t *translator) bound(b *wire.Window_Bound, unbounded unresolved.BoundKind) unresolved.Bound {
	if b.GetCurrentRow() {
		return unresolved.Bound{Kind: unresolved.CurrentRow}
	} else if b.GetUnbounded() {
		return unresolved.Bound{Kind: unbounded}
	}
	offset := t.expr(b.GetOffset())
	if literal, ok := offset.(*unresolved.Literal); ok && literal.Value.Type.IsInteger() && !literal.Value.IsNull(0) && literal.Value.Integer(0) < 0 {
		return unresolved.Bound{Kind: unresolved.Preceding, Offset: unresolved.Integer(literal.Value.Type, -literal.Value.Integer(0))}
	}
	return unresolved.Bound{Kind: unresolved.Following, Offset: offset}
}

func (t *translator) subquery(s *wire.Subquery) expr {
	query := t.relation(t.references[s.Relation])
	switch values := t.exprs(s.Values); {
	case s.Kind == wire.Subquery_SCALAR:
		return &unresolved.Subquery{Plan: query}
	case s.Kind == wire.Subquery_EXISTS:
		return &unresolved.Exists{Plan: query}
	case s.Kind == wire.Subquery_IN && len(values) == 1:
		return &unresolved.InSubquery{Input: values[0], Plan: query}
	case s.Kind == wire.Subquery_IN && len(values) > 1:
		return &unresolved.InSubquery{Input: &unresolved.Row{Items: values}, Plan: query}
	case s.Kind == wire.Subquery_TABLE:
		return &unresolved.TableArgument{
			Plan: query, PartitionBy: t.exprs(s.Layout.GetPartitionBy()), OrderBy: mapped(s.Layout.GetOrderBy(), t.sortKey),
			SinglePartition: s.Layout.GetSinglePartition(),
		}
	}
	return malformed("kind of subquery")
}
