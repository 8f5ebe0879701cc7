package optimizer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// validate checks that a rule kept the plan's columns, and that every expression reads what its inputs give.
func validate(before, after logical.Plan) (err error) {
	if !slices.EqualFunc(before.Output(), after.Output(), func(a, b logical.Column) bool {
		return a.ID == b.ID && a.Type.WithoutCollations().Equal(b.Type.WithoutCollations())
	}) {
		return fmt.Errorf("its columns were %v, and are %v", before.Output(), after.Output())
	}
	logical.Walk(after, func(p logical.Plan) bool {
		err = cmp.Or(err, validateNode(p))
		join, isJoin := p.(*logical.Join)
		return err == nil && (!isJoin || !join.Lateral)
	})
	return err
}

func validateNode(p logical.Plan) (err error) {
	if _, planned := p.(Equivalent); planned {
		return nil
	}
	if output := p.Output(); logical.SetOf(output).Len() != len(output) {
		return fmt.Errorf("%T gives a column twice: %v", p, output)
	}
	available := map[logical.ColumnID]types.Type{}
	for _, input := range logical.Inputs(p) {
		for _, c := range input.Output() {
			available[c.ID] = c.Type
		}
	}
	for _, e := range logical.Exprs(p) {
		logical.EachReference(e, func(c logical.Column) {
			if t, ok := available[c.ID]; !ok || vector.LayoutOf(t) != vector.LayoutOf(c.Type) {
				err = fmt.Errorf("%T reads %s of type %s, which its inputs do not give", p, c, c.Type)
			}
		})
	}
	return err
}
