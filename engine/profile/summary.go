package profile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/flint/flint/internal/memory"
)

// What is smaller than these costs too little to be worth a word.
const (
	skewFactor, skewBytes        = 5, 1 << 20
	surpriseFactor, surpriseRows = 10, 10_000
)

// summarize says what took the most time, and then gives the likeliest causes.
func (p *Page) summarize() string {
	causes := slices.DeleteFunc([]string{p.spill(), p.skew(), p.surprise(), p.retries()}, func(cause string) bool { return cause == "" })
	if len(causes) == 0 {
		return p.dominant()
	}
	sentence := strings.Join(causes[:min(len(causes), 2)], "; ")
	return p.dominant() + " " + strings.ToUpper(sentence[:1]) + sentence[1:] + "."
}

// part is a share of the tasks' time.
type part struct {
	name string
	took time.Duration
}

// parts returns the operators or, if none has figures, the stages.
func (p *Page) parts() (parts []part) {
	for _, o := range p.started() {
		name, f := o.String(), o.Figures
		if len(f.Expressions) > 0 && 2*f.Expressions[0].Time > f.Time {
			name += ", mostly to " + shortened(columnID().ReplaceAllString(f.Expressions[0].Text, ""), 80)
		}
		if f.Time > 0 {
			parts = append(parts, part{name, f.Time})
		}
	}
	if len(parts) > 0 {
		return append(parts, part{"tasks outside the operators shown", p.Unattributed})
	}
	times := p.stageTimes()
	for _, name := range slices.Sorted(maps.Keys(times)) {
		parts = append(parts, part{name, times[name]})
	}
	return parts
}

func (p *Page) dominant() string {
	parts := p.parts()
	var whole time.Duration
	for _, part := range parts {
		whole += part.took
	}
	if whole == 0 {
		return "No task ran."
	}
	top := slices.MaxFunc(parts, func(a, b part) int { return cmp.Compare(a.took, b.took) })
	share := 100 * top.took.Seconds() / whole.Seconds()
	if share < 20 {
		return fmt.Sprintf("The work was spread out: its largest part, %.0f%%, went to %s.", share, top.name)
	}
	return fmt.Sprintf("%.0f%% of the work went to %s.", share, top.name)
}

func (p *Page) started() []*operator {
	return slices.DeleteFunc(slices.Clone(p.Operators), func(o *operator) bool { return o.Figures == nil })
}

func (p *Page) spill() string {
	if p.SpilledBytes == 0 {
		return ""
	}
	text := memory.FormatBytes(p.SpilledBytes) + " was spilled to disk"
	if started := p.started(); len(started) > 0 {
		top := slices.MaxFunc(started, func(a, b *operator) int { return cmp.Compare(a.Figures.SpilledBytes, b.Figures.SpilledBytes) })
		if 2*top.Figures.SpilledBytes > p.SpilledBytes {
			text += ", mostly by " + top.Name
		}
	}
	return text + ", so more memory would help"
}

func (p *Page) skew() (text string) {
	var worst int64
	for _, s := range p.Shuffles {
		largest := slices.Max(s.Written)
		if largest < max(s.HotFrom, worst) {
			continue
		}
		worst = largest
		text = fmt.Sprintf("a hot key put %d%% of %s in one of its %d partitions",
			100*largest/total(s.Written), s.Stage, len(s.Written))
		if len(s.HeavyKeys) > 0 {
			text += ": " + shortened(s.HeavyKeys[0], 80)
		}
	}
	return text
}

// surprise looks only for estimates that were too low. A limit, a runtime filter or a cancellation makes others look high.
func (p *Page) surprise() (text string) {
	worst := float64(surpriseFactor)
	for _, o := range p.started() {
		f := o.Figures
		// Of equal ones the last is taken, which is the input that misled the others.
		if factor := float64(f.Rows) / max(f.Estimated, 1); f.Rows >= surpriseRows && factor >= worst {
			worst, text = factor, fmt.Sprintf("an estimate was bad: %s gave %d rows where %.0f were expected", o, f.Rows, f.Estimated)
		}
	}
	return text
}

func (p *Page) retries() string {
	switch p.Retries {
	case 0:
		return ""
	case 1:
		return "one task had to be run again"
	}
	return fmt.Sprintf("%d tasks had to be run again", p.Retries)
}
