package explain

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/plantext"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/physical"
)

// Node is one operator of a plan.
type Node struct {
	Name, Detail string
	// Output has the columns with their types, and Statistics their size. They are set only where they are asked for.
	Output     []string    `json:",omitempty"`
	Statistics *Statistics `json:",omitempty"`
	// Figures is nil unless the operator has run.
	Figures *Figures `json:",omitempty"`
	Inputs  []*Node  `json:",omitempty"`
}

// Statistics is the estimated size of an operator's output.
type Statistics struct{ Rows, Bytes float64 }

// Figures are what was estimated and measured of an operator.
type Figures struct {
	Rows      int64
	Estimated float64
	// Time is the operator's own, summed over its tasks. That of an exchange is for writing its rows and reading them.
	Time time.Duration
	// Expressions are the costliest parts of that time.
	Expressions             []metrics.Expression `json:",omitempty"`
	PeakBytes, SpilledBytes int64
	Notes                   []string
	// Stage is set for an exchange, with the bytes of each of its partitions and, if a join found it skewed, its
	// commonest keys.
	Stage          int
	PartitionBytes []int64
	HeavyKeys      []string
	// ReadBytes is set for an AQEShuffleRead: about how much each of its partitions holds.
	ReadBytes []int64
}

// Logical returns the tree of a logical plan.
func Logical(p logical.Plan) *Node { return builder{}.node(p) }

// Physical returns the tree of a physical plan.
func Physical(p logical.Plan) *Node { return builder{}.node(p) }

// Detailed returns the tree of a plan with each operator's output and, unless estimates is nil, its statistics.
func Detailed(p logical.Plan, estimates *optimizer.Estimates) *Node {
	return builder{withOutput: true, estimates: estimates}.node(p)
}

// Run is what is known of a plan that has run, or is running.
type Run struct {
	// Estimates is nil if only what operators have counted is wanted, without notes.
	Estimates *optimizer.Estimates
	// Metrics returns nil for an operator that has not started.
	Metrics   func(logical.Plan) *metrics.Operator
	Exchanges map[physical.StageID]*physical.Exchange
	HeavyKeys map[physical.StageID][]string
}

// Tree returns the tree of one of the run's plans, with its figures.
func (r *Run) Tree(p logical.Plan) *Node { return builder{run: r}.node(p) }

// TreeInto is Tree under a node for what took the plan's rows, such as the writing of files.
func (r *Run) TreeInto(sink string, p logical.Plan) *Node {
	n := &Node{Name: sink, Inputs: []*Node{r.Tree(p)}}
	if root := r.Metrics(p); root != nil {
		took := time.Duration(max(root.TaskNanos.Load()-root.Nanos.Load(), 0))
		n.Figures = &Figures{Rows: root.Rows.Load(), Estimated: finite(r.Estimates.Rows(p)), Time: took}
	}
	return n
}

type builder struct {
	run        *Run
	withOutput bool
	estimates  *optimizer.Estimates
}

func (b builder) node(p logical.Plan) *Node {
	if stage, ok := p.(*physical.Stage); ok && !stage.Reused {
		return b.stage(stage)
	}
	if exchange, ok := p.(*physical.Exchange); ok && b.run != nil && b.run.Exchanges[exchange.ID] != nil {
		p = b.run.Exchanges[exchange.ID] // as it was started, which is what has the figures
	}
	n := &Node{}
	if node, ok := p.(physical.Node); ok {
		n.Name, n.Detail = node.Explain()
	} else {
		n.Name, n.Detail = plantext.Describe(p)
	}
	if n.Name == "" {
		shown := b.node(logical.Inputs(p)[0])
		if b.run != nil && shown.Figures != nil {
			shown.Figures.Time += b.run.ownTime(p)
		}
		return shown
	}
	if b.withOutput {
		for _, column := range p.Output() {
			n.Output = append(n.Output, column.String()+": "+plantext.Cut(column.Type.String()))
		}
	}
	if b.estimates != nil {
		n.Statistics = &Statistics{Rows: finite(b.estimates.Rows(p)), Bytes: finite(b.estimates.Bytes(p))}
	}
	if b.run != nil {
		n.Figures = b.run.figures(p)
	}
	if exchange, ok := p.(*physical.Exchange); ok && n.Figures != nil {
		n.Figures.Stage = int(exchange.ID)
	}
	for _, input := range logical.Inputs(p) {
		n.Inputs = append(n.Inputs, b.node(input))
	}
	for _, e := range logical.Exprs(p) {
		logical.WalkExpr(e, func(e logical.Expr) bool {
			if subquery, ok := e.(*logical.Subquery); ok {
				if _, shared := subquery.Plan.(*logical.CTERef); !shared {
					n.Inputs = append(n.Inputs, &Node{Name: "Subquery", Inputs: []*Node{b.node(subquery.Plan)}})
				}
			}
			return true
		})
	}
	return n
}

// finite returns an estimate as a number that JSON can hold.
func finite(estimate float64) float64 {
	if math.IsNaN(estimate) {
		return math.MaxFloat64
	}
	return min(estimate, math.MaxFloat64)
}

