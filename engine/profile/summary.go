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

func (p *Page) dominant() string {
	times := p.stageTimes()
	if len(p.Operators) > 0 {
		clear(times)
		for _, o := range p.started() {
			times[o.String()] += o.Figures.Time
		}
	}
	var total time.Duration
	for _, took := range times {
		total += took
	}
	if total == 0 {
		return "No task ran."
	}
	top := slices.MaxFunc(slices.Sorted(maps.Keys(times)), func(a, b string) int { return cmp.Compare(times[a], times[b]) })
	share := 100 * times[top].Seconds() / total.Seconds()
	if share < 20 {
		return fmt.Sprintf("The work was spread out: its largest part, %s, took %.0f%%.", top, share)
	}
	return fmt.Sprintf("%.0f%% of the work went to %s.", share, top)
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
		sizes, total := slices.Sorted(slices.Values(s.Written)), int64(0)
		for _, size := range sizes {
			total += size
		}
		largest, median := sizes[len(sizes)-1], sizes[(len(sizes)-1)/2]
		if largest < max(skewBytes, skewFactor*median, worst) {
			continue
		}
		worst, text = largest, fmt.Sprintf("a hot key put %d%% of %s in one of its %d partitions", 100*largest/total, s.Stage, len(sizes))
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
