package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/optimizer"
)

// Rewrites is what the optimizer did to a plan.
type Rewrites struct {
	Steps      []Step                `json:",omitempty"`
	JoinOrders []optimizer.JoinOrder `json:",omitempty"`
	// Omitted counts the changes that came after the most that are kept.
	Omitted int `json:",omitempty"`
}

// Step is one change that a rule made.
type Step struct {
	Rule string
	// Diff is what the function of that name gives.
	Diff []string
}

const maxSteps = 200

// Record has the changes that an optimizer makes from now on added to r.
func (r *Rewrites) Record(q *optimizer.Query) {
	q.TraceJoins = func(order optimizer.JoinOrder) { r.JoinOrders = append(r.JoinOrders, order) }
	q.Trace = func(rule string, before, after logical.Plan) {
		if len(r.Steps) == maxSteps {
			r.Omitted++
		} else if diff := Diff(before, after); diff != nil {
			r.Steps = append(r.Steps, Step{Rule: rule, Diff: diff})
		}
	}
}

// Text returns a section for each step, and one for the join orders.
func (r *Rewrites) Text() string {
	var text strings.Builder
	for i, step := range r.Steps {
		text.WriteString(Lines(fmt.Sprintf("Step %d: %s", i+1, step.Rule), step.Diff))
	}
	if r.Omitted > 0 {
		fmt.Fprintf(&text, "%d more steps are not shown.\n\n", r.Omitted)
	}
	for _, order := range r.JoinOrders {
		text.WriteString(Lines("Join Order", []string{
			fmt.Sprintf("chosen, at a cost of %.0f: %s", order.Chosen.Cost, order.Chosen.Order),
			fmt.Sprintf("as written, at a cost of %.0f: %s", order.Written.Cost, order.Written.Order),
		}))
	}
	return text.String()
}

// Diff returns the lines that differ between two logical plans, after "- " or "+ ", and a few around them. An operator
// that only lies deeper than it did has not changed.
func Diff(before, after logical.Plan) (diff []string) {
	const linesAround = 2
	oldLines, oldOperators := outline(Logical(before))
	newLines, newOperators := outline(Logical(after))
	if slices.Equal(oldOperators, newOperators) {
		return nil
	}
	add := func(mark string, lines []string) {
		for _, line := range lines {
			diff = append(diff, mark+line)
		}
	}
	for i, group := range difflib.NewMatcher(oldOperators, newOperators).GetGroupedOpCodes(linesAround) {
		if i > 0 {
			diff = append(diff, "  ...")
		}
		for _, op := range group {
			if op.Tag == 'e' {
				add("  ", newLines[op.J1:op.J2])
			} else {
				add("- ", oldLines[op.I1:op.I2])
				add("+ ", newLines[op.J1:op.J2])
			}
		}
	}
	return diff
}

// outline returns each operator's line with and without its indent. That is of spaces, as branches look like marks.
func outline(root *Node) (lines, operators []string) {
	root.walk(0, func(n *Node, depth int) {
		operator := n.line()
		lines = append(lines, strings.Repeat(" ", min(2*depth, maxIndent))+operator)
		operators = append(operators, operator)
	})
	return lines, operators
}
