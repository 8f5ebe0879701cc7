package optimizer

import "github.com/flint/flint/logical"

// A rule rewrites a whole plan. It returns the same pointer if it changed nothing.
type rule struct {
	name  string
	apply func(*Query, logical.Plan) logical.Plan
	// required rules remove what the planner cannot run, so they cannot be excluded.
	required bool
}

// A batch runs its rules in order, again and again until they change nothing, or for at most passes rounds.
type batch struct {
	passes int
	rules  []rule
}

// untilStable is far more passes than rules that do not undo each other need.
const untilStable = 50

var simplification = batch{untilStable, []rule{
	{name: "FoldConstants", apply: foldConstants},
	{name: "SimplifyExpressions", apply: simplifyExpressions},
	{name: "CombineUnions", apply: combineUnions},
	{name: "CollapseProject", apply: collapseProject},
	{name: "EliminateOuterJoin", apply: eliminateOuterJoin},
	{name: "PushDownPredicates", apply: pushDownPredicates},
	{name: "PropagateEmptyRelation", apply: propagateEmptyRelation},
	{name: "CombineLimits", apply: combineLimits},
}}

var batches = []batch{
	{1, []rule{
		{name: "InlineCTE", apply: inlineCTE, required: true},
		{name: "ReplaceSetOperations", apply: replaceSetOperations, required: true},
		// Before any rule that takes equal values for the same.
		{name: "LowerCollations", apply: lowerCollations, required: true},
		// Before subqueries become joins, so that a correlation common to the terms of an OR stands alone.
		{name: "SimplifyExpressions", apply: simplifyWithSubqueries},
		{name: "RewriteSubqueries", apply: rewriteSubqueries, required: true},
	}},
	simplification,
	{1, []rule{
		{name: "PushPredicatesIntoCTE", apply: pushPredicatesIntoCTE},
		{name: "EliminateSorts", apply: eliminateSorts},
		{name: "PushDownLimits", apply: pushDownLimits},
		{name: "InferWindowGroupLimit", apply: inferWindowGroupLimit},
	}},
	simplification,
	// These add conditions that others imply, so they would never settle beside the rules that move conditions.
	{1, []rule{{name: "DeriveEarlyFilters", apply: deriveEarlyFilters}}},
	{3, []rule{{name: "InferFiltersFromConstraints", apply: inferFiltersFromConstraints}}},
	simplification,
	// Pruning comes first, because the others weigh what is left; they keep their results pruned.
	{1, []rule{
		{name: "WindowToJoin", apply: windowToJoin},
		{name: "SplitDistinctAggregates", apply: splitDistinctAggregates},
		{name: "SeparateDistinctAggregates", apply: separateDistinctAggregates},
		{name: "PruneColumns", apply: pruneColumns},
		{name: "ReorderJoins", apply: reorderJoins},
		{name: "AggregateBelowExpand", apply: aggregateBelowExpand},
		{name: "AggregateBelowJoins", apply: aggregateBelowJoins},
		{name: "CollapseProject", apply: collapseProject},
		{name: "PruneNestedFields", apply: pruneNestedFields},
		{name: "CombineJSONPaths", apply: combineJSONPaths},
		{name: "ExtractCommonExpressions", apply: extractCommonExpressions},
	}},
}

// The rules for a plan that is partly run.
var (
	afterSubqueries = batch{1, simplification.rules[:2]}
	afterEmptyStage = batch{1, []rule{{name: "PropagateEmptyRelation", apply: propagateEmptyRelation}}}
	afterSurprise   = batch{1, []rule{{name: "ReorderJoins", apply: reorderJoins}}}
)
