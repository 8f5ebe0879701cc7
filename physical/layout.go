package physical

import (
	"fmt"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/plantext"
)

// StageID identifies an exchange, and then its stage, within one statement.
type StageID int

// Placement is how an exchange chooses the partition of a row.
type Placement uint8

const (
	// Anywhere promises nothing. An exchange that has it keeps its rows, in order, for any number of readers.
	Anywhere Placement = iota
	// Single puts all rows in one partition.
	Single
	// Hashed goes by the hash of the keys.
	Hashed
	// Ranged goes by the order of the keys.
	Ranged
	// RoundRobin deals rows out evenly.
	RoundRobin
)

// Origin is why an exchange is there, which says what adaptive execution may do with it.
type Origin uint8

const (
	// Required serves an aggregate, a window, a sort or a limit.
	Required Origin = iota
	// ForJoin serves a shuffled join, and goes if the join no longer needs it.
	ForJoin
	// ForBroadcast makes the build side of a broadcast join.
	ForBroadcast
	// Shared holds the rows of a CTE, or of one step of a recursion.
	Shared
	// ByUser is a repartition that leaves the number of partitions open.
	ByUser
	// FixedByUser is a repartition to a given number.
	FixedByUser
	// Rebalancing is the REBALANCE hint.
	Rebalancing
	// ForMemory ends a stage whose broadcast tables leave no room for those of the next join.
	ForMemory
)

// Layout says how an exchange arranges its rows.
type Layout struct {
	Placement  Placement
	Origin     Origin
	Partitions int
	// Keys have no direction unless the placement is Ranged.
	Keys []logical.SortKey
	// ScatterNulls spreads the rows that have a NULL key, which match nothing, over all partitions.
	ScatterNulls bool
	// Order is set if the placement is Single, and the input's partitions are sorted ranges, which keep their order.
	Order []logical.SortKey
	// InOrder keeps the rows of each partition in the order of the input, however they are placed.
	InOrder bool
}

// arranged returns the distribution of rows that have the layout.
func (l Layout) arranged() distribution {
	switch {
	case l.Placement == Single:
		return singlePartition
	case l.Origin == Rebalancing:
		return distribution{} // its partitions may be split
	case l.Placement == Hashed, l.Placement == Ranged:
		return distribution{placement: l.Placement, partitions: l.Partitions, keys: keysOf(l.Keys), nullsScatter: l.ScatterNulls}
	}
	return distribution{}
}

func (l Layout) explain() (name, detail string) {
	switch l.Placement {
	case Single:
		return "Exchange", "SinglePartition"
	case Hashed:
		keys := plantext.Items(l.Keys, func(key logical.SortKey) string { return plantext.Expr(key.Expr) })
		return "Exchange", fmt.Sprintf("hashpartitioning(%s, %d)", keys, l.Partitions)
	case Ranged:
		return "Exchange", fmt.Sprintf("rangepartitioning(%s, %d)", plantext.Items(l.Keys, plantext.Key), l.Partitions)
	case RoundRobin:
		return "Exchange", fmt.Sprintf("RoundRobinPartitioning(%d)", l.Partitions)
	default:
		return plantext.If(l.Origin == Shared || l.Origin == ForMemory, "Materialize", "BroadcastExchange"), ""
	}
}

// Sizes are the true sizes of a finished stage.
type Sizes struct {
	Rows, Bytes int64
	// PartitionRows and PartitionBytes have an entry for each partition.
	PartitionRows, PartitionBytes []int64
}

// Slice is what one task reads of a stage: of the rows in the partitions from From up to To, the Part of Parts equal
// parts.
type Slice struct{ From, To, Part, Parts int }

// EqualParts cuts the rows of the first few partitions into slices of equal size.
func EqualParts(partitions, parts int) []Slice {
	cut := make([]Slice, parts)
	for i := range cut {
		cut[i] = Slice{To: partitions, Part: i, Parts: parts}
	}
	return cut
}
