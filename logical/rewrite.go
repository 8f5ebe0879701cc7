package logical

// MapInputs returns p with f applied to each of its inputs.
func MapInputs(p Plan, f func(Plan) Plan) Plan { return p.Fields(Visitor{plan: f}) }

// MapExprs returns p with f applied to each of its own expressions, whole.
func MapExprs(p Plan, f func(Expr) Expr) Plan { return p.Fields(Visitor{expr: f}) }

// MapOperands returns e with f applied to each of its operands.
func MapOperands(e Expr, f func(Expr) Expr) Expr {
	if isLeaf(e) {
		return e
	}
	return e.Fields(Visitor{expr: f})
}

// isLeaf reports whether e is of the commonest kinds, which have no operands. A walk over those need allocate nothing.
func isLeaf(e Expr) bool {
	switch e.(type) {
	case *Ref, *Literal:
		return true
	}
	return false
}

// Inputs returns the inputs of p.
func Inputs(p Plan) []Plan {
	var inputs []Plan
	MapInputs(p, func(input Plan) Plan {
		inputs = append(inputs, input)
		return input
	})
	return inputs
}

// WithInputs returns p over other inputs.
func WithInputs(p Plan, inputs ...Plan) Plan {
	next := -1
	return MapInputs(p, func(Plan) Plan {
		next++
		return inputs[next]
	})
}

// Exprs returns the expressions of p itself.
func Exprs(p Plan) []Expr {
	var exprs []Expr
	MapExprs(p, func(e Expr) Expr {
		exprs = append(exprs, e)
		return e
	})
	return exprs
}

// Operands returns the operands of e.
func Operands(e Expr) []Expr {
	if isLeaf(e) {
		return nil
	}
	operands := make([]Expr, 0, 2)
	MapOperands(e, func(operand Expr) Expr {
		operands = append(operands, operand)
		return operand
	})
	return operands
}

// TransformUp applies f to every node of a plan, inputs first. It does not enter subqueries.
func TransformUp(p Plan, f func(Plan) Plan) Plan {
	var visit func(Plan) Plan
	visit = func(p Plan) Plan { return f(MapInputs(p, visit)) }
	return visit(p)
}

// TransformDown applies f to a node, and then to the inputs of what it returned. It does not enter subqueries.
func TransformDown(p Plan, f func(Plan) Plan) Plan {
	var visit func(Plan) Plan
	visit = func(p Plan) Plan { return MapInputs(f(p), visit) }
	return visit(p)
}

// TransformAll is TransformUp that also enters subqueries.
func TransformAll(p Plan, f func(Plan) Plan) Plan {
	var visitor Visitor
	visitor.plan = func(p Plan) Plan { return f(p.Fields(visitor)) }
	visitor.expr = func(e Expr) Expr { return e.Fields(visitor) }
	return visitor.plan(p)
}

// TransformExpr applies f to every node of an expression, operands first.
func TransformExpr(e Expr, f func(Expr) Expr) Expr {
	var visit func(Expr) Expr
	visit = func(e Expr) Expr { return f(MapOperands(e, visit)) }
	return visit(e)
}

// Walk calls f for every node of a plan, a node before its inputs, which are skipped if f returns false.
func Walk(p Plan, f func(Plan) bool) {
	var visit func(Plan) Plan
	visit = func(p Plan) Plan {
		if f(p) {
			MapInputs(p, visit)
		}
		return p
	}
	visit(p)
}

// WalkExpr is Walk for an expression.
func WalkExpr(e Expr, f func(Expr) bool) {
	if isLeaf(e) {
		f(e)
		return
	}
	var visit func(Expr) Expr
	visit = func(e Expr) Expr {
		if f(e) {
			MapOperands(e, visit)
		}
		return e
	}
	visit(e)
}

// Contains reports whether any node of e passes the test.
func Contains(e Expr, test func(Expr) bool) bool {
	if isLeaf(e) {
		return test(e)
	}
	found := false
	WalkExpr(e, func(e Expr) bool {
		found = found || test(e)
		return !found
	})
	return found
}

// Substitute replaces references to columns, also inside subqueries.
func Substitute(e Expr, replacements map[ColumnID]Expr) Expr {
	return substitution(replacements).expr(e)
}

// SubstitutePlan is Substitute for every expression in a plan.
func SubstitutePlan(p Plan, replacements map[ColumnID]Expr) Plan {
	return substitution(replacements).plan(p)
}

func substitution(replacements map[ColumnID]Expr) Visitor {
	var visitor Visitor
	visitor.plan = func(p Plan) Plan { return p.Fields(visitor) }
	visitor.expr = func(e Expr) Expr {
		if ref, ok := e.(*Ref); ok {
			if replacement, ok := replacements[ref.Column.ID]; ok {
				return replacement
			}
			return e
		}
		return e.Fields(visitor)
	}
	return visitor
}

// MapColumns applies f to every definition of a column in a plan, and to every reference, subqueries included.
func MapColumns(p Plan, f func(Column) Column) Plan {
	visitor := Visitor{column: f}
	visitor.plan = func(p Plan) Plan { return p.Fields(visitor) }
	visitor.expr = func(e Expr) Expr { return e.Fields(visitor) }
	return visitor.plan(p)
}

// Renumber returns a copy of a plan that can stand beside it in one statement: every column and CTE that it defines
// has a new ID. References to those defined outside it stay.
func Renumber(p Plan, ids *IDs) Plan {
	free, fresh := SetOf(FreeColumns(p)), map[ColumnID]ColumnID{}
	p = MapColumns(p, func(c Column) Column {
		if !free.Has(c.ID) {
			if fresh[c.ID] == 0 {
				fresh[c.ID] = ids.Column(c.Name, c.Type).ID
			}
			c.ID = fresh[c.ID]
		}
		return c
	})
	return renumberCTEs(p, ids)
}

func renumberCTEs(p Plan, ids *IDs) Plan {
	fresh := map[CTEID]CTEID{}
	p = TransformAll(p, func(p Plan) Plan {
		switch n := p.(type) {
		case *With:
			c := *n
			c.ID = ids.CTE()
			fresh[n.ID] = c.ID
			return &c
		case *Recursion:
			c := *n
			c.ID = ids.CTE()
			fresh[n.ID] = c.ID
			return &c
		}
		return p
	})
	if len(fresh) == 0 {
		return p
	}
	return TransformAll(p, func(p Plan) Plan {
		if ref, ok := p.(*CTERef); ok && fresh[ref.ID] != 0 {
			return &CTERef{ID: fresh[ref.ID], Name: ref.Name, Columns: ref.Columns}
		}
		return p
	})
}
