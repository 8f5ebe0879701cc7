package exec

import (
	"context"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
)

// RunStages computes, side by side, exchanges whose inputs read only finished stages, and keeps their rows until they
// are released. The first failure ends them all.
func (q *Query) RunStages(ctx context.Context, exchanges ...*physical.Exchange) ([]*physical.Sizes, error) {
	stages := make([]*stage, len(exchanges))
	err := parallel.Each(ctx, len(exchanges), len(exchanges), func(ctx context.Context, i int) (err error) {
		stages[i], err = q.exchange(ctx, exchanges[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	sizes := make([]*physical.Sizes, len(exchanges))
	for i, n := range exchanges {
		q.readable[n.ID] = stages[i]
		sizes[i] = stages[i].sizes()
		q.Counters(n).Rows.Store(sizes[i].Rows)
	}
	return sizes, nil
}

func (q *Query) exchange(ctx context.Context, n *physical.Exchange) (*stage, error) {
	// smallSort is the most rows that one task sorts faster than several would share out.
	const smallSort = 1 << 13
	s := q.newStage(stageCode{plan: n.Input, layout: n.Layout, divides: physical.MayDivide(n)}, n)
	if err := s.run(ctx, metrics.StageName(int(n.ID))); err != nil || n.Placement != physical.Ranged {
		return s, err
	}
	if rows := s.sizes().Rows; rows == 0 || rows <= smallSort && n.Origin == physical.Required {
		return s, nil
	}
	return q.placeInRanges(ctx, n, s)
}

// placeInRanges takes a stage whose rows are all in the first partition. One more stage samples them, for the bounds
// of the ranges, and another places them.
func (q *Query) placeInRanges(ctx context.Context, n *physical.Exchange, unplaced *stage) (*stage, error) {
	const samplesPerBound = 32
	sizes := unplaced.sizes()
	read := &physical.Stage{ID: -n.ID, Layout: physical.Layout{Partitions: 1}, Columns: n.Output(), Sizes: sizes}
	over := func(code stageCode) (*stage, error) {
		code.plan = read
		code.layout = n.Layout
		code.divides = true
		s := q.newStage(code, n)
		s.dependOn(read.ID, unplaced)
		return s, s.run(ctx, metrics.StageName(int(n.ID)))
	}
	sample, err := over(stageCode{stride: sizes.Rows / int64(n.Partitions*samplesPerBound)})
	if err != nil {
		return nil, err
	}
	bounds, err := q.boundsOf(ctx, sample, n)
	if err != nil {
		return nil, err
	}
	sample.drop()
	placed, err := over(stageCode{bounds: bounds})
	if !q.hasCluster() {
		unplaced.drop()
	}
	return placed, err
}

// boundsOf returns the highest key of each partition but the last.
func (q *Query) boundsOf(ctx context.Context, sample *stage, n *physical.Exchange) (*vector.Batch, error) {
	exprs := operator.KeyExprs(n.Keys)
	keys := vector.NewBatch(nil, operator.TypesOf(exprs))
	if err := sample.eachKeys(ctx, exprs, n.Output(), core.Partition(0), keys.AppendAll); err != nil {
		return nil, err
	}
	order := new(sorting.Sorter).Sort(keys.Columns, operator.OrdersOf(n.Keys), keys.Len)
	bounds := vector.NewBatch(nil, operator.TypesOf(exprs))
	for p := 1; p < n.Partitions; p++ {
		last := (p*len(order) - 1) / n.Partitions // the earlier partitions take the odd rows, as in Spark
		bounds.Append(keys, order[last:last+1])
	}
	return bounds, nil
}
