package optimizer

import (
	"slices"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// pruneColumns removes the columns and calls that nothing reads, and narrows the rows that a join gives or that are
// about to be kept in memory.
func pruneColumns(_ *Query, p logical.Plan) logical.Plan {
	shared, body := SplitShared(p)
	r := pruner{read: map[logical.CTEID][]bool{}}
	body = r.exactly(body, body.Output())
	for i, with := range slices.Backward(shared) {
		if with.Name == SubqueryName {
			shared[i] = withDefinition(with, r.exactly(with.Definition, with.Definition.Output()))
		} else if read := r.read[with.ID]; read != nil {
			shared[i] = withDefinition(with, r.exactly(with.Definition, where(with.Definition.Output(), read)))
		}
	}
	isShared := func(id logical.CTEID) bool {
		return slices.ContainsFunc(shared, func(with *logical.With) bool { return with.ID == id })
	}
	return logical.TransformUp(joinShared(shared, body), func(p logical.Plan) logical.Plan {
		if ref, ok := p.(*logical.CTERef); ok && isShared(ref.ID) && slices.Contains(r.read[ref.ID], false) {
			return &logical.CTERef{ID: ref.ID, Name: ref.Name, Columns: where(ref.Columns, r.read[ref.ID])}
		}
		return p
	})
}

type pruner struct {
	// read marks the positions of each definition that some reader needs.
	read map[logical.CTEID][]bool
}

// where returns the items that are marked.
func where[T any](items []T, marks []bool) []T {
	var kept []T
	for i, item := range items {
		if marks[i] {
			kept = append(kept, item)
		}
	}
	return kept
}

func marksOf(columns []logical.Column, needed logical.ColumnSet) (marks []bool, all bool) {
	for _, c := range columns {
		marks = append(marks, needed.Has(c.ID))
	}
	return marks, !slices.Contains(marks, false)
}

// exactly returns p with only the given columns.
func (r pruner) exactly(p logical.Plan, columns []logical.Column) logical.Plan {
	pruned := r.prune(p, logical.SetOf(columns))
	if n, ok := pruned.(*logical.Project); ok && slices.Equal(n.Columns, columns) {
		return n
	}
	return withOutput(pruned, columns)
}

// prune returns p with at least those of its columns that are needed.
func (r pruner) prune(p logical.Plan, needed logical.ColumnSet) logical.Plan {
	switch n := p.(type) {
	case *logical.CTERef:
		marks, _ := marksOf(n.Columns, needed)
		for i, earlier := range r.read[n.ID] {
			marks[i] = marks[i] || earlier
		}
		r.read[n.ID] = append([]bool{}, marks...)
		return logical.Keep(n, among(n.Columns, needed))
	case *logical.Union:
		marks, _ := marksOf(n.Columns, needed)
		union := logical.MapInputs(n, func(input logical.Plan) logical.Plan { return r.exactly(input, where(input.Output(), marks)) })
		return &logical.Union{Columns: where(n.Columns, marks), Inputs: logical.Inputs(union)}
	case *logical.Recursion:
		return logical.MapInputs(p, func(input logical.Plan) logical.Plan { return r.exactly(input, input.Output()) })
	}
	narrowed := withoutUnneeded(p, needed)
	if narrowed == nil {
		return r.prune(logical.Inputs(p)[0], needed)
	}
	below := logical.References(logical.Exprs(narrowed)...)
	keepsRows := false
	switch n := narrowed.(type) {
	case *logical.Project, *logical.Aggregate, *logical.Expand, *logical.Transform:
	case *logical.Limit:
		below.AddAll(needed)
		_, isTopN := n.Input.(*logical.Sort) // a projection between the two would hide that
		keepsRows = !isTopN
	case *logical.Filter, *logical.Generate:
		below.AddAll(needed)
	default:
		below.AddAll(needed)
		keepsRows = true
	}
	narrowed = logical.MapInputs(narrowed, func(input logical.Plan) logical.Plan {
		if keepsRows {
			return r.exactly(input, among(input.Output(), below))
		}
		return r.prune(input, below)
	})
	if _, isJoin := narrowed.(*logical.Join); isJoin {
		return withOutput(narrowed, among(narrowed.Output(), needed))
	}
	return narrowed
}

// withoutUnneeded drops the columns that p itself defines for nobody. It returns nil if its first input would serve.
func withoutUnneeded(p logical.Plan, needed logical.ColumnSet) logical.Plan {
	switch n := p.(type) {
	case *logical.Scan:
		if marks, all := marksOf(n.Columns, needed); !all {
			return &logical.Scan{Source: n.Source, Columns: where(n.Columns, marks)}
		}
	case *logical.Values:
		if marks, all := marksOf(n.Columns, needed); !all {
			rows := &vector.Batch{Columns: where(n.Rows.Columns, marks), Len: n.Rows.Len}
			return &logical.Values{Rows: rows, Columns: where(n.Columns, marks)}
		}
	case *logical.Project:
		if marks, all := marksOf(n.Columns, needed); !all {
			return &logical.Project{Exprs: where(n.Exprs, marks), Columns: where(n.Columns, marks), Input: n.Input}
		}
	case *logical.Aggregate:
		keys, results := n.Columns[:len(n.Keys)], n.Columns[len(n.Keys):]
		if marks, all := marksOf(results, needed); !all {
			return &logical.Aggregate{
				Keys: n.Keys, Calls: where(n.Calls, marks), Columns: slices.Concat(keys, where(results, marks)), Input: n.Input,
			}
		}
	case *logical.Expand:
		if marks, all := marksOf(n.Columns, needed); !all {
			c := &logical.Expand{Columns: where(n.Columns, marks), Input: n.Input}
			for _, projection := range n.Projections {
				c.Projections = append(c.Projections, where(projection, marks))
			}
			return c
		}
	case *logical.Window:
		if marks, all := marksOf(n.Columns, needed); !all {
			c := *n
			if c.Calls, c.Columns = where(n.Calls, marks), where(n.Columns, marks); len(c.Calls) == 0 {
				return nil
			}
			return &c
		}
	case *logical.Join:
		if n.Type == logical.Existence && !needed.Has(n.Exists.ID) {
			return nil
		}
	}
	return p
}
