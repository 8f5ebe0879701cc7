package aggregate

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Count is count. With no arguments, it is count(*).
var Count = &builtin.Function{
	Name: "count", Kind: builtin.Aggregate, Sig: "count(* | x ANY, ...) BIGINT",
	Doc:         "Counts the rows in which no argument is NULL.",
	Examples:    []builtin.Example{over("count(*)", "1, NULL, 1", "3"), over("count(x)", "1, NULL, 1", "2")},
	TakesNarrow: true, Total: true,
	Resolve: func(call *builtin.Call) ([]types.Type, types.Type, error) {
		params := make([]types.Type, len(call.Args))
		for i, arg := range call.Args {
			params[i] = arg.Type
		}
		return params, types.BigInt, nil
	},
	NewAccumulator: func(_ *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
		return &counter{arena: arena, anyNull: vector.New(types.Boolean)}, nil
	},
}

type counter struct {
	arena   *memory.Arena
	counts  []int64
	anyNull *vector.Vector
}

func (c *counter) StateType() types.Type { return types.BigInt }

func (c *counter) Resize(groups int) { c.counts = memory.Extend(c.arena, c.counts, groups) }

func (c *counter) Update(groups []int32, args []*vector.Vector) error {
	c.anyNull.Reset(len(groups))
	for _, arg := range args {
		c.anyNull.MergeNulls(arg)
	}
	switch counts, nulls := c.counts, c.anyNull.Nulls; {
	case len(counts) == 1:
		counts[0] += int64(len(groups) - simd.Count(nulls))
	case nulls != nil:
		for i, group := range groups {
			counts[group] += int64(vector.OneIf(!nulls[i]))
		}
	case suitsLanes(len(groups), len(counts)):
		var l lanes
		l.count(groups)
		for group := range counts {
			_, count := l.totalOf(group)
			counts[group] += count
		}
	default:
		for _, group := range groups {
			counts[group]++
		}
	}
	return nil
}

func (c *counter) Merge(groups []int32, states *vector.Vector) error {
	for i, count := range vector.Values[int64](states) {
		c.counts[groups[i]] += count
	}
	return nil
}

func (c *counter) State(from, to int, out *vector.Vector) error { return c.Final(from, to, out) }

func (c *counter) Final(from, to int, out *vector.Vector) error {
	out.Reset(to - from)
	copy(vector.Values[int64](out), c.counts[from:to])
	return nil
}
