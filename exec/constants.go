package exec

import (
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

// constantRow returns the result of a plan that the optimizer has folded to one row of constants, or else nil. As in Spark,
// such a plan needs no job.
func (q *Query) constantRow(p logical.Plan) *vector.Batch {
	project, ok := p.(*physical.Project)
	if !ok {
		return nil
	}
	values, ok := project.Input.(*physical.Values)
	if !ok || values.Rows.Len != 1 || len(values.Columns) > 0 {
		return nil
	}
	row := vector.NewBatch(nil, logical.TypesOf(project.Columns))
	for i, e := range project.Exprs {
		literal, ok := e.(*logical.Literal)
		if !ok {
			return nil
		}
		row.Columns[i].AppendRow(literal.Value, 0)
	}
	row.Len = 1
	q.Counters(values).Rows.Add(1)
	q.Counters(project).Rows.Add(1)
	return row
}
