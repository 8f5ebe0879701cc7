package metrics

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Operator is the counters of one operator, summed over its tasks. It is safe for concurrent use.
type Operator struct {
	// Rows is the number that it gave.
	Rows atomic.Int64
	// Nanos is the time that it took, its inputs in the same stage included.
	Nanos atomic.Int64
	// SetupNanos is the time that it took before its stage began, which its reader's Nanos leaves out.
	SetupNanos atomic.Int64
	// TaskNanos is the whole time of the tasks whose rows it took or, at the root of a plan, gave.
	TaskNanos atomic.Int64
	// RowsRead is what a scan took from its source, before its own filters.
	RowsRead atomic.Int64
	// PeakBytes is the sum of its tasks' peaks.
	PeakBytes atomic.Int64
	// SpilledBytes is what it wrote to temporary files.
	SpilledBytes atomic.Int64
	// LocalBytes and RemoteBytes are what it read of other stages on a cluster, without the network and over it.
	LocalBytes, RemoteBytes atomic.Int64
	// Store is what a scan has asked of stores.
	Store Traffic

	mu          sync.Mutex
	partitions  []time.Duration
	notes       []string
	expressions map[string]time.Duration
}

// Expression is the time that an operator is known to have spent in one function, without its arguments.
type Expression struct {
	Text string
	Time time.Duration
}

// AddExpression adds to the time of an expression.
func (o *Operator) AddExpression(e Expression) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.expressions == nil {
		o.expressions = map[string]time.Duration{}
	}
	o.expressions[e.Text] += e.Time
}

// Expressions returns those that were timed, the costliest first.
func (o *Operator) Expressions() []Expression {
	o.mu.Lock()
	defer o.mu.Unlock()
	return byTime(o.expressions)
}

// TakeExpressions is Expressions, and forgets them.
func (o *Operator) TakeExpressions() []Expression {
	o.mu.Lock()
	defer o.mu.Unlock()
	taken := byTime(o.expressions)
	o.expressions = nil
	return taken
}

func byTime(times map[string]time.Duration) (expressions []Expression) {
	for text, took := range times {
		expressions = append(expressions, Expression{text, took})
	}
	slices.SortFunc(expressions, func(a, b Expression) int { return cmp.Compare(b.Time, a.Time) })
	return expressions
}

// AddPartition records how long one partition took.
func (o *Operator) AddPartition(took time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.partitions = append(o.partitions, took)
}

// PartitionTimes returns the median and the longest of the recorded times.
func (o *Operator) PartitionTimes() (median, slowest time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.partitions) == 0 {
		return 0, 0
	}
	slices.Sort(o.partitions)
	return o.partitions[(len(o.partitions)-1)/2], o.partitions[len(o.partitions)-1]
}

// Note records a remark for people, unless it already has.
func (o *Operator) Note(text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !slices.Contains(o.notes, text) {
		o.notes = append(o.notes, text)
	}
}

// Notes returns the remarks.
func (o *Operator) Notes() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.notes)
}

// Decision is one choice that adaptive execution considered.
type Decision struct {
	// Rule names the change in plain words: "sort-merge to broadcast".
	Rule  string
	Taken bool
	// Reason gives the numbers that the rule saw.
	Reason string
}

// Progress counts the work of a running query. It is safe for concurrent use.
type Progress struct {
	// RowsScanned counts the rows of sources, before any filter.
	RowsScanned  atomic.Int64
	SpilledBytes atomic.Int64
}

// Traffic counts the work of reaching stores. It is safe for concurrent use.
type Traffic struct {
	// Requests counts repeated ones too, and Bytes is what was read of files.
	Requests, Bytes atomic.Int64
	// WaitNanos is the time for which tasks stood waiting for those bytes.
	WaitNanos atomic.Int64
}

// Take moves the counts of another here.
func (t *Traffic) Take(other *Traffic) {
	t.Requests.Add(other.Requests.Swap(0))
	t.Bytes.Add(other.Bytes.Swap(0))
	t.WaitNanos.Add(other.WaitNanos.Swap(0))
}

// Waited counts the time since a wait began.
func (t *Traffic) Waited(since time.Time) { t.WaitNanos.Add(int64(time.Since(since))) }
