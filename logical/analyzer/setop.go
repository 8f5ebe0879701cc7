package analyzer

import (
	"slices"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

func (a *analyzer) setOperation(n *unresolved.SetOperation, in surroundings) *relation {
	if n.Op == unresolved.Union {
		return a.unionChain(n, in)
	}
	a.countCostly()
	sides := []*relation{a.plan(n.Left, in), a.plan(n.Right, in)}
	columns := a.fresh(sides[0])
	a.widen(columns, sides[1])
	a.checkSetTypes(columns)
	return relationOf(&logical.SetOperation{
		Except: n.Op == unresolved.Except, All: n.All, Columns: columns,
		Left: a.converted(sides[0], columns), Right: a.converted(sides[1], columns),
	})
}

// unionChain makes one Union of a run of unions of one kind.
func (a *analyzer) unionChain(n *unresolved.SetOperation, in surroundings) *relation {
	branches := []unresolved.Plan{n.Right}
	first := n.Left
	for !n.ByName {
		inner, ok := first.(*unresolved.SetOperation)
		if !ok || inner.Op != unresolved.Union || inner.ByName || inner.All != n.All {
			break
		}
		branches, first = append(branches, inner.Right), inner.Left
	}
	branches = append(branches, first)
	slices.Reverse(branches)
	sides := mapped(branches, func(branch unresolved.Plan) *relation { return a.plan(branch, in) })
	if n.ByName {
		sides[0], sides[1] = a.alignByName(sides[0], sides[1], n.AllowMissing)
	}
	return a.union(sides, n.All)
}

func (a *analyzer) union(sides []*relation, all bool) *relation {
	run, columns := sides[:1:1], a.fresh(sides[0])
	finish := func() *relation {
		r := relationOf(&logical.Union{
			Columns: columns, Inputs: mapped(run, func(side *relation) logical.Plan { return a.converted(side, columns) }),
		})
		if all {
			return r
		}
		return a.distinct(r)
	}
	for _, side := range sides[1:] {
		// Types widen a step at a time, as in Spark: 1 UNION 2.5 UNION 'a' makes its strings from decimals.
		wider := a.IDs.Copies(columns)
		if a.widen(wider, side); !logical.SchemaOf(wider).Equal(logical.SchemaOf(columns)) {
			if len(run) > 1 {
				run = []*relation{finish()}
			}
			columns = wider
		}
		run = append(run, side)
	}
	return finish()
}

// widen changes the types of the columns so that they also hold those of another branch.
func (a *analyzer) widen(columns []logical.Column, branch *relation) {
	others := a.sameWidth(columns, branch)
	for i, other := range others {
		t, ok := a.rules.Wider(columns[i].Type, namedLike(other.column.Type, columns[i].Type))
		if !ok {
			a.fail("INCOMPATIBLE_COLUMN_TYPE", "column %d is %s on one side of a set operation, and %s on the other",
				i+1, columns[i].Type, other.column.Type)
		}
		columns[i].Type = t
	}
}

// sameWidth returns the attributes of a branch, or none if there is not one for each column.
func (a *analyzer) sameWidth(columns []logical.Column, branch *relation) []attribute {
	visible := branch.visible()
	if len(visible) != len(columns) {
		a.fail("NUM_COLUMNS_MISMATCH", "one side of a set operation has %d columns, and the other %d", len(columns), len(visible))
		return nil
	}
	return visible
}

// converted returns a plan whose columns are r's, with the types of the given ones.
func (a *analyzer) converted(r *relation, like []logical.Column) logical.Plan {
	plan := a.exact(r)
	if a.err != nil {
		return plan
	}
	project := logical.Keep(plan, slices.Clone(plan.Output()))
	changed := false
	for i, c := range project.Columns {
		if !c.Type.Equal(like[i].Type) {
			project.Exprs[i], project.Columns[i] = a.cast(c.Ref(), like[i].Type), a.IDs.Column(c.Name, like[i].Type)
			changed = true
		}
	}
	if !changed {
		return plan
	}
	return project
}

// alignByName puts the columns of right in the order of left's.
func (a *analyzer) alignByName(left, right *relation, allowMissing bool) (*relation, *relation) {
	names := mapped(left.visible(), func(t attribute) string { return t.name })
	for _, t := range right.visible() {
		if found, _ := left.find([]string{t.name}, a.names); len(found) == 0 {
			names = append(names, t.name)
		}
	}
	pick := func(side *relation) *relation {
		project := &logical.Project{Input: side.plan}
		for _, name := range names {
			e := logical.Null(types.Null)
			if found, _ := side.find([]string{name}, a.names); len(found) > 0 {
				e = a.column(side, name).expr()
			} else if !allowMissing {
				a.fail("UNRESOLVED_COLUMN_AMONG_FIELD_NAMES", "only one side of the union has the column %s", quoted(name))
			}
			project.Exprs, project.Columns = append(project.Exprs, e), append(project.Columns, a.columnFor(name, e))
		}
		return relationOf(project)
	}
	left, right = pick(left), pick(right)
	for i, t := range left.attributes {
		if other := right.attributes[i].column.Type; !namedLike(other, t.column.Type).Equal(other) {
			a.fail(types.UnsupportedFeature, "a union by name needs the fields inside %s in the same order", quoted(t.name))
		}
	}
	return left, right
}
