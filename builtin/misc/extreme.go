package misc

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() { declare.Register(extreme("greatest", "7", 1), extreme("least", "3", -1)) }

func extreme(name, example string, sign int) declare.Function {
	return declare.Function{
		Sig: name + "(a ANY, b ANY, more ANY...) SAME", Traits: declare.Total,
		Doc: "Returns the " + name + " of the arguments that are not NULL.", Examples: name + "(3, NULL, 7) => " + example,
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			t, ok := coerce.Fold(declare.Rules(call).WiderWithoutStrings, params)
			if !ok {
				return t, declare.Mismatch(call, "DATA_DIFF_TYPES", "the types %v have no common type", params)
			} else if !coerce.Orderable(t) {
				return t, declare.Unordered(call, t)
			}
			for i := range params {
				params[i] = t
			}
			return t, nil
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			//exhaustive:ignore these are fast paths, and the loop below serves any layout
			switch vector.LayoutOf(call.Result) {
			case vector.Int32:
				return extremeInteger[int32](sign > 0), nil
			case vector.Int64:
				return extremeInteger[int64](sign > 0), nil
			case vector.Float64:
				return extremeDouble(sign > 0), nil
			}
			return func(args []*vector.Vector, n int, out *vector.Vector) error {
				out.Reset(0)
				for row := range n {
					best := args[0]
					for _, arg := range args[1:] {
						if !arg.IsNull(row) && (best.IsNull(row) || sign*vector.Compare(arg, row, best, row) > 0) {
							best = arg
						}
					}
					out.AppendRow(best, row)
				}
				return nil
			}, nil
		},
	}
}

func extremeInteger[T int32 | int64](greatest bool) kernel.Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		out.Reset(n)
		out.MergeNulls(args[0])
		results := vector.Values[T](out)
		for i, arg := range args {
			values, mask := vector.Values[T](arg), arg.Mask()
			for row, best := range results {
				switch value := values[row&mask]; {
				case arg.Nulls != nil && arg.Nulls[row&mask]:
				case out.Nulls != nil && out.Nulls[row]:
					results[row], out.Nulls[row] = value, false
				case i == 0:
					results[row] = value
				case greatest:
					results[row] = max(best, value)
				default:
					results[row] = min(best, value)
				}
			}
		}
		return nil
	}
}

// extremeDouble takes NaN as the greatest value, and keeps the first of 0 and -0.
func extremeDouble(greatest bool) kernel.Func {
	flip := uint64(vector.OneIf(greatest)) - 1 // the least value has the greatest complement
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		out.Reset(n)
		out.MergeNulls(args[0])
		results := vector.Values[float64](out)
		for i, arg := range args {
			values, mask := vector.Values[float64](arg), arg.Mask()
			for row, best := range results {
				switch value := values[row&mask]; {
				case arg.Nulls != nil && arg.Nulls[row&mask]:
				case out.Nulls != nil && out.Nulls[row]:
					results[row], out.Nulls[row] = value, false
				case i == 0:
					results[row] = value
				default:
					wins := vector.OrderedFloat(value)^flip > vector.OrderedFloat(best)^flip
					results[row] = [2]float64{best, value}[vector.OneIf(wins)]
				}
			}
		}
		return nil
	}
}
