package flint

import (
	"slices"

	"github.com/flint/flint/logical/unresolved"
)

// JoinType says which rows a join gives.
type JoinType uint8

// The types of join. A semi join gives the left rows that have a match, and an anti join those that have none.
const (
	Inner      = JoinType(unresolved.Inner)
	LeftOuter  = JoinType(unresolved.LeftOuter)
	RightOuter = JoinType(unresolved.RightOuter)
	FullOuter  = JoinType(unresolved.FullOuter)
	LeftSemi   = JoinType(unresolved.LeftSemi)
	LeftAnti   = JoinType(unresolved.LeftAnti)
)

// Join pairs the rows for which a condition is true. To ask for a strategy, give a side a Hint.
func (df *DataFrame) Join(right *DataFrame, on Column, how JoinType) *DataFrame {
	return df.join(right, how, &unresolved.Join{On: on.unnamed()})
}

// JoinUsing pairs the rows that agree in the named columns, which the result has once, and first.
func (df *DataFrame) JoinUsing(right *DataFrame, names []string, how JoinType) *DataFrame {
	if len(names) == 0 {
		return df.with(invalid("JoinUsing needs at least one column; CrossJoin pairs all rows"))
	}
	return df.join(right, how, &unresolved.Join{Using: slices.Clone(names)})
}

// CrossJoin pairs every row with every row of right.
func (df *DataFrame) CrossJoin(right *DataFrame) *DataFrame {
	return df.join(right, Inner, &unresolved.Join{})
}

func (df *DataFrame) join(right *DataFrame, how JoinType, node *unresolved.Join) *DataFrame {
	if how > LeftAnti {
		return df.with(invalid("%d is not a type of join", how))
	}
	node.Type, node.Left, node.Right = unresolved.JoinType(how), df.plan(), df.partner(right)
	return df.with(node)
}

// partner returns the plan of a second input. Its names would be resolved in the session of the first.
func (df *DataFrame) partner(other *DataFrame) unresolved.Plan {
	if other == nil || other.session != df.session {
		return invalid("the two DataFrames must be of one session")
	}
	return other.plan()
}

func (df *DataFrame) combine(other *DataFrame, node unresolved.SetOperation) *DataFrame {
	node.Left, node.Right = df.plan(), df.partner(other)
	return df.with(&node)
}

// Union gives the rows of both, with columns matched by position. Like UNION ALL, it keeps duplicates.
func (df *DataFrame) Union(other *DataFrame) *DataFrame {
	return df.combine(other, unresolved.SetOperation{All: true})
}

// UnionByName is Union with columns matched by name. With allowMissing, one that a side lacks is NULL there.
func (df *DataFrame) UnionByName(other *DataFrame, allowMissing bool) *DataFrame {
	return df.combine(other, unresolved.SetOperation{All: true, ByName: true, AllowMissing: allowMissing})
}

// Intersect gives each row that both have, once.
func (df *DataFrame) Intersect(other *DataFrame) *DataFrame {
	return df.combine(other, unresolved.SetOperation{Op: unresolved.Intersect})
}

// IntersectAll gives each row as often as both have it.
func (df *DataFrame) IntersectAll(other *DataFrame) *DataFrame {
	return df.combine(other, unresolved.SetOperation{Op: unresolved.Intersect, All: true})
}

// Except gives each row that other lacks, once.
func (df *DataFrame) Except(other *DataFrame) *DataFrame {
	return df.combine(other, unresolved.SetOperation{Op: unresolved.Except})
}

// ExceptAll takes away one row for each equal row of other.
func (df *DataFrame) ExceptAll(other *DataFrame) *DataFrame {
	return df.combine(other, unresolved.SetOperation{Op: unresolved.Except, All: true})
}
