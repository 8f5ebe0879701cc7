package analyzer

import (
	"slices"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// window resolves a call with OVER, and returns the column in which its block will have the result.
func (a *analyzer) window(f *builtin.Function, n *unresolved.Call, s *scope) logical.Expr {
	switch {
	case s.clause == aggregateFilter:
		return a.fail("INVALID_AGGREGATE_FILTER.CONTAINS_WINDOW_FUNCTION", "FILTER cannot take a window function")
	case s.clause == pipeAggregateList && !s.inAggregate:
		return a.fail(errPipeLacksAggregate, "|> AGGREGATE takes no window function; use |> SELECT")
	case !s.takesWindows || s.inAggregate:
		return a.fail(errMisplaced, "a window function cannot be inside %s; use a subquery or QUALIFY", s.place())
	case f.Kind != builtin.Aggregate && f.Kind != builtin.WindowOnly:
		a.checkPlainCall(n)
		return a.fail("UNSUPPORTED_EXPR_FOR_WINDOW", "%s is neither an aggregate nor a window function", n.Name)
	}
	b, inner := s.block, *s
	inner.clause, inner.variables = "a window function", nil
	if s.aliases != noAliases {
		inner.aliases = lateralAliases
	}
	spec := a.windowSpec(n.Over, b.named)
	w := &logical.Window{PartitionBy: a.exprs(spec.PartitionBy, &inner)}
	if slices.ContainsFunc(w.PartitionBy, func(e logical.Expr) bool { return holdsMap(e.Type()) }) {
		a.fail("EXPRESSION_TYPE_IS_NOT_ORDERABLE", "a window cannot be partitioned by a map")
	}
	for _, key := range spec.OrderBy {
		w.OrderBy = append(w.OrderBy, a.sortKey(a.expr(key.Expr, &inner), key))
	}
	var call logical.WindowCall
	var result types.Type
	if f.Kind == builtin.Aggregate {
		call.AggregateCall, result = a.aggregateCall(f, n, &inner)
	} else {
		call, result = a.rankingCall(f, n, spec, &inner)
	}
	if n.Distinct {
		a.fail("DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "a window function cannot take DISTINCT")
	}
	call.Frame = a.frame(f, spec, w, &inner)
	if n.WithinGroup != nil && f.Name != "mode" || f.Name == "median" {
		if len(w.OrderBy) > 0 || call.Frame.Start.Kind != logical.Unbounded || call.Frame.End.Kind != logical.Unbounded {
			a.fail("INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC", "the window of %s takes no ORDER BY and no frame", n.Name)
		}
	}
	w.Calls, w.Columns = []logical.WindowCall{call}, []logical.Column{a.IDs.Column(f.Name, result)}
	earlier, isNested := b.windowColumns(), false
	for _, e := range logical.Exprs(w) {
		logical.EachReference(e, func(c logical.Column) {
			if isNested = isNested || earlier.Has(c.ID); b.reads(b.pending[c.ID], earlier) {
				a.fail(types.UnsupportedFeature+".LATERAL_COLUMN_ALIAS_IN_WINDOW", "%s names another window function", n.Name)
			}
		})
	}
	if a.err != nil {
		return placeholder
	}
	a.texts[n] = a.windowText(n, spec, call)
	if !isNested {
		if column, ok := b.joinWindow(w); ok {
			return column.Ref()
		}
	}
	a.countCostly()
	b.windows = append(b.windows, w)
	return w.Columns[0].Ref()
}

func (s *scope) place() string {
	if s.inAggregate {
		return "an aggregate"
	}
	return s.clause
}

// joinWindow takes a Window of one call, and joins it to another over the same rows if there is one.
func (b *block) joinWindow(w *logical.Window) (logical.Column, bool) {
	call := w.Calls[0]
	for _, other := range b.windows {
		if !slices.EqualFunc(w.PartitionBy, other.PartitionBy, logical.Same) || !slices.EqualFunc(w.OrderBy, other.OrderBy, sameKey) {
			continue
		}
		for i, known := range other.Calls {
			if sameCall(call.AggregateCall, known.AggregateCall) && call.IgnoreNulls == known.IgnoreNulls && call.Frame == known.Frame {
				return other.Columns[i], true
			}
		}
		other.Calls, other.Columns = append(other.Calls, call), append(other.Columns, w.Columns[0])
		return w.Columns[0], true
	}
	return logical.Column{}, false
}

func sameKey(x, y logical.SortKey) bool {
	return x.Descending == y.Descending && x.NullsFirst == y.NullsFirst && logical.Same(x.Expr, y.Expr)
}

// windowSpec follows a window's name to its definition.
func (a *analyzer) windowSpec(w *unresolved.Window, named []unresolved.NamedWindow) *unresolved.Window {
	for steps := 0; w.Name != ""; steps++ {
		i := slices.IndexFunc(named, func(n unresolved.NamedWindow) bool { return strings.EqualFold(n.Name, w.Name) })
		if i < 0 || steps > len(named) {
			a.fail("MISSING_WINDOW_SPECIFICATION", "the WINDOW clause does not define %s", quoted(w.Name))
			return &unresolved.Window{}
		}
		w = named[i].Window
	}
	return w
}

func isShift(f *builtin.Function) bool { return f.Name == "lag" || f.Name == "lead" }

func (a *analyzer) rankingCall(
	f *builtin.Function, n *unresolved.Call, spec *unresolved.Window, s *scope,
) (logical.WindowCall, types.Type) {
	readsValues := isShift(f) || f.Name == "nth_value"
	plain := *n
	if readsValues {
		plain.Nulls = unresolved.DefaultNulls
	}
	a.checkPlainCall(&plain)
	args, names := a.arguments(f, n.Args, s)
	args, result := a.bind(f, args, names)
	if len(spec.OrderBy) == 0 {
		a.fail("WINDOW_FUNCTION_FRAME_NOT_ORDERED", "the window of %s needs an ORDER BY", n.Name)
	}
	if a.err != nil {
		return logical.WindowCall{}, result
	}
	count := 1 // the position of the argument that must be a literal
	if f.Name == "ntile" {
		count = 0
	}
	if len(args) > count {
		args[count] = &logical.Literal{Value: a.mustFold(args[count], errMismatch+".NON_FOLDABLE_INPUT", "an offset")}
	} else if readsValues || f.Name == "ntile" {
		args = append(args, logical.Integer(types.Int, 1))
	}
	if isShift(f) && len(args) == 2 {
		args = append(args, logical.Null(result))
	}
	call := logical.AggregateCall{Function: f, Args: args}
	return logical.WindowCall{AggregateCall: call, IgnoreNulls: n.Nulls == unresolved.IgnoreNulls}, result
}
