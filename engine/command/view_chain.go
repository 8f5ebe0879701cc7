package command

import (
	"context"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
)

// To check a new view is to resolve every view under it, so making a chain of them would take the square of its length.
// Past longChain, a new view is therefore checked against the columns that the views which it names were found to have.
// A query always resolves the whole chain, and so finds what has broken at the bottom in the meantime.
const longChain = 64

// viewCheck is what was found when a temporary view was made.
type viewCheck struct {
	columns []warehouse.Column
	// height is the number of temporary views in the longest chain from this one down.
	height int
	// viewChanges is the catalog's count from before the check, which is out of date once they differ.
	viewChanges int64
}

// checkTemporaryView is checkView, and also returns the temporary views that the query names.
func (s *Statement) checkTemporaryView(
	ctx context.Context, name warehouse.Name, n *unresolved.CreateView,
) (viewCheck, map[warehouse.Name]*temporaryView, error) {
	check := viewCheck{viewChanges: s.viewChanges.Load()}
	in := s.newScope()
	// A view that replaces another may close a cycle, which only the whole chain shows.
	in.trustsChecks = s.view(name) == nil
	columns, err := in.checkView(ctx, name, n)
	if err != nil && in.trace.isPartial {
		in = s.newScope()
		columns, err = in.checkView(ctx, name, n)
	}
	if err != nil {
		return check, nil, err
	}
	check.columns = viewColumns(columns, n.Columns)
	for _, view := range in.used {
		check.height = max(check.height, view.check.height)
	}
	check.height++
	return check, in.used, nil
}

// standIn returns an empty table with the columns of a view, if that may be used in its place. Otherwise it returns nil.
func (s *scope) standIn(name warehouse.Name, view *temporaryView) *analyzer.Relation {
	if !s.trustsChecks || view.check.height < longChain || view.check.viewChanges != s.viewChanges.Load() {
		return nil
	}
	s.trace.isPartial = true
	schema := (&warehouse.Table{Columns: view.check.columns}).Schema()
	return &analyzer.Relation{
		Name: partsOf(name), Source: catalog.NewBatches(name.Table, schema, nil), Chars: charsOf(view.check.columns), IsPadded: true,
	}
}
