package command

import (
	"cmp"
	"context"
	"slices"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

const (
	// zOrderBits is the most bits of a row's rank in one column, and zOrderWidth those of all together.
	zOrderBits  = 8
	zOrderWidth = 62
	// zOrderSample is about how many rows the ranks are taken from.
	zOrderSample = 1 << 14
)

func checkZOrder(t *warehouse.Table, names []string) error {
	if err := cmp.Or(checkColumns(t, names, "DELTA_ZORDERING_COLUMN_DOES_NOT_EXIST"), format.CheckNames(names)); err != nil {
		return err
	}
	for _, name := range names {
		if t.Partitions().Index(name) >= 0 {
			return types.ErrorClass("DELTA_ZORDERING_ON_PARTITION_COLUMN").Errorf("the table is partitioned by %s already", name)
		}
		if t.Columns[indexOf(t.Columns, name)].Type.IsNested() || len(names) > zOrderWidth {
			return types.UnsupportedFeature.Errorf("ZORDER BY takes up to %d columns, none of them nested", zOrderWidth)
		}
	}
	return nil
}

// zOrdered sorts the plan of a source by the interleaved bits of its rows' ranks in some columns. Rows that are near in
// all of them then lie together.
func (s *Statement) zOrdered(ctx context.Context, plan logical.Plan, source catalog.Source, names []string) (logical.Plan, error) {
	columnNamed := func(name string) logical.Column { return plan.Output()[schemaOf(plan.Output()).Index(name)] }
	key := columnNamed(names[0]).Ref()
	if len(names) == 1 {
		return &logical.Sort{Keys: []logical.SortKey{{Expr: key, NullsFirst: true}}, Input: plan}, nil
	}
	sample, err := s.sample(ctx, source, names)
	if err != nil {
		return nil, err
	}
	key = logical.Integer(types.BigInt, 0)
	for i, name := range names {
		ranks := zRanks{column: columnNamed(name), lane: len(names) - 1 - i, lanes: len(names), values: sample.Columns[i]}
		ranks.sort()
		if key, err = analyzer.Apply(ctx, "|", []logical.Expr{key, ranks.between(0, ranks.count())}, s.host.Query); err != nil {
			return nil, err
		}
	}
	return &logical.Sort{Keys: []logical.SortKey{{Expr: key}}, Input: plan}, nil
}

func (s *Statement) sample(ctx context.Context, source catalog.Source, names []string) (*vector.Batch, error) {
	query := &unresolved.Select{From: &unresolved.Sample{
		Fraction: min(1, zOrderSample/max(1, source.Statistics().Rows)), Seed: new(int64(0)), Input: &unresolved.Source{Source: source},
	}}
	for _, name := range names {
		query.Items = append(query.Items, unresolved.Column(name))
	}
	plan, err := s.analyze(ctx, query)
	if err != nil {
		return nil, err
	}
	return s.collect(ctx, &logical.Limit{Count: 16 * zOrderSample, Input: plan}) // in case the estimate is far off
}

// zRanks ranks the values of a column by a sample of them. A rank's bits go to every lanes-th place, from lane on.
type zRanks struct {
	column      logical.Column
	lane, lanes int
	values      *vector.Vector
	// order has the rows of the values that are not NULL, ascending.
	order []int32
}

func (z *zRanks) sort() {
	z.order = slices.DeleteFunc(slices.Clone(vector.Sequence(z.values.Len())), func(row int32) bool { return z.values.IsNull(int(row)) })
	slices.SortFunc(z.order, func(a, b int32) int { return vector.Compare(z.values, int(a), z.values, int(b)) })
}

func (z *zRanks) count() int { return 1 << min(zOrderBits, zOrderWidth/z.lanes) }

// between returns a binary search among the ranks from low up to high, which gives the spread bits of the one found.
func (z *zRanks) between(low, high int) logical.Expr {
	if high-low == 1 || len(z.order) == 0 {
		var spread int64
		for bit := range zOrderBits {
			spread |= int64(low>>bit&1) << (bit*z.lanes + z.lane)
		}
		return logical.Integer(types.BigInt, spread)
	}
	middle := (low + high) / 2
	boundary := &logical.Literal{Value: vector.ConstantAt(z.values, int(z.order[middle*len(z.order)/z.count()]))}
	isAbove := &logical.Compare{Op: logical.GreaterOrEqual, Left: z.column.Ref(), Right: boundary}
	return choice(isAbove, z.between(middle, high), z.between(low, middle))
}
