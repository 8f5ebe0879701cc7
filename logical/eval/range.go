package eval

import (
	"math"

	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// integerRange is the integers from least to most, or with outside, all others. Least is not above most.
type integerRange struct {
	least, most int64
	outside     bool
}

// rangeOf returns the values x for which x op constant holds.
func rangeOf(op logical.Comparison, constant int64) integerRange {
	switch op {
	case logical.Less, logical.GreaterOrEqual:
		return integerRange{constant, math.MaxInt64, op == logical.Less}
	case logical.Greater, logical.LessOrEqual:
		return integerRange{math.MinInt64, constant, op == logical.Greater}
	}
	return integerRange{constant, constant, op == logical.NotEqual}
}

func selectRange[T simd.Word](out []int32, values []T, r integerRange) []int32 {
	return simd.SelectRange(out, values, r.least, r.most, r.outside)
}

// between tests a lower and an upper bound of one column in one pass.
type between struct {
	column    operand
	bounds    integerRange
	wide      []int64
	positions []int32
}

// between returns nil unless the terms are a lower and then an upper bound of one integer column, with values between.
func (c *compiler) between(lower, upper logical.Expr) selector {
	column, least, ok := bound(lower, logical.GreaterOrEqual, logical.Greater, 1)
	other, most, otherOK := bound(upper, logical.LessOrEqual, logical.Less, -1)
	if !ok || !otherOK || column.Column.ID != other.Column.ID || least > most {
		return nil
	}
	return &between{column: c.flat(column), bounds: integerRange{least: least, most: most}}
}

// bound reads a comparison of a column with a constant as an inclusive bound; a strict one moves by step.
func bound(e logical.Expr, inclusive, strict logical.Comparison, step int64) (*logical.Ref, int64, bool) {
	compare, ok := e.(*logical.Compare)
	if !ok || compare.Op != inclusive && compare.Op != strict {
		return nil, 0, false
	}
	column, isColumn := compare.Left.(*logical.Ref)
	constant, isConstant := compare.Right.(*logical.Literal)
	if !isColumn || !isConstant || constant.Value.IsNull(0) || !constant.Value.Layout().IsInteger() {
		return nil, 0, false
	}
	value := constant.Value.Integer(0)
	if compare.Op == inclusive {
		return column, value, true
	}
	return column, value + step, value != math.MinInt64 && value != math.MaxInt64
}

func (b *between) selectTrue(in *vector.Batch, rows []int32) ([]int32, error) {
	v, err := b.column.flat(in, rows)
	if err != nil {
		return nil, err
	}
	b.positions = vector.Sized(b.positions, len(rows))
	var positions []int32
	if v.Layout() == vector.Int32 {
		positions = selectRange(b.positions, vector.Values[int32](v), b.bounds)
	} else {
		positions = selectRange(b.positions, v.Integers(&b.wide), b.bounds)
	}
	return rowsAt(positions, rows, withoutNulls(positions, v), in), nil
}
