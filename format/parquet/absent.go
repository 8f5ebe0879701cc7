package parquet

import (
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// absentValue returns a constant with what a field of a struct holds in a file that lacks it.
func (n *node) absentValue(field types.Field) (*vector.Vector, error) {
	text, isImplied := n.implied[field.Name]
	if !isImplied {
		return vector.ConstantNull(field.Type), nil
	}
	return cast.Constant(kernel.NewEnv(conf.Settings{}), vector.ConstantText(types.String, text), field.Type, cast.Store)
}

// absentColumn is a column that a file lacks, or has as the null type.
type absentColumn struct{ value, out *vector.Vector }

func (absentColumn) open(*rowGroup) {}

func (c absentColumn) read(_, n int, rows []int32, _ bool) (*vector.Vector, error) {
	if rows != nil {
		n = len(rows)
	}
	c.out.Repeat(c.value, 0, n)
	return c.out, nil
}
