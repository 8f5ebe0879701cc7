package analyzer

import (
	"cmp"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

const errWithinGroup types.ErrorClass = "INVALID_WITHIN_GROUP_EXPRESSION"

// aggregate resolves a call without OVER, and returns the column in which its block will have the result.
func (a *analyzer) aggregate(f *builtin.Function, n *unresolved.Call, s *scope) logical.Expr {
	if s.inAggregate {
		return a.fail("NESTED_AGGREGATE_FUNCTION", "%s is inside another aggregate; use a subquery", n.Name)
	}
	inner := *s
	inner.inAggregate, inner.variables = true, nil
	if s.aliases != noAliases {
		inner.aliases = lateralAliases
	}
	call, result := a.aggregateCall(f, n, &inner)
	if s.pivot != nil {
		call.Filter = logical.AllOf(append(logical.Conjuncts(call.Filter), s.pivot)...)
	}
	exprs := append(slices.Clip(call.Args), call.Filter)
	owner := s.ownerOf(exprs)
	switch {
	case a.err != nil:
		return placeholder
	case !owner.takesAggregates && owner.clause == "WHERE" && owner == s:
		return a.fail("INVALID_WHERE_CONDITION", "WHERE cannot take the aggregate %s; use HAVING", n.Name)
	case !owner.takesAggregates && owner != s:
		return a.fail("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.CORRELATED_REFERENCE",
			"%s aggregates only columns of the outer query, and %s there cannot take it", n.Name, owner.clause)
	case s.clause == inlineTable:
		return a.fail(errInlineTable+".CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE", "VALUES cannot take the aggregate %s", n.Name)
	case s.clause == pipeSet:
		return a.fail(errPipeAggregates, "only |> AGGREGATE takes aggregate functions")
	case !owner.takesAggregates:
		return a.fail(errMisplaced, "%s cannot take the aggregate %s", s.clause, n.Name)
	}
	b := owner.block
	for _, e := range exprs {
		if b.reads(e, b.resultColumns) || b.reads(e, b.windowColumns) {
			return a.fail(types.UnsupportedFeature+".LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC",
				"%s reads an item that is computed after the aggregation", n.Name)
		}
	}
	call.Args = mapped(call.Args, b.inlined)
	if call.Filter != nil {
		call.Filter = b.inlined(call.Filter)
	}
	if slices.ContainsFunc(call.Args, func(e logical.Expr) bool { return !logical.IsDeterministic(e) }) {
		return a.fail("AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION",
			"the arguments of %s are not deterministic; compute them in a subquery", n.Name)
	}
	column := a.addAggregate(b, call, result).Ref()
	if result.HasCollation() {
		return a.inPlaceOf(call.Args[0], column)
	}
	return column
}

func (a *analyzer) addAggregate(b *block, call logical.AggregateCall, result types.Type) logical.Column {
	key := callKey(call)
	if column, ok := b.resultOf.Get(key); ok {
		return column
	}
	column := a.IDs.Column(call.Function.Name, result)
	b.resultOf.Add(key, column)
	b.resultColumns.Add(column.ID)
	b.calls, b.results = append(b.calls, call), append(b.results, column)
	return column
}

// callKey writes a call as a scalar one, which can be looked up.
func callKey(call logical.AggregateCall) logical.Expr {
	clauses := []logical.Expr{logical.Bool(call.Distinct), cmp.Or(call.Filter, logical.True)}
	return &logical.Call{Function: call.Function, Args: append(clauses, call.Args...)}
}

// ownerOf returns the innermost scope whose input the expressions read. An aggregate belongs to that scope's query.
func (s *scope) ownerOf(exprs []logical.Expr) *scope {
	if s.outer == nil {
		return s
	}
	read := logical.References(exprs...)
	for owner := s; owner != nil; owner = owner.outer {
		isRead := func(t attribute) bool { return read.Has(t.column.ID) }
		if slices.ContainsFunc(owner.input.attributes, isRead) {
			if owner.clause == lateralJoin || owner.clause == functionBody {
				break
			}
			return owner
		}
	}
	return s
}

var positional = []string{"first", "last", "any_value"}

// aggregateCall resolves the arguments and clauses of an aggregate, for a group or for a window.
func (a *analyzer) aggregateCall(f *builtin.Function, n *unresolved.Call, s *scope) (logical.AggregateCall, types.Type) {
	call := logical.AggregateCall{Function: f, Distinct: n.Distinct}
	args, names := a.aggregateArguments(f, n, s)
	if n.Nulls != unresolved.DefaultNulls {
		if !slices.Contains(positional, f.Name) {
			a.unsupportedSyntax(n, "IGNORE NULLS")
		} else if len(args) == 1 {
			args = append(args, logical.Bool(n.Nulls == unresolved.IgnoreNulls))
		}
	}
	args = a.withinGroup(f, n, args, s)
	if n.Filter != nil {
		filter := *s
		filter.clause = aggregateFilter
		call.Filter = a.condition(n.Filter, &filter, "INVALID_AGGREGATE_FILTER.NOT_BOOLEAN")
		if !logical.IsDeterministic(call.Filter) {
			a.fail("INVALID_AGGREGATE_FILTER.NON_DETERMINISTIC", "the FILTER of %s is not deterministic", n.Name)
		}
	}
	var result types.Type
	call.Args, result = a.bind(f, args, names)
	if n.Distinct {
		a.refuseVariants(errGroupType, "told apart", call.Args...)
	}
	return call, result
}

const aggregateFilter = "FILTER"

func (a *analyzer) aggregateArguments(f *builtin.Function, n *unresolved.Call, s *scope) ([]logical.Expr, []string) {
	if f.Name != "count" {
		return a.arguments(f, n.Args, s)
	}
	if len(n.Args) == 0 {
		a.fail(errArgumentCount, "count takes an argument; count(*) counts rows")
	} else if star, ok := n.Args[0].(*unresolved.Star); ok && len(n.Args) == 1 && !n.Distinct && star.Except == nil {
		if star.Qualifier == nil {
			a.texts[star] = "1"
			return nil, nil
		}
		if slices.ContainsFunc(s.input.attributes, func(t attribute) bool { return t.isIn(star.Qualifier, a.names) }) {
			a.fail("INVALID_USAGE_OF_STAR_WITH_TABLE_IDENTIFIER_IN_COUNT", "count(t.*) is unclear; use count(*), or name the columns")
		}
	}
	args, names := a.arguments(f, n.Args, s)
	if len(args) == 1 && !n.Distinct {
		if literal, ok := args[0].(*logical.Literal); ok && !literal.Value.IsNull(0) {
			return nil, nil
		}
	}
	return args, names
}

// withinGroup appends the order of WITHIN GROUP to the arguments: for each key, its value, whether it descends
// and whether NULLs come first. Before them, listagg always has its delimiter.
func (a *analyzer) withinGroup(f *builtin.Function, n *unresolved.Call, args []logical.Expr, s *scope) []logical.Expr {
	isPercentile, isList := f.Name == "percentile_cont" || f.Name == "percentile_disc", f.Name == "listagg"
	switch {
	case n.WithinGroup == nil && (isPercentile || f.Name == "mode" && len(args) == 0):
		a.fail(errWithinGroup+".WITHIN_GROUP_MISSING", "%s needs WITHIN GROUP (ORDER BY ...)", n.Name)
	case n.WithinGroup == nil:
		return args
	case !isPercentile && !isList && f.Name != "mode":
		a.unsupportedSyntax(n, "WITHIN GROUP")
	case n.Distinct && !isList:
		a.fail(errWithinGroup+".DISTINCT_UNSUPPORTED", "%s cannot take both DISTINCT and WITHIN GROUP", n.Name)
	case !isList && (len(n.WithinGroup) != 1 || f.Name == "mode" && len(args) > 0):
		a.fail(errWithinGroup+".WRONG_NUM_ORDERINGS", "%s cannot take this many keys in WITHIN GROUP", n.Name)
	case isPercentile && len(args) != 1, isList && len(args) != 1 && len(args) != 2:
		a.fail(errArgumentCount, "%s is called as %s", n.Name, f.Sig)
	case isList && len(args) == 1:
		args = append(args, logical.Null(types.Null))
	}
	for _, written := range n.WithinGroup {
		key := a.sortKey(a.expr(written.Expr, s), written)
		if a.err == nil && n.Distinct && !logical.Same(key.Expr, args[0]) {
			a.fail(errWithinGroup+".MISMATCH_WITH_DISTINCT_INPUT", "with DISTINCT, %s can be ordered only by its argument", n.Name)
		}
		args = append(args, key.Expr, logical.Bool(key.Descending), logical.Bool(key.NullsFirst))
	}
	return args
}
