package explain

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/flint/flint/internal/metrics"
)

// Report is all that one EXPLAIN shows. Its fields' names are those of the JSON form, where times are in nanoseconds.
type Report struct {
	Rewrites
	// Plans is empty if the statement runs no query.
	Plans      []Plan
	RulesFired []string           `json:",omitempty"`
	Decisions  []metrics.Decision `json:",omitempty"`
	// Totals is nil unless the statement has run.
	Totals   *Totals  `json:",omitempty"`
	Warnings []string `json:",omitempty"`
}

// Plan is one form of a query, or a part of it that ran on its own.
type Plan struct {
	Title string
	Root  *Node
}

// Totals are the figures of a whole run.
type Totals struct {
	Took        time.Duration
	Interrupted bool
	metrics.Parallelism
}

// The titles of the plans that are not logical.
const (
	PhysicalTitle = "Physical Plan"
	FinalTitle    = "Final Plan"
)

// JSON returns the report for tools.
func (r *Report) JSON() (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(r)
	return text.String(), err
}

// Text returns the report for people, with each plan as draw gives it.
func (r *Report) Text(draw func(*Node) string) string {
	var text strings.Builder
	for i, plan := range r.Plans {
		if plan.Title == PhysicalTitle {
			text.WriteString(Lines("Rules That Fired", r.RulesFired))
		}
		text.WriteString(Section(plan.Title, draw(plan.Root)))
		if i == 0 {
			text.WriteString(r.Rewrites.Text())
		}
	}
	decisions := make([]string, len(r.Decisions))
	for i, d := range r.Decisions {
		decisions[i] = Decision(d)
	}
	text.WriteString(Lines("Adaptive Decisions", decisions))
	if r.Totals != nil {
		text.WriteString(r.Totals.text())
	}
	return text.String()
}

func (t *Totals) text() string {
	total := "Total time: "
	if t.Interrupted {
		total = "Interrupted after "
	}
	model := fmt.Sprintf("Work: %s, with a longest chain of %s; by that, %d cores would be %.1f times as fast as one\n",
		FormatDuration(t.Work), FormatDuration(t.Chain), metrics.ModelCores, t.SpeedUp)
	return model + total + FormatDuration(t.Took) + "\n\n"
}
