package optimizer

import (
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/collate"
)

// lowerCollations leaves a plan in which all strings are plain, and those that had a collation are compared by their
// keys.
func lowerCollations(q *Query, p logical.Plan) logical.Plan { return collate.Lower(p, q.IDs) }
