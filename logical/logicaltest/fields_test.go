package logicaltest

import (
	"strings"
	"testing"

	"github.com/flint/flint/logical"
)

// Each of these nodes has a fault that the check must find.
type (
	forgetsFilter struct{ logical.Aggregate }
	visitsTwice   struct{ logical.Limit }
	editsItself   struct{ logical.Limit }
	dropsCount    struct{ logical.Limit }
	alwaysCopies  struct{ logical.Limit }
	inheritsOnly  struct{ logical.Limit }
	hidesInMap    struct {
		logical.Limit
		ByName map[string]logical.Expr
	}
)

func (n *forgetsFilter) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Exprs(&c.Keys)
	logical.VisitEach(&v, &c.Calls, func(w *logical.Visitor, call *logical.AggregateCall) { w.Exprs(&call.Args) })
	v.Columns(&c.Columns)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

func (n *visitsTwice) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Plan(&c.Input)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

func (n *editsItself) Fields(v logical.Visitor) logical.Plan {
	v.Plan(&n.Input)
	return n
}

func (n *dropsCount) Fields(v logical.Visitor) logical.Plan {
	c := dropsCount{logical.Limit{Offset: n.Offset, Input: n.Input}}
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

func (n *alwaysCopies) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Plan(&c.Input)
	return &c
}

func (n *hidesInMap) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

func TestFaultsAreFound(t *testing.T) {
	for want, node := range map[string]logical.Plan{
		".Calls[1].Filter is":     &forgetsFilter{},
		"Visits:2":                &visitsTwice{},
		"changes the node itself": &editsItself{},
		".Count is 0":             &dropsCount{},
		"nothing changed":         &alwaysCopies{},
		"returns a *logical":      &inheritsOnly{},
		".ByName is a map":        &hidesInMap{},
	} {
		if got := strings.Join(PlanFaults(node), "\n"); !strings.Contains(got, want) {
			t.Errorf("%T: want a fault with %q, got:\n%s", node, want, got)
		}
	}
}

func TestUnvisitedFieldsMustBeUnvisited(t *testing.T) {
	if faults := PlanFaults(&logical.Limit{}, "Input"); len(faults) != 1 {
		t.Errorf("got the faults %q, want one for Input", faults)
	}
}
