package exec

import (
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/types"
)

func init() { register((*compiler).join) }

// All joins match rows in one way. Rows of the build side lie in a joinTable, grouped by key, and a prober lists, tests
// and gives the pairs that each batch of the probe side makes with them. They differ in what the table holds, and in
// how a key is found:
//
//   - A broadcast join has one hash table for all tasks. All cores build it, each in its own range of slots, with no
//     locks. With no keys it is a nested loop.
//   - A shuffled hash join has a hash table of one partition, or of as much of it as fits.
//   - A merge join holds a few batches of its sorted input, and walks their keys in step with the other side's.
//
// With inequalities, the rows of each key are sorted, and searched for the stretch that may match (join_range.go). With
// neither an equality nor an inequality, every pair is tested.

// joinShape is what every task knows of a join, told by the build side, which is held in a table, and the probe side,
// which streams past it, rather than by left and right.
type joinShape struct {
	*physical.Join
	build, probe joinSide
	residual     logical.Expr
	inequalities []inequality
	columns      []logical.Column
	// marksBuild and marksProbe say which side's rows come out for whether they had a match.
	marksBuild, marksProbe bool
}

// joinSide is one input of a join, with its keys among its columns.
type joinSide struct {
	producer
	keys []int
	// given is the columns that reach the result, where they start at first. tested is those that the residual reads.
	given, tested subset
	first         int
}

func (s joinSide) keyTypes() []types.Type {
	list := make([]types.Type, len(s.keys))
	for i, at := range s.keys {
		list[i] = s.columns[at].Type
	}
	return list
}

func (c *compiler) join(n *physical.Join, needed logical.ColumnSet) producer {
	shape := c.shapeOf(n, needed)
	if c.err != nil {
		return producer{columns: shape.columns}
	}
	if n.Strategy.IsBroadcast() {
		return c.broadcastJoin(shape)
	}
	if shape.build.partitions != shape.probe.partitions {
		c.fail(types.InternalError.Errorf("the sides of a join have %d and %d partitions", shape.build.partitions, shape.probe.partitions))
	}
	if n.Strategy == physical.SortMerge {
		return c.mergeJoin(shape)
	}
	return c.shuffledHashJoin(shape)
}

func (c *compiler) shapeOf(n *physical.Join, needed logical.ColumnSet) *joinShape {
	s := &joinShape{Join: n, residual: n.Residual, marksBuild: n.EmitsBuildRows()}
	if n.NullAware && n.Residual != nil {
		s.residual = &logical.Coalesce{Args: []logical.Expr{n.Residual, logical.True}}
	}
	read, tested := alsoReading(needed, n.Residual), logical.References(n.Residual)
	side := func(input logical.Plan, keys []logical.Expr, given bool) joinSide {
		rows, _, positions := withComputed(c.compile(input, alsoReading(read, keys...)), read, keys)
		side := joinSide{producer: rows, keys: positions, tested: subsetOf(rows.columns, tested), first: len(s.columns)}
		if given {
			side.given = subsetOf(rows.columns, needed)
			s.columns = append(s.columns, side.given.columns...)
		}
		return side
	}
	s.probe = side(n.Left, n.LeftKeys, true)
	s.build = side(n.Right, n.RightKeys, n.Type.GivesPairs())
	s.marksProbe = n.Type.KeepsUnmatchedLeft() || n.Type == logical.LeftSemi
	if n.HoldsLeft() {
		s.build, s.probe = s.probe, s.build
		s.marksProbe = n.Type.KeepsUnmatchedRight()
	}
	s.inequalities = inequalitiesOf(s.residual, s.build.columns, s.probe.columns)
	if n.Type == logical.Existence {
		s.columns = append(s.columns, n.Exists)
	}
	return s
}

// keepsUnmatchedProbe reports whether the probe side has to be read even if the build side is empty.
func (s *joinShape) keepsUnmatchedProbe() bool { return s.marksProbe && s.Type != logical.LeftSemi }

// keepsUnmatchedBuild reports whether the build side has to be read even if the probe side is empty.
func (s *joinShape) keepsUnmatchedBuild() bool { return s.marksBuild && s.Type != logical.LeftSemi }

// needsPairs reports whether the matching rows have to be listed, rather than only known to exist.
func (s *joinShape) needsPairs() bool { return s.Type.GivesPairs() || s.residual != nil }
