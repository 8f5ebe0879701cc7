package physical

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/plantext"
	"github.com/flint/flint/optimizer"
)

// Exchange ends a stage: it keeps all rows of its input, arranged in new partitions. Its tasks are those of its input.
type Exchange struct {
	ID StageID
	Layout
	Input logical.Plan
}

func init() { register(&Exchange{}) }

// Output implements Node.
func (n *Exchange) Output() []logical.Column { return n.Input.Output() }

// Fields implements Node.
func (n *Exchange) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.SortKeys(&c.Keys)
	v.SortKeys(&c.Order)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *Exchange) Meaning() logical.Plan { return n.Input }

// Explain implements Node.
func (n *Exchange) Explain() (name, detail string) { return n.explain() }

func (n *Exchange) requiredDistribution(int) requirement     { return anyDistribution }
func (n *Exchange) requiredOrder(int) []logical.SortKey      { return nil }
func (n *Exchange) distribution([]distribution) distribution { return n.arranged() }
func (n *Exchange) order([]keyList) keyList                  { return keysOf(n.Order) }
func (n *Exchange) partitions() partitionMap                 { return samePartitions }
func (n *Exchange) sharing() Sharing                         { return NoSharing }
func (n *Exchange) mayDivide() bool                          { return n.Placement != RoundRobin }
func (n *Exchange) dependsOnOrder() bool {
	return n.InOrder || n.Placement != Hashed && n.Placement != RoundRobin
}
func (n *Exchange) deterministic() bool { return true }
func (n *Exchange) sources() tracer {
	return func(c logical.Column) []source { return []source{{column: c}} }
}

func (n *Exchange) unplan() logical.Plan {
	if n.Origin == Required || n.Origin == ForJoin || n.Origin == ForBroadcast || n.Origin == ForMemory {
		return n.Input
	}
	return n
}

// Stage stands for an exchange that has started. Its Columns are those of the exchange, by position.
type Stage struct {
	ID StageID
	Layout
	Columns []logical.Column
	// Reused marks a second reader of a stage.
	Reused bool
	// Sizes is nil until the stage has finished.
	Sizes *Sizes
	// Source is the input of the exchange, kept for its estimates. Traversals do not enter it.
	Source *logical.Plan
}

func init() { register(&Stage{}) }

// Output implements Node.
func (n *Stage) Output() []logical.Column { return n.Columns }

// Fields implements Node.
func (n *Stage) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.SortKeys(&c.Keys)
	v.SortKeys(&c.Order)
	v.Columns(&c.Columns)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *Stage) Meaning() logical.Plan {
	source := logical.Rename(*n.Source, n.Columns)
	if n.Sizes == nil {
		return source
	}
	return &optimizer.Counted{Plan: source, Rows: float64(n.Sizes.Rows), Bytes: float64(n.Sizes.Bytes), Exact: true}
}

// Explain implements Node.
func (n *Stage) Explain() (name, detail string) {
	return "ReusedExchange", fmt.Sprintf("%s, stage %d", plantext.Columns(n.Columns), n.ID)
}

func (n *Stage) requiredDistribution(int) requirement     { return anyDistribution }
func (n *Stage) requiredOrder(int) []logical.SortKey      { return nil }
func (n *Stage) distribution([]distribution) distribution { return n.arranged() }
func (n *Stage) order([]keyList) keyList                  { return keysOf(n.Order) }
func (n *Stage) partitions() partitionMap                 { return partitionMap{kind: external} }
func (n *Stage) sharing() Sharing                         { return NoSharing }
func (n *Stage) mayDivide() bool                          { return true }
func (n *Stage) dependsOnOrder() bool                     { return false }
func (n *Stage) deterministic() bool                      { return true }
func (n *Stage) sources() tracer                          { return noSources }

// ShuffleRead reads a finished stage in other partitions than it was written in. It is added after planning, in a way
// that keeps whatever the nodes above rely on.
type ShuffleRead struct {
	Slices                   []Slice
	Coalesced, Local, Skewed bool
	// Input is a *Stage.
	Input logical.Plan
}

func init() { register(&ShuffleRead{}) }

// Output implements Node.
func (n *ShuffleRead) Output() []logical.Column { return n.Input.Output() }

// Fields implements Node.
func (n *ShuffleRead) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *ShuffleRead) Meaning() logical.Plan { return n.Input }

// Explain implements Node.
func (n *ShuffleRead) Explain() (name, detail string) {
	ways := []string{plantext.If(n.Coalesced, "coalesced", ""), plantext.If(n.Local, "local", ""), plantext.If(n.Skewed, "skewed", "")}
	ways = slices.DeleteFunc(ways, func(way string) bool { return way == "" })
	return "AQEShuffleRead", fmt.Sprintf("%s, partitions=%d", strings.Join(ways, " and "), len(n.Slices))
}

func (n *ShuffleRead) requiredDistribution(int) requirement     { return anyDistribution }
func (n *ShuffleRead) requiredOrder(int) []logical.SortKey      { return nil }
func (n *ShuffleRead) distribution([]distribution) distribution { return distribution{} }
func (n *ShuffleRead) order([]keyList) keyList                  { return nil }
func (n *ShuffleRead) partitions() partitionMap                 { return partitionMap{kind: external} }
func (n *ShuffleRead) sharing() Sharing                         { return NoSharing }
func (n *ShuffleRead) mayDivide() bool                          { return true }
func (n *ShuffleRead) dependsOnOrder() bool                     { return false }
func (n *ShuffleRead) deterministic() bool                      { return true }
func (n *ShuffleRead) sources() tracer                          { return noSources }

// StageOf returns the stage that p is, or reads directly, or nil.
func StageOf(p logical.Plan) *Stage {
	if read, ok := p.(*ShuffleRead); ok {
		p = read.Input
	}
	stage, _ := p.(*Stage)
	return stage
}

func (pl *Planner) repartition(n *logical.Repartition) Node {
	if n.Kind == logical.Shrink {
		return pl.over(&Coalesce{*n})
	}
	layout := Layout{Placement: Hashed, Origin: ByUser, Partitions: n.Partitions, Keys: n.Keys}
	switch {
	case n.Partitions == 1:
		layout.Placement, layout.Keys = Single, nil
	case len(n.Keys) == 0:
		layout.Placement = RoundRobin
	case n.Kind == logical.ByRange:
		layout.Placement = Ranged
	}
	if n.Kind == logical.Rebalance {
		layout.Origin = Rebalancing
	} else if n.Partitions > 0 {
		layout.Origin = FixedByUser
	}
	return pl.Exchange(layout, pl.plan(n.Input))
}
