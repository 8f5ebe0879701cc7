package remote

import (
	"slices"
	"strings"

	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

func (t *translator) exprs(list []unresolved.Expr) []*wire.Expr { return mapped(list, t.expr) }

// expr sends text as it was written, except inside a lambda, whose parameters Spark does not look for in text.
func (t *translator) expr(e unresolved.Expr) *wire.Expr {
	if text := *e.Spelling(); text != "" && t.variables == nil {
		return &wire.Expr{Sql: &wire.Text{Text: text}}
	}
	return t.tree(e)
}

func (t *translator) apply(function string, args ...unresolved.Expr) *wire.Expr {
	return &wire.Expr{Call: &wire.Call{Name: function, Args: t.exprs(args)}}
}

// chain joins terms two at a time.
func (t *translator) chain(function string, terms []unresolved.Expr) *wire.Expr {
	joined := t.expr(terms[0])
	for _, term := range terms[1:] {
		joined = &wire.Expr{Call: &wire.Call{Name: function, Args: []*wire.Expr{joined, t.expr(term)}}}
	}
	return joined
}

func (t *translator) tree(e unresolved.Expr) *wire.Expr {
	switch n := e.(type) {
	case *unresolved.Name:
		if n.Origin == nil && slices.ContainsFunc(t.variables, func(v string) bool { return strings.EqualFold(v, n.Parts[0]) }) {
			return &wire.Expr{Variable: &wire.Names{Names: n.Parts}}
		}
		return &wire.Expr{Name: &wire.Name{Text: quoted(n.Parts...), Relation: t.idOf(n.Origin)}}
	case *unresolved.Star:
		return &wire.Expr{Star: t.star(n)}
	case *unresolved.Literal:
		return t.constant(n.Value)
	case *unresolved.TypedLiteral:
		return t.tree(&unresolved.Cast{Input: unresolved.Text(n.Text), To: n.Type})
	case *unresolved.Alias:
		return &wire.Expr{Alias: &wire.Alias{Input: t.expr(n.Input), Names: n.Names}}
	case *unresolved.Binary:
		switch n.Op {
		case "<>":
			return t.tree(&unresolved.Not{Input: &unresolved.Binary{Op: "=", Left: n.Left, Right: n.Right}})
		case "||":
			return t.apply("concat", n.Left, n.Right)
		}
		return t.apply(n.Op, n.Left, n.Right)
	case *unresolved.Unary:
		return t.apply(map[string]string{"-": "negative", "+": "positive", "~": "~"}[n.Op], n.Input)
	case *unresolved.And:
		return t.chain("and", n.Terms)
	case *unresolved.Or:
		return t.chain("or", n.Terms)
	case *unresolved.Not:
		return t.apply("not", n.Input)
	case *unresolved.IsNull:
		if n.Negated {
			return t.apply("isnotnull", n.Input)
		}
		return t.apply("isnull", n.Input)
	case *unresolved.Between:
		return t.apply("between", n.Input, n.Low, n.High)
	case *unresolved.In:
		return t.apply("in", append([]unresolved.Expr{n.Input}, n.List...)...)
	case *unresolved.Like:
		if n.Escape != "" {
			return t.apply(n.Op, n.Input, n.Pattern, unresolved.Text(n.Escape))
		}
		return t.apply(n.Op, n.Input, n.Pattern)
	case *unresolved.Case:
		return t.apply("when", branchesOf(n)...)
	case *unresolved.Cast:
		cast := &wire.Cast{Input: t.expr(n.Input), Type: wire.ExportType(n.To)}
		if n.Try {
			cast.Mode = wire.Cast_TRY
		}
		return &wire.Expr{Cast: cast}
	case *unresolved.Field:
		return t.tree(&unresolved.Index{Input: n.Input, Key: unresolved.Text(n.Name)})
	case *unresolved.UpdateField:
		update := &wire.UpdateField{Input: t.expr(n.Input), Path: quoted(n.Path...)}
		if n.Value != nil {
			update.Value = t.expr(n.Value)
		}
		return &wire.Expr{UpdateField: update}
	case *unresolved.Index:
		return &wire.Expr{Extract: &wire.Extract{Input: t.expr(n.Input), Key: t.expr(n.Key)}}
	case *unresolved.Row:
		return t.apply("struct", n.Items...)
	case *unresolved.Lambda:
		return &wire.Expr{Lambda: t.lambda(n)}
	case *unresolved.Call:
		return t.call(n)
	case *unresolved.Invalid:
		t.fail(n.Err)
	default:
		t.refusePiece()
	}
	return &wire.Expr{}
}

// refusePiece is for syntax that only text can carry, in text that had to be taken apart.
func (t *translator) refusePiece() {
	t.refuse("this part of an Expr", "it travels only as text; write the whole column, with any lambda, clause or alias, in one Expr")
}

func (t *translator) star(n *unresolved.Star) *wire.Name {
	if n.Except != nil {
		t.refusePiece()
	}
	if len(n.Qualifier) == 0 {
		return &wire.Name{Relation: t.idOf(n.Origin)}
	}
	// Spark takes a qualifier or a relation, but not both.
	return &wire.Name{Text: quoted(n.Qualifier...) + ".*"}
}

// branchesOf returns each condition with its result, and then any ELSE.
func branchesOf(n *unresolved.Case) (args []unresolved.Expr) {
	for i, condition := range n.Conditions {
		if n.Input != nil {
			condition = &unresolved.Binary{Op: "=", Left: n.Input, Right: condition}
		}
		args = append(args, condition, n.Results[i])
	}
	if n.Else != nil {
		args = append(args, n.Else)
	}
	return args
}

func (t *translator) lambda(n *unresolved.Lambda) *wire.Lambda {
	outer, lambda := t.variables, &wire.Lambda{}
	for _, param := range n.Params {
		lambda.Params = append(lambda.Params, &wire.Names{Names: []string{param}})
	}
	t.variables = slices.Concat(outer, n.Params)
	lambda.Body, t.variables = t.expr(n.Body), outer
	return lambda
}

func (t *translator) call(n *unresolved.Call) *wire.Expr {
	t.checkFunction(n)
	var function *wire.Expr
	if n.Filter != nil || n.WithinGroup != nil {
		t.textual = "an aggregate with Filter or WithinGroup"
		function = &wire.Expr{Sql: &wire.Text{Text: t.callSQL(n)}}
	} else {
		function = t.apply(n.Name, t.argumentsOf(n)...)
		function.Call.Distinct = n.Distinct
	}
	if n.Over == nil {
		return function
	} else if n.Over.Name != "" {
		t.refusePiece()
	}
	window := &wire.Window{Function: function, PartitionBy: t.exprs(n.Over.PartitionBy), OrderBy: t.sortKeys(n.Over.OrderBy)}
	if frame := n.Over.Frame; frame != nil {
		window.Frame = t.frame(frame)
	}
	return &wire.Expr{Window: window}
}

func (t *translator) checkFunction(n *unresolved.Call) {
	if n.Function != nil {
		t.refuse("a function written in Go", "Spark cannot call into this process; use built-in functions, or CREATE FUNCTION")
	}
}

// argumentsOf turns IGNORE NULLS into the last argument of the functions that take it.
func (t *translator) argumentsOf(n *unresolved.Call) []unresolved.Expr {
	if len(n.Args) == 1 && strings.EqualFold(n.Name, "count") {
		if star, ok := n.Args[0].(*unresolved.Star); ok && len(star.Qualifier) == 0 && !n.Distinct {
			return []unresolved.Expr{unresolved.Integer(types.Int, 1)}
		}
	}
	if n.Nulls != unresolved.IgnoreNulls {
		return n.Args
	}
	var defaults []unresolved.Expr
	switch strings.ToLower(n.Name) {
	case "first", "first_value", "last", "last_value", "any_value":
		return append(slices.Clone(n.Args[:min(len(n.Args), 1)]), unresolved.Bool(true))
	case "lag", "lead":
		defaults = []unresolved.Expr{unresolved.Integer(types.Int, 1), unresolved.Null()}
		defaults = defaults[min(max(len(n.Args)-1, 0), len(defaults)):]
	case "nth_value":
	default:
		t.fail(types.ErrorClass("FUNCTION_WITH_UNSUPPORTED_SYNTAX").Errorf("%s does not take IGNORE NULLS", n.Name))
	}
	return slices.Concat(n.Args, defaults, []unresolved.Expr{unresolved.Bool(true)})
}

func (t *translator) sortKeys(keys []unresolved.SortKey) (sent []*wire.SortKey) {
	for _, k := range keys {
		key := &wire.SortKey{Key: t.expr(k.Expr), Direction: wire.SortKey_ASCENDING, Nulls: wire.SortKey_LAST}
		if literal := key.Key.Literal; literal != nil && literal.Int != nil {
			// Spark would take a bare INT for the position of a column.
			key.Key = &wire.Expr{Literal: &wire.Literal{BigInt: new(int64(*literal.Int))}}
		}
		if k.Descending {
			key.Direction = wire.SortKey_DESCENDING
		}
		if k.NullsFirst {
			key.Nulls = wire.SortKey_FIRST
		}
		sent = append(sent, key)
	}
	return sent
}

func (t *translator) frame(n *unresolved.Frame) *wire.Window_Frame {
	// Spark's message cannot say on which side a frame has no end.
	if n.Start.Kind == unresolved.UnboundedFollowing || n.End.Kind == unresolved.UnboundedPreceding {
		t.fail(types.ErrorClass("DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_INVALID_BOUND").Errorf("a window's frame ends before it starts"))
	}
	frame := &wire.Window_Frame{Unit: wire.Window_ROWS, Start: t.bound(n.Start), End: t.bound(n.End)}
	if n.Range {
		frame.Unit = wire.Window_RANGE
	}
	return frame
}

func (t *translator) bound(b unresolved.Bound) *wire.Window_Bound {
	switch b.Kind {
	case unresolved.CurrentRow:
		return &wire.Window_Bound{CurrentRow: true}
	case unresolved.Preceding:
		return &wire.Window_Bound{Offset: t.apply("negative", b.Offset)}
	case unresolved.Following:
		return &wire.Window_Bound{Offset: t.expr(b.Offset)}
	}
	return &wire.Window_Bound{Unbounded: true}
}
