package analyzer

import (
	"slices"
	"strings"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
)

// origin is one resolution of a plan node. A node that both sides of a join share has two.
type origin struct {
	relation *relation
	depth    int
}

func (a *analyzer) remember(node unresolved.Plan, r *relation, depth int) {
	a.origins[node] = append(a.origins[node], origin{r, depth})
}

// originIn returns the resolution of a node that input has columns of. As in Spark, the nearest to the root wins.
func (a *analyzer) originIn(node unresolved.Plan, input *relation) *relation {
	available := logical.SetOf(columnsOf(input.attributes))
	origins := slices.DeleteFunc(slices.Clone(a.origins[node]), func(o origin) bool {
		return !available.Overlaps(logical.SetOf(columnsOf(o.relation.attributes)))
	})
	slices.SortFunc(origins, func(x, y origin) int { return x.depth - y.depth })
	if len(origins) == 0 {
		return nil
	}
	if len(origins) > 1 && origins[0].depth == origins[1].depth {
		return a.failPlan("AMBIGUOUS_COLUMN_REFERENCE",
			"a column comes from a DataFrame that is on both sides of a join; give each side an alias")
	}
	reached := slices.DeleteFunc(origins[0].relation.visible(), func(t attribute) bool { return !available.Has(t.column.ID) })
	return &relation{attributes: reached}
}

// nameFromOrigin resolves a name that was taken from a DataFrame.
func (a *analyzer) nameFromOrigin(n *unresolved.Name, s *scope) (logical.Expr, *attribute) {
	for owner := s; owner != nil; owner = owner.outer {
		inputs := []*relation{owner.input}
		if owner.aliases == outputFirst {
			inputs = []*relation{owner.block.output, owner.input}
		}
		for _, input := range inputs {
			if r := a.originIn(n.Origin, input); r != nil {
				if found, fields := r.find(n.Parts, a.names); len(found) > 0 {
					return a.read(n, meaning{candidates: found, fields: fields}, owner, owner != s)
				}
			}
		}
	}
	if origins := a.origins[n.Origin]; len(origins) > 0 {
		if found, _ := origins[0].relation.find(n.Parts, a.names); len(found) == 0 {
			return a.unknownColumn(n.Parts, origins[0].relation.attributes), nil
		}
	}
	return a.fail("CANNOT_RESOLVE_DATAFRAME_COLUMN",
		"the column %s belongs to a DataFrame that does not reach this one", strings.Join(n.Parts, ".")), nil
}
