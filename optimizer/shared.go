package optimizer

import (
	"slices"

	"github.com/flint/flint/logical"
)

// SplitShared returns the definitions at the root of an optimized plan, each after those that it reads, and the rest.
func SplitShared(p logical.Plan) (shared []*logical.With, body logical.Plan) {
	for with, ok := p.(*logical.With); ok; with, ok = p.(*logical.With) {
		shared, p = append(shared, with), with.Body
	}
	return shared, p
}

// joinShared is the inverse of SplitShared. It leaves out the definitions that nothing reads.
func joinShared(shared []*logical.With, body logical.Plan) logical.Plan {
	if len(shared) == 0 {
		return body
	}
	reads := map[logical.CTEID]int{}
	countReads(body, reads)
	for _, with := range slices.Backward(shared) {
		if reads[with.ID] > 0 {
			countReads(with.Definition, reads)
			if with.Body != body {
				with = &logical.With{ID: with.ID, Name: with.Name, Definition: with.Definition, Body: body}
			}
			body = with
		}
	}
	return body
}

// rewriteSharing is logical.TransformUp for a whole plan, and a function that may add shared definitions.
func (q *Query) rewriteSharing(p logical.Plan, f func(logical.Plan) logical.Plan) logical.Plan {
	shared, body := SplitShared(p)
	q.shared = nil
	changed := false
	for _, with := range shared {
		definition := logical.TransformUp(with.Definition, f)
		changed = changed || definition != with.Definition
		q.shared = append(q.shared, withDefinition(with, definition))
	}
	rewritten := logical.TransformUp(body, f)
	if !changed && rewritten == body {
		return p
	}
	return joinShared(q.shared, rewritten)
}

func countReads(p logical.Plan, reads map[logical.CTEID]int) {
	logical.TransformAll(p, func(p logical.Plan) logical.Plan {
		if ref, ok := p.(*logical.CTERef); ok {
			reads[ref.ID]++
		}
		return p
	})
}

func withDefinition(with *logical.With, definition logical.Plan) *logical.With {
	return logical.WithInputs(with, definition, with.Body).(*logical.With)
}

// canShare reports whether p has the same rows wherever it stands: it reads no outer column or enclosing recursion.
func (q *Query) canShare(p logical.Plan) bool {
	open := map[logical.CTEID]bool{}
	logical.TransformAll(p, func(p logical.Plan) logical.Plan {
		switch n := p.(type) {
		case *logical.CTERef:
			open[n.ID] = true
		case *logical.Recursion:
			delete(open, n.ID)
		}
		return p
	})
	for _, with := range q.shared {
		delete(open, with.ID)
	}
	return len(open) == 0 && len(logical.FreeColumns(p)) == 0
}

// share makes p a definition, and returns a reader of it with new columns.
func (q *Query) share(name string, p logical.Plan) *logical.CTERef {
	with := &logical.With{ID: q.IDs.CTE(), Name: name, Definition: p}
	q.shared = append(q.shared, with)
	return &logical.CTERef{ID: with.ID, Name: name, Columns: q.IDs.Copies(p.Output())}
}

// reusable returns a plan with the columns of p whose copies have the same rows, and are cheap, if that can be had.
func (q *Query) reusable(p logical.Plan) logical.Plan {
	if isCheap(p) || !q.canShare(p) {
		return p
	}
	ref := q.share("rows", logical.Renumber(p, q.IDs))
	ref.Columns = p.Output()
	return ref
}

// isCheap reports whether computing p again gives the same rows, at no more cost than keeping them.
func isCheap(p logical.Plan) bool {
	switch p.(type) {
	case *logical.Scan, *logical.Values, *logical.Range, *logical.CTERef:
		return true
	case *logical.Project, *logical.Filter:
		return !slices.ContainsFunc(logical.Exprs(p), func(e logical.Expr) bool {
			return logical.HasSubquery(e) || isVolatile(e)
		}) && isCheap(logical.Inputs(p)[0])
	}
	return false
}
