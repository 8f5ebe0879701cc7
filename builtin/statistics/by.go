package statistics

import (
	"strconv"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/aggregate"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(choosingBy("max_by", "greatest", "b", aggregate.Max, 1), choosingBy("min_by", "least", "a", aggregate.Min, -1))
	declare.Register(choosingFirstBy("first_max_by", "greatest", aggregate.Max, -1),
		choosingFirstBy("first_min_by", "least", aggregate.Min, 1))
}

// choosingFirstBy takes the first of equal keys, as max and min do of collated strings.
func choosingFirstBy(name, which string, extreme *builtin.Function, step int64) declare.Function {
	f := choosingBy(name, which, "", extreme, step)
	f.Traits |= declare.Hidden
	f.Examples = ""
	return f
}

func choosingBy(name, which, example string, extreme *builtin.Function, step int64) declare.Function {
	return declare.Function{
		Sig: name + "(x ANY, key ORDERED) SAME", Traits: declare.Total,
		Doc:      "Returns x from the row with the " + which + " key that is not NULL.",
		Examples: declare.Over(name+"(x, y)", "('a', 1), ('b', 2)", example),
		NewAccumulator: func(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
			entry := structOf(call.Args[1].Type, types.BigInt, call.Result)
			inner, err := extreme.NewAccumulator(
				&builtin.Call{Env: call.Env, Function: extreme, Args: []builtin.Arg{{Type: entry}}, Result: entry}, arena)
			if err != nil {
				return nil, err
			}
			return &chooser{GrowingAccumulator: inner.(builtin.GrowingAccumulator), step: step, entries: vector.NewIn(arena, entry)}, nil
		},
	}
}

func structOf(columns ...types.Type) types.Type {
	fields := make([]types.Field, len(columns))
	for i, t := range columns {
		fields[i] = types.Field{Name: strconv.Itoa(i), Type: t}
	}
	return types.Struct(fields...)
}

// chooser finds the extreme of structs of a key, a turn and a value. The turn makes the last of equal keys win.
type chooser struct {
	builtin.GrowingAccumulator
	turn, step int64
	entries    *vector.Vector
}

func (c *chooser) Update(groups []int32, args []*vector.Vector) error {
	return c.offer(groups, args[1], args[0], args[1])
}

func (c *chooser) Merge(groups []int32, states *vector.Vector) error {
	return c.offer(groups, states.Children[0], states.Children[2], states)
}

func (c *chooser) offer(groups []int32, keys, values, skipped *vector.Vector) error {
	c.entries.Reset(len(groups))
	c.entries.MergeNulls(skipped)
	c.entries.Children[0].Reference(keys)
	c.entries.Children[2].Reference(values)
	for row := range groups {
		c.turn += c.step
		vector.Values[int64](c.entries.Children[1])[row] = c.turn
	}
	return c.GrowingAccumulator.Update(groups, []*vector.Vector{c.entries})
}

func (c *chooser) Final(from, to int, out *vector.Vector) error {
	err := c.GrowingAccumulator.Final(from, to, c.entries)
	out.Reset(0)
	out.AppendRange(c.entries.Children[2], 0, to-from)
	out.MergeNulls(c.entries)
	return err
}
