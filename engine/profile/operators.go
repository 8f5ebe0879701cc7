package profile

import (
	"slices"
	"strings"

	"github.com/flint/flint/engine/explain"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/metrics"
)

// operator is a node of a plan. A page lists each before its inputs.
type operator struct {
	// Subject is the part of the Detail that best tells the operator from others.
	Name, Detail, Subject string
	// Parent is a position in that list, or -1 for a root, which alone has the title of its Plan.
	Parent int
	Plan   string `json:",omitempty"`
	// Figures is nil if the operator never started.
	Figures *explain.Figures
}

var (
	columnID = lazy.Regexp(`#\d+`)
	joinKeys = lazy.Regexp(`^\[(.*?)\], \[(.*?)\], `)
	hashKeys = lazy.Regexp(`^hashpartitioning\((.*), \d+\)$`)
	// noise is what most operators of a kind have in common.
	noise = lazy.Regexp(`^keys=\[\], functions=|^keys=|, functions=.*|^(parquet|csv|json) | NULLS (FIRST|LAST)`)
)

func subjectOf(n *explain.Node) string {
	subject := columnID().ReplaceAllString(n.Detail, "")
	if keys := joinKeys().FindStringSubmatch(subject); keys != nil && strings.HasSuffix(n.Name, "Join") {
		subject = "on " + keys[1] + " = " + keys[2]
	} else if n.Name == "Scan" {
		subject, _, _ = strings.Cut(subject, " [")
		subject = subject[strings.LastIndexAny(strings.TrimRight(subject, `/\`), `/\`)+1:]
	}
	return shortened(noise().ReplaceAllString(hashKeys().ReplaceAllString(subject, "by $1"), ""), 60)
}

// String names an operator within a sentence.
func (o *operator) String() string { return strings.TrimSpace(o.Name + " " + o.Subject) }

func (p *Page) addPlans(plans []explain.Plan) {
	var add func(n *explain.Node, parent int)
	add = func(n *explain.Node, parent int) {
		at := len(p.Operators)
		p.Operators = append(p.Operators, &operator{
			Name: n.Name, Detail: n.Detail, Subject: subjectOf(n), Parent: parent, Figures: n.Figures,
		})
		if n.Figures != nil {
			p.Unattributed -= n.Figures.Time
		}
		for _, input := range n.Inputs {
			add(input, at)
		}
	}
	p.Unattributed = p.TaskTime
	for _, plan := range plans {
		root := len(p.Operators)
		add(plan.Root, -1)
		p.Operators[root].Plan = plan.Title
	}
}

// shuffle is the bytes of each partition that a stage wrote, and of each that was read, if those differ.
type shuffle struct {
	Stage, Layout, ReadAs string
	Written, Read         []int64
	SpilledBytes          int64
	HeavyKeys             []string
	// HotFrom is the size from which a partition is taken to have a hot key.
	HotFrom int64
}

// hotFrom compares with the partitions that have rows, since few keys leave most empty. One that has nearly all rows
// is hot in any case.
func hotFrom(sizes []int64) int64 {
	filled := slices.DeleteFunc(slices.Sorted(slices.Values(sizes)), func(size int64) bool { return size == 0 })
	if len(filled) == 0 {
		return skewBytes
	}
	return max(skewBytes, min(skewFactor*filled[(len(filled)-1)/2], total(filled)*9/10))
}

func total(sizes []int64) (sum int64) {
	for _, size := range sizes {
		sum += size
	}
	return sum
}

func (p *Page) addShuffles() {
	for _, o := range p.Operators {
		if f := o.Figures; f != nil && len(f.PartitionBytes) > 1 {
			s := shuffle{
				Stage: metrics.StageName(f.Stage), Layout: o.Detail, Written: f.PartitionBytes, SpilledBytes: f.SpilledBytes, HeavyKeys: f.HeavyKeys,
			}
			if o.Parent >= 0 {
				if reader := p.Operators[o.Parent]; reader.Figures != nil && reader.Figures.ReadBytes != nil {
					s.ReadAs, s.Read = reader.Detail, reader.Figures.ReadBytes
				}
			}
			p.Shuffles = append(p.Shuffles, s)
		}
	}
	for i, stage := range p.Stages {
		if len(p.Operators) == 0 && len(stage.ShuffleBytes) > 0 {
			p.Shuffles = append(p.Shuffles, shuffle{Stage: stage.Name, Written: stage.ShuffleBytes})
		}
		p.Stages[i].ShuffleBytes = nil
	}
	for i, s := range p.Shuffles {
		p.Shuffles[i].HotFrom = hotFrom(s.Written)
	}
}
