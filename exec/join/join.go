package join

import (
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/types"
)

func init() { operator.Register(compileJoin) }

// joinShape is what every task knows of a join, told by the build side, which is held in a table, and the probe side,
// which streams past it, rather than by left and right.
type joinShape struct {
	*physical.Join
	build, probe joinSide
	residual     logical.Expr
	columns      []logical.Column
	// These are what the residual allows a table to be searched by. Any may be nil.
	inequalities []inequality
	lookup       *lookup
	difference   logical.Expr
	// marksBuild and marksProbe say which side's rows come out for whether they had a match.
	marksBuild, marksProbe bool
}

// joinSide is one input of a join, with its keys among its columns.
type joinSide struct {
	operator.Producer
	keys []int
	// given is the columns that reach the result, where they start at first. tested is those that the residual reads.
	given, tested operator.Subset
	first         int
}

func (s joinSide) keyTypes() []types.Type {
	list := make([]types.Type, len(s.keys))
	for i, at := range s.keys {
		list[i] = s.Columns[at].Type
	}
	return list
}

func compileJoin(c *operator.Compiler, n *physical.Join, needed logical.ColumnSet) operator.Producer {
	shape := shapeOf(c, n, needed)
	if c.Err != nil {
		return operator.Producer{Columns: shape.columns}
	}
	if n.Strategy.IsBroadcast() && !n.Chunked {
		return broadcastJoin(c, shape)
	}
	shape.build.Producer = shape.build.Bounded()
	if n.Chunked {
		return hashJoinInTask(c, shape)
	}
	if shape.build.Partitions != shape.probe.Partitions {
		c.Fail(types.InternalError.Errorf("the sides of a join have %d and %d partitions", shape.build.Partitions, shape.probe.Partitions))
	}
	if n.Strategy == physical.SortMerge {
		return mergeJoin(c, shape)
	}
	return hashJoinInTask(c, shape)
}

func shapeOf(c *operator.Compiler, n *physical.Join, needed logical.ColumnSet) *joinShape {
	s := &joinShape{Join: n, residual: n.Residual, marksBuild: n.EmitsBuildRows()}
	if n.NullAware && n.Residual != nil {
		s.residual = &logical.Coalesce{Args: []logical.Expr{n.Residual, logical.True}}
	}
	read := operator.AlsoReading(needed, n.Residual)
	tested := logical.References(n.Residual)
	side := func(input logical.Plan, keys []logical.Expr, given bool) joinSide {
		rows, _, positions := operator.WithComputed(c.Compile(input, operator.AlsoReading(read, keys...)), read, keys)
		side := joinSide{Producer: rows, keys: positions, tested: operator.SubsetOf(rows.Columns, tested), first: len(s.columns)}
		if given {
			side.given = operator.SubsetOf(rows.Columns, needed)
			s.columns = append(s.columns, side.given.Columns...)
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
	if s.residual != nil && logical.IsDeterministic(s.residual) {
		s.findSearches()
	}
	if n.Type == logical.Existence {
		s.columns = append(s.columns, n.Exists)
	}
	return s
}

func (s *joinShape) findSearches() {
	terms := logical.Conjuncts(s.residual)
	both := sides{build: logical.SetOf(s.build.tested.Columns), probe: logical.SetOf(s.probe.tested.Columns)}
	s.inequalities = both.inequalitiesOf(terms)
	s.lookup = both.lookupOf(terms)
	if s.firstIsEnough() {
		s.difference = differenceOf(terms, both.probe, both.build)
	} else if s.onlyMarksBuild() {
		s.difference = differenceOf(terms, both.build, both.probe)
	}
}

// firstIsEnough reports whether all that the join asks is whether each row of the probe side has a match.
func (s *joinShape) firstIsEnough() bool { return s.marksProbe && !s.Type.GivesPairs() }

// onlyMarksBuild is the same for the build side.
func (s *joinShape) onlyMarksBuild() bool { return s.marksBuild && !s.Type.GivesPairs() }

// maySearch reports whether there is a better way than to test all rows of a key.
func (s *joinShape) maySearch() bool {
	return len(s.inequalities) > 0 || s.lookup != nil || s.residual != nil && !s.Type.GivesPairs()
}

// keepsUnmatchedProbe reports whether the probe side has to be read even if the build side is empty.
func (s *joinShape) keepsUnmatchedProbe() bool { return s.marksProbe && s.Type != logical.LeftSemi }

// keepsUnmatchedBuild reports whether the build side has to be read even if the probe side is empty.
func (s *joinShape) keepsUnmatchedBuild() bool { return s.marksBuild && s.Type != logical.LeftSemi }

// needsPairs reports whether the matching rows have to be listed, rather than only known to exist.
func (s *joinShape) needsPairs() bool { return s.Type.GivesPairs() || s.residual != nil }
