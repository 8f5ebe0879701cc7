package analyzer

import "github.com/flint/flint/types"

const (
	errTooComplex types.ErrorClass = "FAILED_TO_PARSE_TOO_COMPLEX"

	// maxDepth bounds the nesting of plans and expressions together, through views and functions too.
	maxDepth = 40_000
	// maxExpansions stops views that each read the one before twice, whose plan doubles with each.
	maxExpansions = 100_000
	// maxCostly bounds the operators that may each need a stage, since the plan is walked again for every stage.
	maxCostly = 1_000
	// maxTypeDepth and maxTypeParts bound a computed type, of which each operator makes a whole tree of vectors.
	maxTypeDepth = 200
	maxTypeParts = 100_000
)

// descend reports whether to go on into a node. If so, the caller must ascend afterwards.
func (a *analyzer) descend() bool {
	if a.depth >= maxDepth {
		a.fail(errTooComplex, "the query nests more than %d levels deep", maxDepth)
	}
	if a.err != nil {
		return false
	}
	a.depth++
	return true
}

func (a *analyzer) ascend() { a.depth-- }

func (a *analyzer) countCostly() {
	if a.costly++; a.costly > maxCostly {
		a.fail(errTooComplex, "the query has more than %d joins, subqueries, windows, INTERSECTs and EXCEPTs", maxCostly)
	}
}

// checkSize refuses a type that nests too deep, or that has doubled too often, as that of struct(x, x) does.
func (a *analyzer) checkSize(t types.Type) {
	parts := 0
	var fits func(t types.Type, depth int) bool
	fits = func(t types.Type, depth int) bool {
		for _, f := range t.Fields() {
			if parts++; parts > maxTypeParts || depth == maxTypeDepth || !fits(f.Type, depth+1) {
				return false
			}
		}
		return true
	}
	if !fits(t, 0) {
		a.fail(errTooComplex, "a type has at most %d levels, and %d parts in all", maxTypeDepth, maxTypeParts)
	}
}
