package analyzer

import (
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

func (a *analyzer) updateField(n *unresolved.UpdateField, s *scope) logical.Expr {
	input := a.expr(n.Input, s)
	if n.Value == nil {
		return a.withField(input, n.Path, nil)
	}
	return a.withField(input, n.Path, a.expr(n.Value, s))
}

// withField sets the field at a path, or adds it at the end. A nil value drops it.
func (a *analyzer) withField(e logical.Expr, path []string, value logical.Expr) logical.Expr {
	if e.Type().Kind() != types.KindStruct {
		return a.fail(errInputType, "only a struct has fields to change, not %s", e.Type())
	}
	if len(path) > 1 {
		value = a.withField(a.field(e, path[0]), path[1:], value)
	}
	var args []logical.Expr
	isPlaced := value == nil
	for i, f := range e.Type().Fields() {
		if !a.names.same(f.Name, path[0]) {
			args = append(args, logical.Text(f.Name), &logical.GetField{Input: e, Index: i})
		} else if value != nil {
			args = append(args, logical.Text(path[0]), value)
			isPlaced = true
		}
	}
	if !isPlaced {
		args = append(args, logical.Text(path[0]), value)
	}
	if args == nil {
		return a.fail(errMismatch+".CANNOT_DROP_ALL_FIELDS", "a struct has to keep at least one field")
	}
	return nullWith(e, a.operator("named_struct", args...))
}
