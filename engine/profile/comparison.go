package profile

import (
	"slices"
	"strings"

	"github.com/flint/flint/internal/metrics"
)

// comparison is a revision, with its plans as lines. They are left out if the decisions changed nothing.
type comparison struct {
	Decisions     []metrics.Decision
	Before, After []line
}

// line is one operator. It is Changed if the other plan does not have it.
type line struct {
	Text    string
	Changed bool `json:",omitempty"`
}

// maxLine keeps a page small though a large plan is revised many times.
const maxLine = 200

func compare(r Revision) comparison {
	before, after := slices.Collect(strings.Lines(r.Before.String())), slices.Collect(strings.Lines(r.After.String()))
	if slices.Equal(before, after) {
		return comparison{Decisions: r.Decisions}
	}
	return comparison{r.Decisions, marked(before, after), marked(after, before)}
}

func marked(own, other []string) []line {
	const branches = " :+-"
	counts := map[string]int{}
	for _, text := range other {
		counts[strings.TrimLeft(text, branches)]++
	}
	lines := make([]line, len(own))
	for i, text := range own {
		operator := strings.TrimLeft(text, branches)
		counts[operator]--
		lines[i] = line{text[:len(text)-len(operator)] + shortened(strings.TrimSpace(operator), maxLine), counts[operator] < 0}
	}
	return lines
}

func shortened(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}
