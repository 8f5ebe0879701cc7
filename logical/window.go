package logical

// Window adds Columns, one per call, to each row. The calls share one partitioning and one order.
type Window struct {
	PartitionBy []Expr
	OrderBy     []SortKey
	Calls       []WindowCall
	Columns     []Column
	Input       Plan
}

// WindowCall is an aggregate over a frame, or one of row_number(), rank(), dense_rank(), percent_rank(), cume_dist(),
// ntile(n), lag(x, offset, default), lead(x, offset, default) and nth_value(x, n), where n and offset are INT literals
// and default has the type of x. Distinct is never set.
type WindowCall struct {
	AggregateCall
	// IgnoreNulls is for lag, lead and nth_value.
	IgnoreNulls bool
	Frame       Frame
}

// Frame is the rows that a window call sees. It is always spelled out, also where SQL leaves it to the default.
type Frame struct {
	// Range makes the bounds go by the values of the order, and CurrentRow take in the row's peers.
	Range      bool
	Start, End Bound
}

// BoundKind is where one end of a frame lies.
type BoundKind uint8

// The kinds of bound.
const (
	Unbounded BoundKind = iota
	CurrentRow
	Offset
)

// Bound is one end of a frame.
type Bound struct {
	Kind BoundKind
	// Rows is the Offset of a ROWS frame: negative for PRECEDING.
	Rows int64
	// Value is the Offset of a RANGE frame: the value of the one sort key at which the frame ends, for the current
	// row. With ORDER BY k DESC, 2 PRECEDING is k + 2. It has the type of the sort key.
	Value Expr
}
