package sort

import (
	"slices"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/exec/runtimefilter"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

func init() { operator.Register(compileTopN) }

func compileTopN(c *operator.Compiler, n *physical.TopN, needed logical.ColumnSet) operator.Producer {
	bound := boundScan(c, n)
	input, kept, positions := operator.WithComputed(c.Input(n, needed), needed, operator.KeyExprs(n.Keys))
	counters := c.Counters(n)
	made := input.Over(kept.Columns, func(t *operator.Task) operator.Operator {
		buffer := newSortBuffer(t, "a top-n", input.Columns, positions, operator.OrdersOf(n.Keys), counters)
		sort := newExternalSort(buffer, len(kept.Columns), counters)
		sort.wanted = n.Count
		return &topNOperator{
			externalSort: sort, input: input.Bounded().Create(t), plan: n, bound: bound,
			worst: operator.NewBound(logical.TypesOf(input.Columns), positions), flat: vector.NewIn(t.Scratch, n.Keys[0].Expr.Type()),
			one: vector.New(n.Keys[0].Expr.Type()),
		}
	})
	made.HoldsBack = n.Partial
	return made
}

// boundScan returns a bound that the scan under a top-n will heed, or nil if the first key does not come from one.
func boundScan(c *operator.Compiler, n *physical.TopN) *runtimefilter.TopBound {
	if !conf.RuntimeFilters.Get(c.Env.Settings) {
		return nil
	}
	scan, column := n.BoundedScan()
	if scan == nil {
		return nil
	}
	c.BoundedScan = scan
	c.Bound = runtimefilter.NewTopBound(column, operator.OrdersOf(n.Keys)[0])
	return c.Bound
}

// topNOperator collects the rows that beat the worst one it wants, and now and then cuts them back to the count. A
// partial one does that over all the partitions of its task. If they do not fit, it spills as a sort does.
type topNOperator struct {
	*externalSort
	input operator.Operator
	plan  *physical.TopN
	bound *runtimefilter.TopBound
	// unread is set until the partition has been taken in, and giving if the rows are then to come out.
	unread, giving bool

	// worst is the key of the last wanted row, once there are enough, and worstWord its prefix.
	worst     *vector.Batch
	worstWord uint64
	prefixes  sorting.Prefixes
	flat, one *vector.Vector
	better    []int32
}

func (o *topNOperator) Open(partition int) error {
	if !o.plan.Partial {
		o.reset()
		o.worst.Reset()
	}
	o.unread = partition != operator.EndOfTask
	o.giving = partition == operator.EndOfTask || !o.plan.Partial
	if o.unread {
		return o.input.Open(partition)
	}
	return nil
}

func (o *topNOperator) Next() (*vector.Batch, error) {
	if o.unread {
		o.unread = false
		if o.plan.Count > 0 {
			if err := operator.Drain(o.input, o.add); err != nil {
				return nil, err
			}
		}
	}
	if o.giving {
		o.giving = false
		if err := o.finish(); err != nil {
			return nil, err
		}
	}
	return o.nextSorted()
}

func (o *topNOperator) add(batch *vector.Batch) error {
	if o.worst.Len == 0 {
		o.rows.AppendAll(batch)
	} else {
		o.keys = operator.Pick(o.keys, batch, o.positions)
		o.better = o.prefixes.SelectUpTo(o.better, o.keys[0].Flat(o.flat), o.orders[0], o.worstWord)
		// Comparing in full pays only where many rows tie on their prefixes. Others go at the next cut.
		if len(o.better) > 0 && o.isTied(o.better[len(o.better)/2]) {
			o.better = slices.DeleteFunc(o.better, func(row int32) bool {
				return sorting.Compare(o.orders, o.keys, int(row), o.worst.Columns, 0) >= 0
			})
		}
		o.rows.Append(batch, o.better)
	}
	const slack = 512
	isFull := o.isFull()
	if isFull && o.rows.Rows() < 2*o.plan.Count {
		return o.spill()
	}
	if isFull || o.rows.Rows() >= 2*o.plan.Count+slack {
		o.cut()
	}
	return nil
}

// cut drops all rows but the wanted ones, and notes the worst of those.
func (o *topNOperator) cut() {
	o.sortWanted()
	operator.SetBound(o.worst, o.keys, int(o.order[o.plan.Count-1]))
	o.worstWord = o.prefixes.Of(o.worst.Columns[0], o.orders[0])[0]
	if o.bound != nil {
		o.bound.Lower(o.worstWord)
	}
	o.retain(o.order)
}

func (o *topNOperator) isTied(row int32) bool {
	o.one.Repeat(o.keys[0], int(row), 1)
	return o.prefixes.Of(o.one.Flat(o.flat), o.orders[0])[0] == o.worstWord
}
