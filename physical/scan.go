package physical

import (
	"fmt"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/plantext"
)

// Scan reads a source, and keeps the rows for which all Conditions hold.
type Scan struct {
	logical.Scan
	Conditions     []logical.Expr
	RuntimeFilters []RuntimeFilter
}

func init() { register(&Scan{}) }

// Fields implements Node.
func (n *Scan) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Columns(&c.Columns)
	v.Exprs(&c.Conditions)
	logical.VisitEach(&v, &c.RuntimeFilters, func(w *logical.Visitor, f *RuntimeFilter) { w.Column(&f.Column) })
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *Scan) Meaning() logical.Plan { return logical.Where(&n.Scan, n.Conditions...) }

// Explain implements Node.
func (n *Scan) Explain() (name, detail string) {
	text := n.Source.Name() + " " + plantext.Columns(n.Columns)
	if len(n.Conditions) > 0 {
		text += ", DataFilters: " + plantext.Exprs(n.Conditions)
	}
	if len(n.Source.PartitionColumns()) > 0 {
		text += ", PartitionFilters: " + plantext.Exprs(n.PartitionConditions())
	}
	text += ", PushedFilters: " + plantext.List(n.Predicates(), predicateText)
	if len(n.RuntimeFilters) > 0 {
		text += ", RuntimeFilters: " + plantext.List(n.RuntimeFilters, func(f RuntimeFilter) string {
			return fmt.Sprintf("%s in stage %d", f.Column, f.Stage)
		})
	}
	fields := plantext.Items(n.Columns, func(c logical.Column) string { return c.Name + ":" + plantext.Cut(c.Type.String()) })
	return "Scan", text + ", ReadSchema: struct<" + fields + ">"
}

func (n *Scan) requiredDistribution(int) requirement     { return anyDistribution }
func (n *Scan) requiredOrder(int) []logical.SortKey      { return nil }
func (n *Scan) distribution([]distribution) distribution { return distribution{} }
func (n *Scan) order([]keyList) keyList                  { return nil }
func (n *Scan) partitions() partitionMap                 { return partitionMap{kind: external} }
func (n *Scan) sharing() Sharing                         { return NoSharing }
func (n *Scan) mayDivide() bool                          { return true }
func (n *Scan) dependsOnOrder() bool                     { return false }
func (n *Scan) deterministic() bool                      { return true }
func (n *Scan) sources() tracer                          { return noSources }
func (n *Scan) unplan() logical.Plan                     { return n.Meaning() }

var predicateNames = [...]string{
	format.Equal: "EqualTo", format.NotEqual: "NotEqualTo", format.Less: "LessThan", format.LessOrEqual: "LessThanOrEqual",
	format.Greater: "GreaterThan", format.GreaterOrEqual: "GreaterThanOrEqual", format.In: "In",
	format.StartsWith: "StringStartsWith", format.IsNull: "IsNull", format.IsNotNull: "IsNotNull",
}

func predicateText(p format.Predicate) string {
	text := predicateNames[p.Operator] + "(" + p.Column
	if p.Values != nil {
		text += ", " + plantext.Items(vector.Sequence(p.Values.Len()), func(row int32) string { return plantext.Cut(logical.FormatValue(p.Values, int(row))) })
	}
	return text + ")"
}
