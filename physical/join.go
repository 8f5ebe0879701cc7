package physical

import (
	"slices"
	"strings"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/plantext"
)

// Strategy is the way that a join finds matches.
type Strategy uint8

// The strategies.
const (
	BroadcastHash Strategy = iota
	ShuffledHash
	SortMerge
	NestedLoop
)

// String returns Spark's name for the operator.
func (s Strategy) String() string {
	return [...]string{"BroadcastHashJoin", "ShuffledHashJoin", "SortMergeJoin", "BroadcastNestedLoopJoin"}[s]
}

// IsBroadcast reports whether every task sees the whole build side.
func (s Strategy) IsBroadcast() bool { return s == BroadcastHash || s == NestedLoop }

// Join is a join whose strategy is chosen. Its condition is split into keys and a residual.
type Join struct {
	logical.Join
	Strategy  Strategy
	BuildLeft bool
	// Chunked is set for a nested loop whose build side is too large for one table. Each partition of the probe side
	// then reads it for itself, as much as fits at a time.
	Chunked bool
	logical.JoinKeys
	// Reason says why the strategy was chosen, with the sizes behind it.
	Reason string
	// PlannedTable is the bytes that the table of the build side was estimated at, when the strategy was chosen.
	PlannedTable float64
	// Skewed is set if both inputs are finished shuffles, and the join would gain from splitting some partitions.
	// ForcesSplit is set if they are then split even at the cost of another exchange above.
	Skewed, ForcesSplit bool
}

func init() { register(&Join{}) }

// Fields implements Node.
func (n *Join) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Expr(&c.Condition)
	v.Exprs(&c.LeftKeys)
	v.Exprs(&c.RightKeys)
	v.Expr(&c.Residual)
	v.Column(&c.Exists)
	v.Plan(&c.Left)
	v.Plan(&c.Right)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *Join) Meaning() logical.Plan { return &n.Join }

// Explain implements Node.
func (n *Join) Explain() (name, detail string) {
	var parts []string
	if len(n.LeftKeys) > 0 {
		parts = append(parts, plantext.Exprs(n.LeftKeys), plantext.Exprs(n.RightKeys))
	}
	parts = append(parts, n.Type.String())
	if n.Strategy != SortMerge {
		parts = append(parts, plantext.If(n.BuildLeft, "BuildLeft", "BuildRight"))
	}
	if n.Residual != nil {
		parts = append(parts, plantext.Expr(n.Residual))
	}
	if n.NullAware {
		parts = append(parts, "null-aware")
	}
	if n.Chunked {
		parts = append(parts, "in chunks")
	}
	return n.Strategy.String(), strings.Join(parts, ", ")
}

func (n *Join) partitions() partitionMap { return samePartitions }
func (n *Join) mayDivide() bool          { return true }
func (n *Join) dependsOnOrder() bool     { return false }
func (n *Join) deterministic() bool      { return true }
func (n *Join) unplan() logical.Plan     { return &n.Join }

func (n *Join) requiredDistribution(input int) requirement {
	switch {
	case !n.Strategy.IsBroadcast():
		return requirement{
			kind: coPartitioned, keys: n.keysOf(input), nullsMatch: slices.Contains(n.NullSafe, true), keepsNulls: n.keepsUnmatched(input),
		}
	case input != n.probeInput():
		return requirement{kind: broadcast}
	case n.Chunked && n.EmitsBuildRows():
		return allTogether // only one task can know which rows of a chunk have no match
	case n.Chunked:
		return requirement{kind: dealt}
	}
	return anyDistribution
}

func (n *Join) requiredOrder(input int) []logical.SortKey {
	if n.Strategy == SortMerge {
		return ascending(n.keysOf(input))
	}
	return nil
}

func (n *Join) distribution(inputs []distribution) distribution {
	if n.Strategy.IsBroadcast() {
		probe := inputs[n.probeInput()]
		if probe.placement != Single && n.EmitsBuildRows() {
			return distribution{}
		}
		return probe
	}
	d := inputs[leftInput]
	switch {
	case d.placement == Single:
		return d
	case n.Type == logical.FullOuter, n.ForcesSplit:
		return distribution{}
	case n.Type == logical.RightOuter:
		d = inputs[rightInput]
	case n.Type == logical.Inner:
		d.keys = d.keys.equalTo(inputs[rightInput].keys)
		d.nullsScatter = false // such rows matched nothing
	}
	d.skewed = n.Skewed
	return d
}

