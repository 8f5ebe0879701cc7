package collection

import (
	"slices"
	"strconv"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	for _, g := range []struct {
		name, sig, doc, example string
		result                  func(*builtin.Call, []types.Type) (types.Type, error)
		compile                 func(*builtin.Call) (kernel.Func, error)
	}{
		{
			"explode", "(collection ARRAY|MAP) rows", "Gives a row for each element (col), or each entry (key, value).",
			"(array(7)) => 7", exploded(), asStructs,
		}, {
			"posexplode", "(collection ARRAY|MAP) rows", "Is explode, with the position from 0 (pos) as the first column.",
			"(array(7)) => 0, 7", exploded(types.Field{Name: "pos", Type: types.Int}), withPositions,
		}, {
			"inline", "(structs ARRAY) rows", "Gives a row for each struct, with its fields as columns.",
			"(array((1, 'a'))) => 1, a", inlined, withoutNullStructs,
		},
	} {
		declare.Register(declare.Function{
			Sig: g.name + g.sig, Kind: builtin.Generator, Traits: declare.Total, Doc: g.doc,
			Examples: g.name + g.example, Result: g.result, Compile: g.compile,
		}, declare.Function{
			Sig: g.name + "_outer" + g.sig, Kind: builtin.Generator, Traits: declare.Total,
			Doc:      "Is " + g.name + ", but gives one row of NULLs where that gives none.",
			Examples: g.name + "_outer" + g.example, Result: g.result,
			Compile: func(call *builtin.Call) (kernel.Func, error) {
				inner, err := g.compile(call)
				return kernel.Then(inner, call.Result, atLeastOneRow), err
			},
		})
	}
	declare.Register(declare.Function{
		Sig: "stack(n CONSTANT INT, values ANY...) rows", Kind: builtin.Generator, Traits: declare.Total,
		Doc: "Lays the values out in n rows, with NULLs if they run out.", Examples: "stack(1, 'a', 2) => a, 2", Result: stacked,
		Kernel: func(args []*vector.Vector, n int, out *vector.Vector) error {
			height := int(args[0].Integer(0))
			if err := kernel.CheckElements(int64(n * height)); err != nil {
				return err
			}
			evenSpans(out, n, height)
			rows := out.Children[0]
			rows.Reset(n * height)
			for i, column := range rows.Children {
				values := make([]*vector.Vector, height)
				copy(values, every(args[1:], i, len(rows.Children)))
				interleave(column, values, n)
			}
			return nil
		},
	})
}

func exploded(first ...types.Field) func(*builtin.Call, []types.Type) (types.Type, error) {
	return func(call *builtin.Call, params []types.Type) (types.Type, error) {
		fields := params[0].Fields()
		if call.Args[0].Type == types.Null {
			return types.Null, declare.WrongType(call, 0, "ARRAY|MAP")
		} else if len(fields) == 1 {
			fields = types.Schema{{Name: "col", Type: params[0].Element()}}
		}
		return types.Array(types.Struct(slices.Concat(first, fields)...)), nil
	}
}

func inlined(call *builtin.Call, params []types.Type) (types.Type, error) {
	if params[0].Element().Kind() != types.KindStruct {
		return types.Null, declare.WrongType(call, 0, "an array of structs")
	}
	return params[0], nil
}

func withPositions(*builtin.Call) (kernel.Func, error) {
	var positions []int32
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		kernel.Begin(args, n, out)
		positions = kernel.Compact(positions[:0], args[0], out)
		rows := out.Children[0]
		rows.Reset(len(positions))
		number(rows.Children[0], out)
		for i, child := range args[0].Children {
			rows.Children[i+1].Gather(child, positions)
		}
		return nil
	}, nil
}

// number makes out the index of each element within its row, given spans that lie end to end.
func number(out, layout *vector.Vector) {
	out.Reset(0)
	for _, span := range vector.Values[vector.Span](layout) {
		at := out.Grow(int(span.Len))
		copy(vector.Values[int32](out)[at:], vector.Sequence(int(span.Len)))
	}
}

// withoutNullStructs turns a NULL struct into a struct of NULLs.
func withoutNullStructs(call *builtin.Call) (kernel.Func, error) {
	rows := vector.New(call.Result.Element())
	return func(args []*vector.Vector, _ int, out *vector.Vector) error {
		structs := args[0].Children[0]
		rows.Reset(structs.Len())
		for i, column := range rows.Children {
			column.Reference(structs.Children[i])
			column.MergeNulls(structs)
		}
		withChildren(out, args[0], rows)
		return nil
	}, nil
}

var atLeastOneRow = kernel.CollectionRows(func(args []*vector.Vector, row int, out *vector.Vector) error {
	if !args[0].IsNull(row) && size(args[0], row) > 0 {
		return appendAll(out, args[0], row)
	}
	at := out.Children[0].Grow(1)
	for _, column := range out.Children[0].Children {
		column.SetNull(at)
	}
	return nil
})

func stacked(call *builtin.Call, params []types.Type) (types.Type, error) {
	height, _ := declare.Integer(call, 0)
	switch {
	case len(params) < 2:
		return types.Null, declare.WrongCount(call)
	case call.Args[0].Type != types.Int:
		return types.Null, declare.WrongType(call, 0, "INT")
	case height < 1:
		return types.Null, declare.Mismatch(call, "VALUE_OUT_OF_RANGE", "the number of rows must be positive")
	}
	values := params[1:]
	fields := make([]types.Field, (len(values)+int(height)-1)/int(height))
	for i, t := range values {
		field := &fields[i%len(fields)]
		if field.Name = "col" + strconv.Itoa(i%len(fields)); field.Type == types.Null {
			field.Type = t
		} else if t != types.Null && !coerce.SameShape(t, field.Type) {
			return t, declare.Mismatch(call, "STACK_COLUMN_DIFF_TYPES", "%s has the types %s and %s", field.Name, field.Type, t)
		}
	}
	for i := range values {
		values[i] = fields[i%len(fields)].Type
	}
	return types.Array(types.Struct(fields...)), nil
}
