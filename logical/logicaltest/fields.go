package logicaltest

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// PlanFaults returns what is wrong with the Fields method of the example's type. It must visit each plan, expression
// and column in the node once, however deep it lies, and return a copy that differs in nothing else. The fields named
// in unvisited are those that it leaves alone on purpose.
func PlanFaults(example logical.Plan, unvisited ...string) []string {
	rewrite := func(p logical.Plan) logical.Plan { return logical.MapColumns(p, visitColumn) }
	keep := func(p logical.Plan) logical.Plan { return p.Fields(logical.Visitor{}) }
	return faults(example, rewrite, keep, unvisited)
}

// ExprFaults is PlanFaults for an expression.
func ExprFaults(example logical.Expr) []string {
	rewrite := func(e logical.Expr) logical.Expr {
		holder := &logical.Filter{Condition: e, Input: planMark{}}
		return logical.MapColumns(holder, visitColumn).(*logical.Filter).Condition
	}
	keep := func(e logical.Expr) logical.Expr { return e.Fields(logical.Visitor{}) }
	return faults(example, rewrite, keep, nil)
}

// faults takes a rewrite that visits every mark, and one that visits none.
func faults[Node comparable](example Node, rewrite, keep func(Node) Node, unvisited []string) []string {
	nodeType := reflect.TypeOf(example)
	node := reflect.New(nodeType.Elem())
	var found []string
	eachSlot(node.Elem(), "", func(slot reflect.Value, path string) {
		if !fill(slot, path) {
			found = append(found, fmt.Sprintf("%s is a %s, which this check cannot fill", path, slot.Type()))
		}
	})
	before := slotsOf(node)
	original := node.Interface().(Node)
	rewritten := reflect.ValueOf(rewrite(original))
	if rewritten.Type() != nodeType {
		return append(found, fmt.Sprintf("Fields returns a %s", rewritten.Type()))
	}
	if !reflect.DeepEqual(slotsOf(node), before) {
		found = append(found, "Fields changes the node itself")
	}
	after := slotsOf(rewritten)
	for path, value := range before {
		want := value
		if !slices.ContainsFunc(unvisited, func(field string) bool { return isWithin(path, field) }) {
			want = visited(value)
		}
		if !reflect.DeepEqual(after[path], want) {
			found = append(found, fmt.Sprintf("%s is %+v after a visit, not %+v", path, after[path], want))
		}
	}
	// A node that hands its visitor on to a mark gets a new mark back, whatever the visitor does.
	if kept := keep(original); kept != original && reflect.DeepEqual(kept, original) {
		found = append(found, "Fields copies a node in which nothing changed")
	}
	slices.Sort(found)
	return found
}

// A mark stands in for an input or an operand, and counts how often it was visited.
type (
	planMark struct {
		Path   string
		Visits int
	}
	exprMark planMark
)

func (m planMark) Output() []logical.Column { return nil }

func (m planMark) Fields(logical.Visitor) logical.Plan {
	m.Visits++
	return m
}

func (m exprMark) Type() types.Type { return types.Boolean }

func (m exprMark) Fields(logical.Visitor) logical.Expr {
	m.Visits++
	return m
}

// visitColumn counts the visits of a column in its ID.
func visitColumn(c logical.Column) logical.Column {
	c.ID++
	return c
}

// visited returns what one visit makes of the value in a slot.
func visited(value any) any {
	switch v := value.(type) {
	case planMark:
		return v.Fields(logical.Visitor{})
	case exprMark:
		return v.Fields(logical.Visitor{})
	case logical.Column:
		return visitColumn(v)
	}
	return value
}
