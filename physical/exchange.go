package physical

import (
	"github.com/flint/flint/logical"
	"github.com/flint/flint/optimizer"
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
}

// Exchange ends a stage: it keeps all rows of its input, arranged in new partitions.
type Exchange struct {
	ID StageID
	Layout
	Input logical.Plan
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

// ShuffleRead reads a finished stage in other partitions than it was written in.
type ShuffleRead struct {
	Slices                   []Slice
	Coalesced, Local, Skewed bool
	// Input is a *Stage.
	Input logical.Plan
}

// Output implements logical.Plan.
func (n *Exchange) Output() []logical.Column { return n.Input.Output() }

// Fields implements logical.Plan.
func (n *Exchange) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.SortKeys(&c.Keys)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements optimizer.Equivalent.
func (n *Exchange) Meaning() logical.Plan { return n.Input }

// Output implements logical.Plan.
func (n *Stage) Output() []logical.Column { return n.Columns }

// Fields implements logical.Plan.
func (n *Stage) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.SortKeys(&c.Keys)
	v.Columns(&c.Columns)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements optimizer.Equivalent.
func (n *Stage) Meaning() logical.Plan {
	source := logical.Rename(*n.Source, n.Columns)
	if n.Sizes == nil {
		return source
	}
	return &optimizer.Counted{Plan: source, Rows: float64(n.Sizes.Rows), Bytes: float64(n.Sizes.Bytes), Exact: true}
}

// Output implements logical.Plan.
func (n *ShuffleRead) Output() []logical.Column { return n.Input.Output() }

// Fields implements logical.Plan.
func (n *ShuffleRead) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements optimizer.Equivalent.
func (n *ShuffleRead) Meaning() logical.Plan { return n.Input }

// StageOf returns the stage that p is, or reads directly, or nil.
func StageOf(p logical.Plan) *Stage {
	if read, ok := p.(*ShuffleRead); ok {
		p = read.Input
	}
	stage, _ := p.(*Stage)
	return stage
}
