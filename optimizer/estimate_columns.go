package optimizer

import (
	"math"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// columnEstimate is what is guessed of the values of a column or an expression.
type columnEstimate struct {
	// domain is the number of values that rows could have: only conditions on the column itself narrow it.
	domain float64
	// distinct is the number that they do have.
	distinct float64
	// guessed is set if both are only bounds.
	guessed bool
	// table is where the values come from, and baseRows its size; tableRows is how many of its rows are left.
	table               logical.Plan
	baseRows, tableRows float64
	nullShare           float64
	// least and most are meaningful if ranged is set.
	least, most float64
	ranged      bool
	// extraWidth is the mean size of what a value points to.
	extraWidth float64
}

const defaultExtraWidth = 16

func unknownColumn(rows float64) columnEstimate {
	return columnEstimate{domain: rows, distinct: rows, guessed: true, baseRows: rows, tableRows: rows, extraWidth: defaultExtraWidth}
}

// isKey reports whether the column looks unique in its table.
func (c columnEstimate) isKey() bool { return c.domain >= 0.95*c.baseRows }

func (c columnEstimate) limitedTo(values float64) columnEstimate {
	c.domain, c.distinct = min(c.domain, values), min(c.distinct, values)
	return c
}

// columnLookup finds the estimate of a column.
type columnLookup func(logical.ColumnID) columnEstimate

func (s *Estimates) columnsOf(p logical.Plan) columnLookup {
	return func(id logical.ColumnID) columnEstimate { return s.column(p, id) }
}

func (s *Estimates) column(p logical.Plan, id logical.ColumnID) columnEstimate {
	e := s.of(p)
	c, known := e.columns[id]
	if !known {
		c = s.deriveColumn(e, id)
		c.domain, c.tableRows = max(c.domain, 1), max(min(c.tableRows, e.rows), 1)
		c.distinct = max(min(c.distinct, e.rows), 1)
		if e.columns == nil {
			e.columns = map[logical.ColumnID]columnEstimate{}
		}
		e.columns[id] = c
	}
	return c
}

func (s *Estimates) deriveColumn(e *estimate, id logical.ColumnID) columnEstimate {
	p, rows := e.meaning, e.rows
	switch n := p.(type) {
	case *Counted:
		return s.column(n.Plan, id)
	case *logical.Filter:
		return narrowedBy(e.termsAbout(n.Condition, id), id, s.column(n.Input, id))
	case *logical.Join:
		return s.joinColumn(n, e.termsAbout(n.Condition, id), id)
	case *logical.Sort, *logical.Limit, *logical.Repartition, *logical.GroupLimit:
		return s.column(logical.Inputs(p)[0], id)
	}
	at := s.position(p, id)
	if at < 0 {
		return unknownColumn(rows)
	}
	switch n := p.(type) {
	case *logical.Scan:
		return s.scannedColumn(n, n.Columns[at], rows)
	case *logical.Range:
		c := unknownColumn(rows)
		c.table, c.guessed, c.ranged = p, false, true
		c.least, c.most = float64(min(n.Start, n.End)), float64(max(n.Start, n.End))
		return c
	case *logical.Project:
		return estimateOf(n.Exprs[at], s.columnsOf(n.Input))
	case *logical.Aggregate:
		if at < len(n.Keys) {
			return estimateOf(n.Keys[at], s.columnsOf(n.Input))
		}
	case *logical.Expand:
		return estimateOf(n.Projections[0][at], s.columnsOf(n.Input))
	case *logical.Window, *logical.Generate:
		if input := logical.Inputs(p)[0]; s.position(input, id) >= 0 {
			return s.column(input, id)
		}
	case *logical.Union:
		return s.unionColumn(n, at)
	case *logical.CTERef:
		if definition := s.definitions[n.ID]; definition != nil && at < len(definition.Output()) {
			return s.column(definition, definition.Output()[at].ID)
		}
	}
	return unknownColumn(rows)
}

func (s *Estimates) scannedColumn(n *logical.Scan, column logical.Column, rows float64) columnEstimate {
	c := unknownColumn(rows)
	c.table = n
	all := n.Source.Statistics().Columns
	at := s.fieldPosition(n, column.Name)
	if at < 0 || at >= len(all) {
		return c
	}
	known := all[at]
	if c.nullShare = min(known.Nulls/rows, 1); known.Width > 0 {
		c.extraWidth = known.Width * float64(vector.OneIf(known.Width > vector.MaxInline))
	}
	if known.Distinct > 0 {
		c = c.limitedTo(known.Distinct)
		c.guessed = false
	}
	least, hasLeast := numberOf(known.Min)
	most, hasMost := numberOf(known.Max)
	c.least, c.most, c.ranged = least, most, hasLeast && hasMost
	if c.ranged && (column.Type.IsInteger() || column.Type == types.Date) {
		c = c.limitedTo(most - least + 1)
		c.guessed = false
	}
	return c
}

func (s *Estimates) unionColumn(n *logical.Union, at int) columnEstimate {
	c := s.column(n.Inputs[0], n.Inputs[0].Output()[at].ID)
	for _, input := range n.Inputs[1:] {
		next := s.column(input, input.Output()[at].ID)
		if next.domain == 1 { // a constant that labels its branch
			c.domain, c.distinct = c.domain+1, c.distinct+1
		}
		c.domain, c.distinct = max(c.domain, next.domain), max(c.distinct, next.distinct)
		c.baseRows, c.tableRows = c.baseRows+next.baseRows, c.tableRows+next.tableRows
		c.least, c.most, c.ranged = min(c.least, next.least), max(c.most, next.most), c.ranged && next.ranged
	}
	return c
}

// estimateOf guesses the values of an expression from those of the columns that it reads.
func estimateOf(e logical.Expr, columns columnLookup) columnEstimate {
	switch n := e.(type) {
	case *logical.Ref:
		return columns(n.Column.ID)
	case *logical.Cast:
		if n.To.IsNumeric() && n.Input.Type().IsNumeric() {
			return estimateOf(n.Input, columns)
		}
	}
	c := columnEstimate{domain: 1, distinct: 1, extraWidth: defaultExtraWidth}
	logical.EachReference(e, func(column logical.Column) {
		if read := columns(column.ID); read.domain > c.domain {
			c = read
		}
	})
	if call, ok := e.(*logical.Call); ok {
		switch name := call.Function.Name; {
		case name == "%" && isLiteral(call.Args[1]):
			divisor, _ := literalNumber(call.Args[1])
			c = c.limitedTo(max(math.Abs(divisor), 1))
		case name == "year" && c.ranged && call.Args[0].Type() == types.Date:
			c = c.limitedTo((c.most-c.least)/365 + 1)
		case call.Function.Volatile:
			c = unknownColumn(maxRows)
		default:
			c.guessed = true
		}
	}
	if c.ranged = false; e.Type() == types.Boolean {
		return c.limitedTo(2)
	}
	return c
}