func (n *Join) order(inputs []keyList) keyList {
	keys := len(n.LeftKeys)
	switch {
	case n.EmitsBuildRows(), n.Strategy == ShuffledHash, n.Chunked:
		return nil // a join that takes chunks may pass over its probe side several times
	case n.Strategy.IsBroadcast():
		if n.Type != logical.Inner && n.Type.GivesPairs() {
			return nil // the unmatched rows of a batch come after its pairs
		}
		return inputs[n.probeInput()]
	case n.Type == logical.Inner:
		return inputs[leftInput][:keys].equalTo(inputs[rightInput])
	case n.Type == logical.RightOuter:
		return inputs[rightInput][:keys]
	}
	return inputs[leftInput][:keys]
}

// sharing is of the flags that say which rows of a broadcast table have found a match.
func (n *Join) sharing() Sharing {
	if n.Strategy.IsBroadcast() && !n.Chunked && n.EmitsBuildRows() {
		return MustShare
	}
	return NoSharing
}

// sources include a side whose missing rows would be padded with NULLs, since those fail the test too; and the matching
// key of the other side.
func (n *Join) sources() tracer {
	leftColumns := logical.SetOf(n.Left.Output())
	return func(c logical.Column) []source {
		own, other := leftInput, rightInput
		if !leftColumns.Has(c.ID) {
			if n.Type == logical.LeftSingle || c.ID == n.Exists.ID {
				return nil
			}
			own, other = rightInput, leftInput
		}
		sources := []source{{input: own, column: c, exact: !n.keepsUnmatched(other) && n.Type != logical.LeftSingle}}
		for i, e := range n.keysOf(own) {
			ownKey, isColumn := keyColumn(e)
			if otherKey, ok := keyColumn(n.keysOf(other)[i]); ok && isColumn && ownKey.ID == c.ID && !n.NullAware {
				sources = append(sources, source{input: other, column: otherKey})
			}
		}
		return sources
	}
}

// Sides returns the build side, which is the smaller, and the probe side.
func (n *Join) Sides() (build, probe logical.Plan) {
	if n.BuildLeft {
		return n.Left, n.Right
	}
	return n.Right, n.Left
}

// SideKeys returns the keys of the build side and of the probe side.
func (n *Join) SideKeys() (build, probe []logical.Expr) {
	if n.BuildLeft {
		return n.LeftKeys, n.RightKeys
	}
	return n.RightKeys, n.LeftKeys
}

// HoldsLeft reports whether the rows that the operator keeps in memory are those of the left input. That is the build
// side, except that a merge join streams the side that it preserves, to give its rows in order. It forgoes that beside
// an inequality, for which it searches the rows that it holds.
func (n *Join) HoldsLeft() bool {
	isSymmetric := n.Type == logical.Inner || n.Type == logical.FullOuter
	if n.Strategy != SortMerge || isSymmetric || slices.ContainsFunc(logical.Conjuncts(n.Residual), isInequality) {
		return n.BuildLeft
	}
	return n.Type == logical.RightOuter
}

func isInequality(e logical.Expr) bool {
	compare, ok := e.(*logical.Compare)
	return ok && compare.Op >= logical.Less && compare.Op <= logical.GreaterOrEqual
}

// EmitsBuildRows reports whether some of the rows that are held come out only once the others have streamed past.
func (n *Join) EmitsBuildRows() bool {
	if n.HoldsLeft() {
		return n.Type.KeepsUnmatchedLeft() || n.Type == logical.LeftSemi
	}
	return n.Type.KeepsUnmatchedRight()
}

// The positions of a join's inputs.
const (
	leftInput = iota
	rightInput
)

func (n *Join) probeInput() int {
	if n.BuildLeft {
		return rightInput
	}
	return leftInput
}

func (n *Join) keysOf(input int) []logical.Expr {
	if input == leftInput {
		return n.LeftKeys
	}
	return n.RightKeys
}

func (n *Join) keepsUnmatched(input int) bool {
	if input == leftInput {
		return n.Type.KeepsUnmatchedLeft()
	}
	return n.Type.KeepsUnmatchedRight()
}
