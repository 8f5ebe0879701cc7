package physical

import (
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/plantext"
)

// Transform passes each partition through a Go function.
type Transform struct{ logical.Transform }

func init() { register(&Transform{}) }

// Fields implements Node.
func (n *Transform) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Exprs(&c.Args)
	v.Columns(&c.Columns)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *Transform) Meaning() logical.Plan { return &n.Transform }

// Explain implements Node.
func (n *Transform) Explain() (name, detail string) { return plantext.Describe(&n.Transform) }

func (n *Transform) distribution([]distribution) distribution { return distribution{} }
func (n *Transform) order([]keyList) keyList                  { return nil }
func (n *Transform) partitions() partitionMap                 { return samePartitions }
func (n *Transform) sharing() Sharing                         { return NoSharing }
func (n *Transform) mayDivide() bool                          { return false }
func (n *Transform) dependsOnOrder() bool                     { return false }
func (n *Transform) deterministic() bool                      { return false }
func (n *Transform) sources() tracer                          { return noSources }
func (n *Transform) unplan() logical.Plan                     { return &n.Transform }

func (n *Transform) requiredDistribution(int) requirement {
	if n.Grouped {
		return clusteredBy(n.Args[:1])
	}
	return anyDistribution
}

func (n *Transform) requiredOrder(int) []logical.SortKey {
	if n.Grouped {
		return ascending(n.Args[:1])
	}
	return nil
}
