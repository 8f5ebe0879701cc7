package aggregate

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/types"
)

var windowFunctions = []*builtin.Function{
	ranking("row_number", types.Int, "Numbers the rows of a partition from 1.", "3"),
	ranking("rank", types.Int, "Returns 1 plus the number of rows that sort before this one.", "2"),
	ranking("dense_rank", types.Int, "Returns 1 plus the number of distinct values that sort before this row's.", "2"),
	ranking("percent_rank", types.Double, "Returns (rank - 1) / (rows - 1), or 0 in a partition of one row.", "0.5"),
	ranking("cume_dist", types.Double, "Returns the share of rows that do not sort after this one.", "1.0"),
	{
		Name: "ntile", Kind: builtin.WindowOnly, Sig: "ntile([n INT]) INT",
		Doc:      "Deals the rows, in order, into n buckets as equal as can be, and returns the bucket's number.",
		Examples: greatestOf("ntile(2)", "2"),
		Resolve: func(call *builtin.Call) ([]types.Type, types.Type, error) {
			if err := checkCount(call, 0, 1); err != nil || len(call.Args) == 0 {
				return nil, types.Int, err
			}
			return []types.Type{types.Int}, types.Int, checkOffset(call, 0, true)
		},
	},
	shifting("lag", "Returns x from offset rows earlier, or default if there is no such row.", "20"),
	shifting("lead", "Returns x from offset rows later, or default if there is no such row.", "20"),
	{
		Name: "nth_value", Kind: builtin.WindowOnly, Sig: "nth_value(x ANY, n INT)",
		Doc:      "Returns x from the nth row of the frame, or NULL if it has fewer.",
		Examples: greatestOf("nth_value(x, 1)", "10"),
		Resolve: func(call *builtin.Call) ([]types.Type, types.Type, error) {
			if err := checkCount(call, 2, 2); err != nil {
				return nil, types.Null, err
			}
			t := call.Args[0].Type
			return []types.Type{t, types.Int}, t, checkOffset(call, 1, true)
		},
	},
}

func greatestOf(call, result string) []builtin.Example {
	return []builtin.Example{{
		SQL:    "SELECT max(w) FROM (SELECT " + call + " OVER (ORDER BY x) AS w FROM VALUES 10, 20, 20 AS t(x))",
		Result: result,
	}}
}

func ranking(name string, result types.Type, doc, example string) *builtin.Function {
	return &builtin.Function{
		Name: name, Kind: builtin.WindowOnly, Sig: name + "()", Doc: doc, Examples: greatestOf(name+"()", example),
		Resolve: func(call *builtin.Call) ([]types.Type, types.Type, error) {
			return nil, result, checkCount(call, 0, 0)
		},
	}
}

func shifting(name, doc, example string) *builtin.Function {
	return &builtin.Function{
		Name: name, Kind: builtin.WindowOnly, Sig: name + "(x ANY [, offset INT [, default ANY]])", Doc: doc,
		Examples: greatestOf(name+"(x)", example),
		Resolve: func(call *builtin.Call) (_ []types.Type, t types.Type, err error) {
			if err = checkCount(call, 1, 3); err != nil {
				return nil, t, err
			}
			if t = call.Args[0].Type; len(call.Args) > 1 {
				err = checkOffset(call, 1, false)
			}
			return []types.Type{t, types.Int, t}[:len(call.Args)], t, err
		},
	}
}

func checkOffset(call *builtin.Call, position int, positive bool) error {
	switch arg, name := call.Args[position], call.Function.Name; {
	case !arg.Type.IsInteger():
		return errArgumentType.Errorf("argument %d of %s must be an integer, not %s", position+1, name, arg.Type)
	case arg.Constant == nil || arg.Constant.IsNull(0):
		return errNotConstant.Errorf("argument %d of %s must be a constant, and not NULL", position+1, name)
	case positive && arg.Constant.Integer(0) <= 0:
		return errOutOfRange.Errorf("argument %d of %s must be above 0", position+1, name)
	}
	return nil
}
