package logical

// JoinKeys is the condition of a join, split into equalities between its sides, and the rest.
type JoinKeys struct {
	LeftKeys, RightKeys []Expr
	// NullSafe says, for each key, whether NULL matches NULL.
	NullSafe []bool
	// Residual is nil if the keys are all that there is.
	Residual Expr
}

// Keys splits the join's condition.
func (n *Join) Keys() JoinKeys {
	var keys JoinKeys
	if n.Condition == nil {
		return keys
	}
	var rest []Expr
	left, right := SetOf(n.Left.Output()), SetOf(n.Right.Output())
	within := func(e Expr, side ColumnSet) bool {
		read := References(e)
		return read.SubsetOf(side) && (read.Len() > 0 || n.NullAware)
	}
	for _, term := range Conjuncts(n.Condition) {
		if c, ok := term.(*Compare); ok && (c.Op == Equal || c.Op == NullSafeEqual) && IsDeterministic(c) {
			a, b := c.Left, c.Right
			if !within(a, left) || !within(b, right) {
				a, b = b, a
			}
			if within(a, left) && within(b, right) {
				keys.LeftKeys, keys.RightKeys = append(keys.LeftKeys, a), append(keys.RightKeys, b)
				keys.NullSafe = append(keys.NullSafe, c.Op == NullSafeEqual)
				continue
			}
		}
		rest = append(rest, term)
	}
	keys.Residual = AllOf(rest...)
	return keys
}
