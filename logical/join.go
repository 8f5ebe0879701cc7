package logical

// JoinType says which rows a join gives.
type JoinType uint8

const (
	// Inner gives the pairs that match. With no condition, it is a cross join.
	Inner JoinType = iota
	// LeftOuter also gives the left rows that match nothing, padded with NULLs.
	LeftOuter
	// RightOuter also gives the right rows that match nothing.
	RightOuter
	// FullOuter also gives the rows of either side that match nothing.
	FullOuter
	// LeftSemi gives the left rows that have a match.
	LeftSemi
	// LeftAnti gives the left rows that have none.
	LeftAnti
	// Existence gives every left row, and in the column Exists whether it has a match.
	Existence
	// LeftSingle is LeftOuter, but a second match is an error. Scalar subqueries become these.
	LeftSingle
)

// String returns Spark's name for the type.
func (t JoinType) String() string {
	return [...]string{
		"Inner", "LeftOuter", "RightOuter", "FullOuter", "LeftSemi", "LeftAnti", "ExistenceJoin", "LeftSingle",
	}[t]
}

// KeepsUnmatchedLeft reports whether a left row with no match reaches the result.
func (t JoinType) KeepsUnmatchedLeft() bool { return t != Inner && t != RightOuter && t != LeftSemi }

// KeepsUnmatchedRight reports whether a right row with no match reaches the result.
func (t JoinType) KeepsUnmatchedRight() bool { return t == RightOuter || t == FullOuter }

// GivesPairs reports whether the result has the columns of both sides.
func (t JoinType) GivesPairs() bool { return t != LeftSemi && t != LeftAnti && t != Existence }

// JoinHint is the strategy that a user asked for, on one side of a join.
type JoinHint uint8

// The hints, strongest first after NoHint.
const (
	NoHint JoinHint = iota
	BroadcastHint
	MergeHint
	ShuffleHashHint
	NestedLoopHint
)

// String returns the hint as it is written in SQL.
func (h JoinHint) String() string {
	return [...]string{"", "BROADCAST", "MERGE", "SHUFFLE_HASH", "SHUFFLE_REPLICATE_NL"}[h]
}

// Join matches the rows of two inputs.
type Join struct {
	Type JoinType
	// Condition is nil if every pair matches.
	Condition Expr
	// Lateral lets Right refer to the columns of Left. It is for Inner and LeftOuter.
	Lateral bool
	// NullAware marks a LeftAnti join for NOT IN: Condition is one equality, and matches when it is true or NULL.
	NullAware           bool
	Exists              Column
	LeftHint, RightHint JoinHint
	Left, Right         Plan
}
