package physical

import (
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/plantext"
)

// Deferred holds a With, a CTERef or a Recursion in the plan that EXPLAIN shows. A plan that runs has none: adaptive
// execution runs what they define first, and puts the rows in their places.
type Deferred struct{ Plan logical.Plan }

func init() { register(&Deferred{}) }

// Output implements Node.
func (n *Deferred) Output() []logical.Column { return n.Plan.Output() }

// Fields implements Node.
func (n *Deferred) Fields(v logical.Visitor) logical.Plan {
	if edited := n.Plan.Fields(v); edited != n.Plan {
		return &Deferred{edited}
	}
	return n
}

// Meaning implements Node.
func (n *Deferred) Meaning() logical.Plan { return n.Plan }

// Explain implements Node.
func (n *Deferred) Explain() (name, detail string) { return plantext.Describe(n.Plan) }

func (n *Deferred) requiredDistribution(int) requirement     { return anyDistribution }
func (n *Deferred) requiredOrder(int) []logical.SortKey      { return nil }
func (n *Deferred) distribution([]distribution) distribution { return distribution{} }
func (n *Deferred) order([]keyList) keyList                  { return nil }
func (n *Deferred) partitions() partitionMap                 { return partitionMap{kind: concatenated} }
func (n *Deferred) sharing() Sharing                         { return NoSharing }
func (n *Deferred) mayDivide() bool                          { return false }
func (n *Deferred) dependsOnOrder() bool                     { return false }
func (n *Deferred) deterministic() bool                      { return false }
func (n *Deferred) sources() tracer                          { return noSources }
func (n *Deferred) unplan() logical.Plan                     { return n.Plan }
