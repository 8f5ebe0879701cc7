package explain

import (
	"fmt"
	"strings"
	"time"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
)

// maxIndent is the deepest that lines are indented, so that the text of a very deep plan stays linear in size.
const maxIndent = 300

// String draws the tree, one operator to a line, each above its inputs.
func (n *Node) String() string {
	var text strings.Builder
	n.draw(&text, "", "")
	return text.String()
}

func (n *Node) draw(text *strings.Builder, first, rest string) {
	text.WriteString(first + n.line() + "\n")
	rest = rest[:min(len(rest), maxIndent)]
	for i, input := range n.Inputs {
		if i == len(n.Inputs)-1 {
			input.draw(text, rest+"+- ", rest+"   ")
		} else {
			input.draw(text, rest+":- ", rest+":  ")
		}
	}
}

func (n *Node) line() string {
	line := strings.TrimSpace(n.Name + " " + n.Detail)
	if n.Figures != nil {
		line += "  " + n.Figures.String()
	} else if size := n.Statistics; size != nil {
		line += fmt.Sprintf(", Statistics(sizeInBytes=%s, rowCount=%.0f)",
			memory.FormatBytes(int64(min(size.Bytes, 1<<62))), size.Rows)
	}
	return oneLine(line)
}

// oneLine escapes the line breaks that a name may hold.
func oneLine(text string) string { return strings.ReplaceAll(text, "\n", `\n`) }

// walk visits each operator before its inputs.
func (n *Node) walk(depth int, visit func(n *Node, depth int)) {
	visit(n, depth)
	for _, input := range n.Inputs {
		input.walk(depth+1, visit)
	}
}

// String returns the figures in braces.
func (f *Figures) String() string {
	parts := []string{fmt.Sprintf("%d rows, estimated %.0f", f.Rows, f.Estimated)}
	if f.Stage != 0 {
		parts[0] = fmt.Sprintf("stage %d; %s", f.Stage, parts[0])
	}
	if f.Time > 0 {
		parts = append(parts, FormatDuration(f.Time))
	}
	for _, e := range f.Expressions {
		parts = append(parts, FormatDuration(e.Time)+" in "+e.Text)
	}
	if f.PeakBytes > 0 {
		parts = append(parts, "peak "+memory.FormatBytes(f.PeakBytes))
	}
	if f.SpilledBytes > 0 {
		parts = append(parts, "spilled "+memory.FormatBytes(f.SpilledBytes))
	}
	return "{" + strings.Join(append(parts, f.Notes...), "; ") + "}"
}

// FormatDuration writes a time for people: 0.25 ms, 1.50 s.
func FormatDuration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.2f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

// Section returns some text under a title.
func Section(title, text string) string { return "== " + title + " ==\n" + text + "\n" }

// Lines returns a section with one line for each item, or nothing if there are none.
func Lines(title string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return Section(title, strings.Join(items, "\n")+"\n")
}

// Decision puts an adaptive decision in one line.
func Decision(d metrics.Decision) string {
	if d.Taken {
		return "taken: " + d.Rule + ": " + d.Reason
	}
	return "declined: " + d.Rule + ": " + d.Reason
}