// stage returns the exchange that made a stage or, with no run to take that from, a leaf.
func (b builder) stage(stage *physical.Stage) *Node {
	if b.run == nil {
		return &Node{Name: "QueryStage", Detail: fmt.Sprintf("%d, %d rows, %s", stage.ID, stage.Sizes.Rows, memory.FormatBytes(stage.Sizes.Bytes))}
	}
	n := b.node(b.run.Exchanges[stage.ID])
	n.Figures.PartitionBytes, n.Figures.HeavyKeys = stage.Sizes.PartitionBytes, b.run.HeavyKeys[stage.ID]
	if read := b.run.Metrics(stage); read != nil {
		n.Figures.Time += b.run.ownTime(stage)
		n.Figures.Notes = append(n.Figures.Notes, trafficOf(read)...)
	}
	return n
}

// trafficOf returns a note on what an operator has read on a cluster, or none.
func trafficOf(counters *metrics.Operator) []string {
	local, remote := counters.LocalBytes.Load(), counters.RemoteBytes.Load()
	if local+remote == 0 {
		return nil
	}
	return []string{fmt.Sprintf("read %s locally and %s remotely", memory.FormatBytes(local), memory.FormatBytes(remote))}
}

// requestsOf returns a note on what a scan has asked of stores, or none.
func requestsOf(traffic *metrics.Traffic) []string {
	if traffic.Requests.Load() == 0 {
		return nil
	}
	waited := time.Duration(traffic.WaitNanos.Load()).Round(time.Millisecond)
	return []string{fmt.Sprintf("requests: %d, for %s, waited %s", traffic.Requests.Load(), memory.FormatBytes(traffic.Bytes.Load()), waited)}
}

func readBytes(read *physical.ShuffleRead) []int64 {
	written, sizes := physical.StageOf(read).Sizes.PartitionBytes, make([]int64, len(read.Slices))
	for i, slice := range read.Slices {
		for _, size := range written[slice.From:slice.To] {
			sizes[i] += size
		}
		sizes[i] /= int64(max(slice.Parts, 1))
	}
	return sizes
}

func (r *Run) figures(p logical.Plan) *Figures {
	counters := r.Metrics(p)
	if counters == nil {
		return nil
	}
	f := &Figures{
		Rows: counters.Rows.Load(), Time: r.ownTime(p), PeakBytes: counters.PeakBytes.Load(), SpilledBytes: counters.SpilledBytes.Load(),
	}
	if r.Estimates == nil {
		return f
	}
	f.Estimated = finite(r.Estimates.Rows(p))
	f.Notes = slices.Concat(counters.Notes(), trafficOf(counters), requestsOf(&counters.Store))
	if read, ok := p.(*physical.ShuffleRead); ok {
		f.ReadBytes = readBytes(read)
	}
	var rowsIn int64
	for _, input := range logical.Inputs(p) {
		if below := r.Metrics(input); below != nil {
			rowsIn += below.Rows.Load()
		}
	}
	f.Expressions = costliest(counters.Expressions(), f.Time)
	if scan, ok := p.(*physical.Scan); ok {
		f.Notes = append(f.Notes, skippingOf(scan, counters)...)
	}
	if build := time.Duration(counters.SetupNanos.Load()); build > 0 {
		f.Notes = append(f.Notes, "table built in "+FormatDuration(build))
	}
	if _, isJoin := p.(*physical.Join); isJoin {
		f.Notes = append(f.Notes, fmt.Sprintf("%.2f rows out per row in", float64(f.Rows)/float64(max(rowsIn, 1))))
		if median, slowest := counters.PartitionTimes(); slowest > 0 {
			f.Notes = append(f.Notes, fmt.Sprintf("median task %s, slowest %s", FormatDuration(median), FormatDuration(slowest)))
		}
		f.Notes = append(f.Notes, r.heavyKeysUnder(p)...)
	}
	return f
}

// ownTime is that of a node without its inputs'. An exchange has what its stage's tasks spent outside its input.
func (r *Run) ownTime(p logical.Plan) time.Duration {
	counters := r.Metrics(p)
	if counters == nil {
		return 0
	}
	nanos := counters.Nanos.Load() + counters.SetupNanos.Load()
	if _, isExchange := p.(*physical.Exchange); isExchange {
		nanos += counters.TaskNanos.Load()
	}
	for _, input := range logical.Inputs(p) {
		if below := r.Metrics(input); below != nil {
			nanos -= below.Nanos.Load()
		}
	}
	return time.Duration(max(nanos, 0))
}

// costliest keeps the first few expressions, as far as they took a tenth of an operator's time.
func costliest(expressions []metrics.Expression, whole time.Duration) []metrics.Expression {
	const most, leastTime = 3, time.Millisecond
	return slices.DeleteFunc(expressions[:min(len(expressions), most)], func(e metrics.Expression) bool {
		return e.Time < max(whole/10, leastTime)
	})
}

// skippingOf returns notes on how much a scan's filters have kept it from reading, and why no more.
func skippingOf(scan *physical.Scan, counters *metrics.Operator) []string {
	if len(scan.Conditions)+len(scan.RuntimeFilters) == 0 {
		return nil
	}
	read := fmt.Sprintf("%d rows read", counters.RowsRead.Load())
	if all := scan.Source.Statistics().Rows; all > 0 {
		read += fmt.Sprintf(" of about %.0f", all)
	}
	return append([]string{read}, scan.NotPushed()...)
}

func (r *Run) heavyKeysUnder(join logical.Plan) (notes []string) {
	for _, input := range logical.Inputs(join) {
		if stage := physical.StageOf(physical.WithoutSort(input)); stage != nil && len(r.HeavyKeys[stage.ID]) > 0 {
			notes = append(notes, "heaviest keys "+strings.Join(r.HeavyKeys[stage.ID], ", "))
		}
	}
	return notes
}
