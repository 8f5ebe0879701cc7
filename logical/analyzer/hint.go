package analyzer

import (
	"fmt"
	"strings"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
)

const maxPartitions = 1 << 16

var joinStrategies = map[string]logical.JoinHint{
	"BROADCAST": logical.BroadcastHint, "BROADCASTJOIN": logical.BroadcastHint, "MAPJOIN": logical.BroadcastHint,
	"MERGE": logical.MergeHint, "MERGEJOIN": logical.MergeHint, "SHUFFLE_MERGE": logical.MergeHint,
	"SHUFFLE_HASH": logical.ShuffleHashHint, "SHUFFLE_REPLICATE_NL": logical.NestedLoopHint,
}

var repartitions = map[string]logical.RepartitionKind{
	"REPARTITION": logical.ByHash, "REPARTITION_BY_RANGE": logical.ByRange,
	"REBALANCE": logical.Rebalance, "COALESCE": logical.Shrink,
}

// joinHint asks for a strategy for the relation with a name or, if it has none, for all that is under the hint.
type joinHint struct {
	strategy logical.JoinHint
	name     []string
	used     bool
}

func (a *analyzer) warn(format string, args ...any) {
	if a.Warn != nil && a.err == nil {
		a.Warn(fmt.Sprintf(format, args...))
	}
}

func (a *analyzer) joinHints(n *unresolved.Hint) []*joinHint {
	strategy, ok := joinStrategies[strings.ToUpper(n.Name)]
	if !ok {
		return nil
	}
	if len(n.Args) == 0 {
		return []*joinHint{{strategy: strategy}}
	}
	var hints []*joinHint
	for _, arg := range n.Args {
		name := []string{a.text(arg)}
		if written, ok := arg.(*unresolved.Name); ok {
			name = written.Parts
		}
		hints = append(hints, &joinHint{strategy: strategy, name: name})
	}
	return hints
}

// hinted gives a relation the outermost hint that names it.
func (in surroundings) hinted(r *relation, name []string) *relation {
	strategy := logical.NoHint
	for _, hint := range in.hints {
		if hint.name != nil && (attribute{qualifier: name}).isIn(hint.name, nameRule{}) {
			if hint.used = true; strategy == logical.NoHint {
				strategy = hint.strategy
			}
		}
	}
	if strategy != logical.NoHint {
		r = r.over(r.plan)
		r.hint = strategy
	}
	return r
}

// settleHints is called once all that is under the hints has been resolved.
func (a *analyzer) settleHints(r *relation, hints []*joinHint) *relation {
	for _, hint := range hints {
		if hint.name == nil {
			r.hint = hint.strategy
		} else if !hint.used {
			a.warn("the hint %s is ignored: the query has no table %s", hint.strategy, quoted(hint.name...))
		}
	}
	return r
}

// partitionHint returns the node that a hint stands for, without its input, or nil.
func (a *analyzer) partitionHint(n *unresolved.Hint, s *scope) logical.Plan {
	name := strings.ToUpper(n.Name)
	kind, ok := repartitions[name]
	if !ok {
		if _, ok := joinStrategies[name]; !ok {
			a.warn("the hint %s is ignored: there is no such hint", n.Name)
		}
		return nil
	}
	node := &logical.Repartition{Kind: kind}
	for i, arg := range n.Args {
		if literal, ok := arg.(*unresolved.Literal); ok && i == 0 && literal.Value.Type.IsInteger() && !literal.Value.IsNull(0) {
			if node.Partitions = int(literal.Value.Integer(0)); node.Partitions < 1 || node.Partitions > maxPartitions {
				a.fail("INVALID_PARAMETER_VALUE", "%s takes from 1 to %d partitions", name, maxPartitions)
			}
			continue
		}
		key := logical.SortKey{Expr: a.expr(arg, s), NullsFirst: true}
		a.refuseVariants(errPartitionType, "partitioned", key.Expr)
		if kind == logical.ByRange {
			a.checkOrderable(key.Expr.Type())
		}
		node.Keys = append(node.Keys, key)
	}
	for _, written := range n.Order {
		key := logical.SortKey{Expr: a.expr(written.Expr, s), Descending: written.Descending, NullsFirst: written.NullsFirst}
		a.checkOrderable(key.Expr.Type())
		node.Keys = append(node.Keys, key)
	}
	switch {
	case kind == logical.Shrink && (node.Partitions == 0 || node.Keys != nil):
		a.fail("INVALID_PARAMETER_VALUE", "COALESCE takes only a number of partitions")
	case kind == logical.ByRange && node.Keys == nil:
		a.fail("INVALID_PARAMETER_VALUE", "REPARTITION_BY_RANGE takes at least one column")
	}
	return node
}
