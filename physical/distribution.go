package physical

import (
	"slices"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/logical"
)

// SplitRows is how many rows of VALUES or range() make one partition.
const SplitRows = 1 << 17

// distribution is what is known of where the rows of a plan are.
type distribution struct {
	// placement is Anywhere, Single or Hashed.
	placement  Placement
	partitions int
	// keys lists, for each hashed key, expressions that have its value.
	keys         [][]logical.Expr
	nullsScatter bool
}

func (l Layout) distribution() distribution {
	switch l.Placement {
	case Single:
		return distribution{placement: Single}
	case Hashed:
		if l.Origin == Rebalancing {
			break // its partitions may be split
		}
		d := distribution{placement: Hashed, partitions: l.Partitions, nullsScatter: l.ScatterNulls}
		for _, key := range l.Keys {
			d.keys = append(d.keys, []logical.Expr{key.Expr})
		}
		return d
	}
	return distribution{}
}

// positionsIn returns where in exprs each hashed key is, or nil unless all are there.
func (d distribution) positionsIn(exprs []logical.Expr) []int {
	var positions []int
	for _, alternatives := range d.keys {
		at := slices.IndexFunc(exprs, func(e logical.Expr) bool { return containsExpr(alternatives, e) })
		if at < 0 {
			return nil
		}
		positions = append(positions, at)
	}
	return positions
}

func containsExpr(list []logical.Expr, e logical.Expr) bool {
	return slices.ContainsFunc(list, func(other logical.Expr) bool { return logical.Same(e, other) })
}

// clusters reports whether rows with equal keys are in one partition.
func (d distribution) clusters(keys []logical.Expr) bool {
	return d.placement == Single || !d.nullsScatter && d.positionsIn(keys) != nil
}

// through returns the distribution after exprs have been computed as columns.
func (d distribution) through(exprs []logical.Expr, columns []logical.Column) distribution {
	if d.placement != Hashed {
		return d
	}
	kept, keys := logical.SetOf(columns[:len(exprs)]), make([][]logical.Expr, len(d.keys))
	for k, alternatives := range d.keys {
		for _, e := range alternatives {
			if logical.References(e).SubsetOf(kept) {
				keys[k] = append(keys[k], e)
			}
		}
		for i, e := range exprs {
			if containsExpr(alternatives, e) {
				keys[k] = append(keys[k], columns[i].Ref())
			}
		}
	}
	d.keys = keys
	return d
}

// distributionOf returns the distribution of a plan that is already physical.
func (pl *Planner) distributionOf(p logical.Plan) distribution {
	d, known := pl.distributions[p]
	if !known {
		d = pl.deriveDistribution(p)
		pl.distributions[p] = d
	}
	return d
}

func (pl *Planner) deriveDistribution(p logical.Plan) distribution {
	single := distribution{placement: Single}
	switch n := p.(type) {
	case *logical.Values:
		if n.Rows.Len <= SplitRows {
			return single
		}
	case *logical.Range:
		if RangePartitions(n) == 1 {
			return single
		}
	case *Exchange:
		return n.distribution()
	case *Stage:
		return n.distribution()
	case *logical.Project:
		return pl.distributionOf(n.Input).through(n.Exprs, n.Columns)
	case *logical.Aggregate:
		return pl.distributionOf(n.Input).through(n.Keys, n.Columns)
	case *FinalAggregate:
		return pl.distributionOf(n.Input).through(logical.Refs(n.Input.Output()[:n.KeyCount]), n.Columns)
	case *logical.Expand:
		return pl.distributionOf(n.Input).through(nil, nil)
	case *logical.Repartition:
		if n.Partitions == 1 {
			return single
		}
	case *Join:
		return pl.joinDistribution(n)
	case *logical.Filter, *logical.Sort, *logical.Window, *logical.Generate, *logical.Limit, *TopN, *logical.GroupLimit:
		return pl.distributionOf(logical.Inputs(p)[0])
	}
	return distribution{}
}

func (pl *Planner) joinDistribution(j *Join) distribution {
	left, right := pl.distributionOf(j.Left), pl.distributionOf(j.Right)
	if j.Strategy.IsBroadcast() {
		_, probe := j.Sides()
		if d := pl.distributionOf(probe); d.placement == Single || !j.EmitsBuildRows() {
			return d
		}
		return distribution{}
	}
	switch {
	case left.placement == Single:
		return left
	case j.Type == logical.FullOuter, conf.ForceSkewJoin.Get(pl.Env.Settings) && pl.endsInSkew(j):
		return distribution{}
	case j.Type == logical.RightOuter:
		return right
	case j.Type == logical.Inner:
		both := distribution{placement: Hashed, partitions: left.partitions}
		for i := range left.keys {
			both.keys = append(both.keys, slices.Concat(left.keys[i], right.keys[i]))
		}
		return both
	}
	return left
}

// RangePartitions returns the number of partitions of a range.
func RangePartitions(n *logical.Range) int {
	const most = 1 << 16
	if n.Partitions > 0 {
		return n.Partitions
	}
	return int(min(n.Count()/SplitRows+1, most))
}
