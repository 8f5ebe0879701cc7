package physical

import (
	"github.com/flint/flint/logical"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/types"
)

// Scan reads a source, and keeps the rows for which all Conditions hold.
type Scan struct {
	logical.Scan
	Conditions     []logical.Expr
	RuntimeFilters []RuntimeFilter
}

// RuntimeFilter lets a scan drop the rows whose Column is not among the keys of a join's other side. The scan starts
// only after the stage that makes those.
type RuntimeFilter struct {
	Column logical.Column
	// Stage is the ID of that stage, and Key a position among its columns.
	Stage StageID
	Key   int
}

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

// Join is a join whose strategy is chosen. Its condition is split into Keys and Residual.
type Join struct {
	logical.Join
	Strategy  Strategy
	BuildLeft bool
	logical.JoinKeys
	// Reason says why the strategy was chosen, with the sizes behind it.
	Reason string
}

// Sides returns the input that is held in memory, and the one that streams past it.
func (j *Join) Sides() (build, probe logical.Plan) {
	if j.BuildLeft {
		return j.Left, j.Right
	}
	return j.Right, j.Left
}

// SideKeys returns the keys of the build side and of the probe side.
func (j *Join) SideKeys() (build, probe []logical.Expr) {
	if j.BuildLeft {
		return j.LeftKeys, j.RightKeys
	}
	return j.RightKeys, j.LeftKeys
}

// EmitsBuildRows reports whether some rows of the build side come out only once the probe side has ended.
func (j *Join) EmitsBuildRows() bool {
	if j.BuildLeft {
		return j.Type.KeepsUnmatchedLeft() || j.Type == logical.LeftSemi
	}
	return j.Type.KeepsUnmatchedRight()
}

// PartialAggregate is the first phase of an aggregate. Its Columns are the keys, and then the states of the calls.
// It lies directly under an exchange.
type PartialAggregate struct {
	logical.Aggregate
	// Results are the types that the calls have in the end.
	Results []types.Type
}

// FinalAggregate merges the rows of a PartialAggregate. Its Calls are only there to say which functions those are.
type FinalAggregate struct {
	KeyCount int
	Calls    []logical.AggregateCall
	Columns  []logical.Column
	// Groups is the estimated number of rows.
	Groups float64
	Input  logical.Plan
}

// TopN gives the first Count rows of a partition, in order. A Partial one lies directly under an exchange.
type TopN struct {
	Keys    []logical.SortKey
	Count   int64
	Partial bool
	Input   logical.Plan
}

// LocalLimit stops a stage once it has given Count rows. It lies directly under an exchange.
type LocalLimit struct {
	Count int64
	Input logical.Plan
}

// CollectLimit is a limit at the root of a plan, which the reader of the result applies.
type CollectLimit struct{ logical.Limit }

// Fields implements logical.Plan.
func (n *Scan) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Columns(&c.Columns)
	v.Exprs(&c.Conditions)
	logical.VisitEach(&v, &c.RuntimeFilters, func(w *logical.Visitor, f *RuntimeFilter) { w.Column(&f.Column) })
	return logical.Rebuilt(v, n, c)
}

// Meaning implements optimizer.Equivalent.
func (n *Scan) Meaning() logical.Plan { return logical.Where(&n.Scan, n.Conditions...) }

// Fields implements logical.Plan.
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

// Meaning implements optimizer.Equivalent.
func (n *Join) Meaning() logical.Plan { return &n.Join }

// Fields implements logical.Plan.
func (n *PartialAggregate) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Exprs(&c.Keys)
	v.Aggregates(&c.Calls)
	v.Columns(&c.Columns)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements optimizer.Equivalent.
func (n *PartialAggregate) Meaning() logical.Plan { return &n.Aggregate }

// Output implements logical.Plan.
func (n *FinalAggregate) Output() []logical.Column { return n.Columns }

// Fields implements logical.Plan.
func (n *FinalAggregate) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Columns(&c.Columns)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements optimizer.Equivalent.
func (n *FinalAggregate) Meaning() logical.Plan {
	keys := logical.Refs(n.Input.Output()[:n.KeyCount])
	groups := n.Groups
	if stage := StageOf(n.Input); stage != nil && stage.Sizes != nil && n.KeyCount > 0 {
		groups = float64(stage.Sizes.Rows) // at most; a group may have come from several tasks
	}
	return &optimizer.Counted{Plan: &logical.Aggregate{Keys: keys, Columns: n.Columns, Input: n.Input}, Rows: groups}
}

// Output implements logical.Plan.
func (n *TopN) Output() []logical.Column { return n.Input.Output() }

// Fields implements logical.Plan.
func (n *TopN) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.SortKeys(&c.Keys)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements optimizer.Equivalent.
func (n *TopN) Meaning() logical.Plan { return &logical.Limit{Count: n.Count, Input: n.Input} }

// Output implements logical.Plan.
func (n *LocalLimit) Output() []logical.Column { return n.Input.Output() }

// Fields implements logical.Plan.
func (n *LocalLimit) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements optimizer.Equivalent.
func (n *LocalLimit) Meaning() logical.Plan { return &logical.Limit{Count: n.Count, Input: n.Input} }

// Fields implements logical.Plan.
func (n *CollectLimit) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements optimizer.Equivalent.
func (n *CollectLimit) Meaning() logical.Plan { return &n.Limit }
