package logical

import "slices"

// Output implements Plan.
func (n *Scan) Output() []Column { return n.Columns }

// Fields implements Plan.
func (n *Scan) Fields(v Visitor) Plan {
	c := *n
	v.Columns(&c.Columns)
	return Rebuilt(v, n, c)
}

// Output implements Plan.
func (n *Values) Output() []Column { return n.Columns }

// Fields implements Plan.
func (n *Values) Fields(v Visitor) Plan {
	c := *n
	v.Columns(&c.Columns)
	return Rebuilt(v, n, c)
}

// SplitRows is how many rows of VALUES or range() make one partition.
const SplitRows = 1 << 17

// Splits returns the number of partitions.
func (n *Values) Splits() int { return max((n.Rows.Len+SplitRows-1)/SplitRows, 1) }

// Splits returns the number of partitions.
func (n *Range) Splits() int {
	const most = 1 << 16
	if n.Partitions > 0 {
		return n.Partitions
	}
	return int(min(n.Count()/SplitRows+1, most))
}

// Count returns the number of rows.
func (n *Range) Count() uint64 {
	switch {
	case n.Step > 0 && n.End > n.Start:
		return (uint64(n.End-n.Start)-1)/uint64(n.Step) + 1
	case n.Step < 0 && n.End < n.Start:
		return (uint64(n.Start-n.End)-1)/uint64(-n.Step) + 1
	}
	return 0
}

// Output implements Plan.
func (n *Range) Output() []Column { return []Column{n.Column} }

// Fields implements Plan.
func (n *Range) Fields(v Visitor) Plan {
	c := *n
	v.Column(&c.Column)
	return Rebuilt(v, n, c)
}

// Output implements Plan.
func (n *Project) Output() []Column { return n.Columns }

// Fields implements Plan.
func (n *Project) Fields(v Visitor) Plan {
	c := *n
	v.Exprs(&c.Exprs)
	v.Columns(&c.Columns)
	v.Plan(&c.Input)
	return Rebuilt(v, n, c)
}

// Output implements Plan.
func (n *Filter) Output() []Column { return n.Input.Output() }

// Fields implements Plan.
func (n *Filter) Fields(v Visitor) Plan {
	c := *n
	v.Expr(&c.Condition)
	v.Plan(&c.Input)
	return Rebuilt(v, n, c)
}

// Output implements Plan.
func (n *Join) Output() []Column {
	switch n.Type {
	case LeftSemi, LeftAnti:
		return n.Left.Output()
	case Existence:
		return append(slices.Clip(n.Left.Output()), n.Exists)
	}
	// A chain of joins is read in one pass, rather than copied at each.
	rights, left := [][]Column{n.Right.Output()}, n.Left
	for below, ok := left.(*Join); ok && below.Type.GivesPairs(); below, ok = left.(*Join) {
		rights, left = append(rights, below.Right.Output()), below.Left
	}
	rights = append(rights, left.Output())
	slices.Reverse(rights)
	return slices.Concat(rights...)
}

// Fields implements Plan.
func (n *Join) Fields(v Visitor) Plan {
	c := *n
	v.Expr(&c.Condition)
	v.Column(&c.Exists)
	v.Plan(&c.Left)
	v.Plan(&c.Right)
	return Rebuilt(v, n, c)
}

// Output implements Plan.
func (n *Aggregate) Output() []Column { return n.Columns }

// Fields implements Plan.
func (n *Aggregate) Fields(v Visitor) Plan {
	c := *n
	v.Exprs(&c.Keys)
	v.Aggregates(&c.Calls)
	v.Columns(&c.Columns)
	v.Plan(&c.Input)
	return Rebuilt(v, n, c)
}

// Output implements Plan.
func (n *Expand) Output() []Column { return n.Columns }

// Fields implements Plan.
func (n *Expand) Fields(v Visitor) Plan {
	c := *n
	v.ExprRows(&c.Projections)
	v.Columns(&c.Columns)
	v.Plan(&c.Input)
	return Rebuilt(v, n, c)
}

// Output implements Plan.
func (n *Window) Output() []Column { return slices.Concat(n.Input.Output(), n.Columns) }

// Fields implements Plan.
func (n *Window) Fields(v Visitor) Plan {
	c := *n
	v.Exprs(&c.PartitionBy)
	v.SortKeys(&c.OrderBy)
	v.WindowCalls(&c.Calls)
	v.Columns(&c.Columns)
	v.Plan(&c.Input)
	return Rebuilt(v, n, c)
}

// Output implements Plan.
func (n *Generate) Output() []Column { return slices.Concat(n.Input.Output(), n.Columns) }

// Fields implements Plan.
func (n *Generate) Fields(v Visitor) Plan {
	c := *n
	v.Expr(&c.Rows)
	v.Columns(&c.Columns)
	v.Plan(&c.Input)
	return Rebuilt(v, n, c)
}

// Output implements Plan.
func (n *Sort) Output() []Column { return n.Input.Output() }

// Fields implements Plan.
func (n *Sort) Fields(v Visitor) Plan {
	c := *n
	v.SortKeys(&c.Keys)
	v.Plan(&c.Input)
	return Rebuilt(v, n, c)
}

// Output implements Plan.
func (n *Limit) Output() []Column { return n.Input.Output() }

// Fields implements Plan.
func (n *Limit) Fields(v Visitor) Plan {
	c := *n
	v.Plan(&c.Input)
	return Rebuilt(v, n, c)
}

// Output implements Plan.
func (n *Union) Output() []Column { return n.Columns }

// Fields implements Plan.
func (n *Union) Fields(v Visitor) Plan {
	c := *n
	v.Columns(&c.Columns)
	v.Plans(&c.Inputs)
	return Rebuilt(v, n, c)
}

// Output implements Plan.
func (n *SetOperation) Output() []Column { return n.Columns }

// Fields implements Plan.
func (n *SetOperation) Fields(v Visitor) Plan {
	c := *n
	v.Columns(&c.Columns)
	v.Plan(&c.Left)
	v.Plan(&c.Right)
	return Rebuilt(v, n, c)
}

// Output implements Plan.
func (n *Repartition) Output() []Column { return n.Input.Output() }

// Fields implements Plan.
func (n *Repartition) Fields(v Visitor) Plan {
	c := *n
	v.SortKeys(&c.Keys)
	v.Plan(&c.Input)
	return Rebuilt(v, n, c)
}

// Output implements Plan.
func (n *With) Output() []Column { return n.Body.Output() }

// Fields implements Plan.
func (n *With) Fields(v Visitor) Plan {
	c := *n
	v.Plan(&c.Definition)
	v.Plan(&c.Body)
	return Rebuilt(v, n, c)
}

// Output implements Plan.
func (n *CTERef) Output() []Column { return n.Columns }

// Fields implements Plan.
func (n *CTERef) Fields(v Visitor) Plan {
	c := *n
	v.Columns(&c.Columns)
	return Rebuilt(v, n, c)
}

// Output implements Plan.
func (n *Recursion) Output() []Column { return n.Columns }

// Fields implements Plan.
func (n *Recursion) Fields(v Visitor) Plan {
	c := *n
	v.Columns(&c.Columns)
	v.Plan(&c.Anchor)
	v.Plan(&c.Step)
	return Rebuilt(v, n, c)
}
