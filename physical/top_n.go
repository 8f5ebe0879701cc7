package physical

import (
	"fmt"
	"slices"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/plantext"
	"github.com/flint/flint/optimizer"
)

// TopN gives the first Count rows, in order. A Partial one does so for each task, and lies directly under an exchange.
type TopN struct {
	Keys    []logical.SortKey
	Count   int64
	Partial bool
	Input   logical.Plan
}

func init() { register(&TopN{}) }

// Output implements Node.
func (n *TopN) Output() []logical.Column { return n.Input.Output() }

// Fields implements Node.
func (n *TopN) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.SortKeys(&c.Keys)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *TopN) Meaning() logical.Plan { return &logical.Limit{Count: n.Count, Input: n.Input} }

// Explain implements Node.
func (n *TopN) Explain() (name, detail string) {
	detail = fmt.Sprintf("limit=%d, orderBy=%s", n.Count, plantext.Keys(n.Keys))
	return "TakeOrderedAndProject", detail + plantext.If(n.Partial, ", partial", "")
}

func (n *TopN) requiredOrder(int) []logical.SortKey { return nil }
func (n *TopN) partitions() partitionMap            { return samePartitions }
func (n *TopN) sharing() Sharing                    { return NoSharing }
func (n *TopN) mayDivide() bool                     { return true }
func (n *TopN) dependsOnOrder() bool                { return false }
func (n *TopN) deterministic() bool                 { return true }
func (n *TopN) sources() tracer                     { return noSources }

func (n *TopN) requiredDistribution(int) requirement {
	if n.Partial {
		return anyDistribution
	}
	return allTogether
}

func (n *TopN) distribution([]distribution) distribution {
	if n.Partial {
		return distribution{}
	}
	return singlePartition
}

func (n *TopN) order([]keyList) keyList {
	if n.Partial {
		return nil
	}
	return keysOf(n.Keys)
}

func (n *TopN) unplan() logical.Plan {
	if n.Partial {
		return n.Input
	}
	return n
}

// BoundedScan returns the scan in the same stage that the first key comes from, and that column of it, if the scan may
// skip the rows that cannot reach the top. Otherwise it returns nil.
func (n *TopN) BoundedScan() (*Scan, logical.Column) {
	first, isColumn := n.Keys[0].Expr.(*logical.Ref)
	if !n.Partial || !isColumn || first.Type().IsNested() {
		return nil, logical.Column{}
	}
	node, column := n.Input.(Node), first.Column
	// Rows that go early must not have mattered to anything on the way.
	for !isVolatileNode(node) && !slices.ContainsFunc(logical.Exprs(node), optimizer.CanFail) {
		if scan, ok := node.(*Scan); ok {
			return scan, scan.Columns[logical.IndexOf(scan.Columns, column.ID)]
		}
		exact := slices.DeleteFunc(node.sources()(column), func(s source) bool { return !s.exact })
		if len(exact) != 1 {
			break
		}
		node, column = Inputs(node)[exact[0].input], exact[0].column
	}
	return nil, logical.Column{}
}

// maxTopN is the largest limit over a sort that is planned as a top-n.
const maxTopN = 1 << 20

// topNOf returns the sort under a limit, if the two are best run as one.
func topNOf(n *logical.Limit) *logical.Sort {
	if sort, ok := n.Input.(*logical.Sort); ok && !sort.Local && Reach(n) <= maxTopN {
		return sort
	}
	return nil
}

func (pl *Planner) topN(keys []logical.SortKey, count int64, rows logical.Plan) Node {
	input := pl.plan(rows)
	if !pl.isSingle(input) {
		input = &TopN{Keys: keys, Count: count, Partial: true, Input: input}
	}
	return pl.ensure(&TopN{Keys: keys, Count: count}, input)
}
