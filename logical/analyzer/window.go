package analyzer

import (
	"slices"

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
	a.refuseVariants("EXPRESSION_TYPE_IS_NOT_ORDERABLE", "partitioned", w.PartitionBy...)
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
	if f.Name == "mode" && result.HasCollation() {
		a.refuseCollation("mode over a window")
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
	earlier, isNested := b.windowColumns, false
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
	var shared *logical.Window
	if !isNested {
		shared = b.windowLike(w)
	}
	if shared == nil {
		a.countCostly()
		shared = &logical.Window{PartitionBy: w.PartitionBy, OrderBy: w.OrderBy}
		b.windows = append(b.windows, shared)
	}
	return b.addWindowCall(shared, call, w.Columns[0]).Ref()
}

func (s *scope) place() string {
	if s.inAggregate {
		return "an aggregate"
	}
	return s.clause
}

// windowLike returns the block's window with the same partitions and order as w, or nil.
func (b *block) windowLike(w *logical.Window) *logical.Window {
	for _, other := range b.windows {
		if slices.EqualFunc(w.PartitionBy, other.PartitionBy, logical.Same) && slices.EqualFunc(w.OrderBy, other.OrderBy, sameKey) {
			return other
		}
	}
	return nil
}

// windowFraming is what tells apart window calls with the same function and arguments.
type windowFraming struct {
	window      *logical.Window
	frame       logical.Frame
	ignoreNulls bool
}

// addWindowCall returns the column in which w has the result of a call. If the call is new, that is the given column.
func (b *block) addWindowCall(w *logical.Window, call logical.WindowCall, column logical.Column) logical.Column {
	if b.windowResults == nil {
		b.windowResults = map[windowFraming]*logical.ExprMap[logical.Column]{}
	}
	framing := windowFraming{w, call.Frame, call.IgnoreNulls}
	if b.windowResults[framing] == nil {
		b.windowResults[framing] = &logical.ExprMap[logical.Column]{}
	}
	results, key := b.windowResults[framing], callKey(call.AggregateCall)
	if known, ok := results.Get(key); ok {
		return known
	}
	results.Add(key, column)
	b.windowColumns.Add(column.ID)
	w.Calls = append(w.Calls, call)
	w.Columns = append(w.Columns, column)
	return column
}

func sameKey(x, y logical.SortKey) bool {
	return x.Descending == y.Descending && x.NullsFirst == y.NullsFirst && logical.Same(x.Expr, y.Expr)
}

// windowSpec follows a window's name to its definition.
func (a *analyzer) windowSpec(w *unresolved.Window, named []unresolved.NamedWindow) *unresolved.Window {
	for steps := 0; w.Name != ""; steps++ {
		i := slices.IndexFunc(named, func(n unresolved.NamedWindow) bool { return a.names.same(n.Name, w.Name) })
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
