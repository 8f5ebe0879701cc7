package adaptive

import (
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/logical"
)

// maxRevisions bounds what a long recursion keeps.
const maxRevisions = 200

// Revision is some decisions that were made together, with the plan before and after them.
type Revision struct {
	Decisions     []metrics.Decision
	Before, After logical.Plan
}

// revise starts a revision of a plan. It holds the decisions that are made until done is called, if there are any.
func (r *Runner) revise(before logical.Plan) (done func(after logical.Plan) logical.Plan) {
	from := len(r.Decisions)
	return func(after logical.Plan) logical.Plan {
		if len(r.Decisions) > from && len(r.Revisions) < maxRevisions && after != nil {
			r.Revisions = append(r.Revisions, Revision{r.Decisions[from:], before, after})
		}
		return after
	}
}
