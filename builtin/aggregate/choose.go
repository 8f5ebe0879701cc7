package aggregate

import (
	"math"
	"math/bits"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// First is first.
var First = positional("first", earliest, "Returns the first value; with ignoreNulls, the first that is not NULL.",
	over("first(x, true)", "NULL, 2, 3", "2"), "first_value")

var (
	last = positional("last", latest, "Returns the last value; with ignoreNulls, the last that is not NULL.",
		over("last(x, true)", "1, 2, NULL", "2"), "last_value")
	anyValue = positional("any_value", earliest, "Returns some value; with ignoreNulls, one that is not NULL.",
		over("any_value(x, true)", "NULL, 2", "2"))
)

// choice says which of a group's values is kept.
type choice uint8

const (
	earliest choice = iota
	latest
	least
	greatest
)

func positional(name string, wanted choice, doc string, example builtin.Example, aliases ...string) *builtin.Function {
	return &builtin.Function{
		Name: name, Aliases: aliases, Kind: builtin.Aggregate, Sig: name + "(x ANY [, ignoreNulls BOOLEAN])", Doc: doc,
		Examples: []builtin.Example{example}, Total: true,
		Resolve: func(call *builtin.Call) ([]types.Type, types.Type, error) {
			if err := checkCount(call, 1, 2); err != nil {
				return nil, types.Null, err
			}
			t := call.Args[0].Type
			if len(call.Args) == 2 && (call.Args[1].Constant == nil || call.Args[1].Type != types.Boolean) {
				return nil, t, errArgumentType.Errorf("the second argument of %s must be true or false", name)
			}
			return []types.Type{t, types.Boolean}[:len(call.Args)], t, nil
		},
		NewAccumulator: func(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
			skipNulls := len(call.Args) == 2 && !call.Args[1].Constant.IsNull(0) && call.Args[1].Constant.Bool(0)
			return newChooser(arena, call.Result, wanted, skipNulls), nil
		},
	}
}

// chooser keeps one value, of any type, for each group. It copies at most one value per group from a batch.
type chooser struct {
	arena     *memory.Arena
	wanted    choice
	skipNulls bool
	values    *vector.Vector
	has       []bool
	// leader holds, for each group, its best row in the batch at hand, plus 1; 0 is none.
	leader        []int32
	touched, rows []int32
	winners       *vector.Vector
	// bars has, for each group that has a value or a leader, the score of that. It is used if the type has scores.
	bars   []int64
	scorer scorer
}

func newChooser(arena *memory.Arena, t types.Type, wanted choice, skipNulls bool) builtin.Accumulator {
	c := &chooser{arena: arena, wanted: wanted, skipNulls: skipNulls, values: vector.NewIn(arena, t), winners: vector.NewIn(arena, t)}
	if vector.LayoutOf(t) < vector.Views {
		return c
	}
	return &longChooser{chooser: c, spare: vector.NewIn(arena, t)}
}

// StateType wraps the value in a struct if NULL can be one; the struct is NULL for a group with no value.
func (c *chooser) StateType() types.Type {
	if c.skipNulls {
		return c.values.Type
	}
	return types.Struct(types.Field{Name: "value", Type: c.values.Type})
}

func (c *chooser) Resize(groups int) {
	if groups == 0 {
		c.values.Reset(0)
	} else if groups > c.values.Len() {
		c.values.AppendNulls(groups - c.values.Len())
	}
	c.has, c.leader = memory.Extend(c.arena, c.has, groups), memory.Extend(c.arena, c.leader, groups)
}

func (c *chooser) Update(groups []int32, args []*vector.Vector) error {
	var skipped []bool
	if c.skipNulls {
		skipped = args[0].Nulls
	}
	c.choose(groups, args[0], skipped)
	return nil
}

func (c *chooser) Merge(groups []int32, states *vector.Vector) error {
	if c.skipNulls {
		c.choose(groups, states, states.Nulls)
	} else {
		c.choose(groups, states.Children[0], states.Nulls)
	}
	return nil
}

func (c *chooser) choose(groups []int32, v *vector.Vector, skipped []bool) {
	c.touched, c.rows = c.touched[:0], c.rows[:0]
	if c.wanted >= least && c.skipNulls && v.Layout() == vector.Views {
		c.leadStrings(groups, v)
	} else if c.wanted >= least && hasScores(v.Type) {
		c.leadByScores(groups, v, skipped)
	} else {
		c.lead(groups, v, skipped)
	}
	for _, group := range c.touched {
		c.rows = append(c.rows, c.leader[group]-1)
		c.leader[group], c.has[group] = 0, true
	}
	c.winners.Gather(v, c.rows)
	c.values.Scatter(c.winners, c.touched)
}

// lead finds each group's best row in a batch, if that beats what the group has.
func (c *chooser) lead(groups []int32, v *vector.Vector, skipped []bool) {
	for row, group := range groups {
		if skipped != nil && skipped[row] {
			continue
		}
		isLed := c.leader[group] != 0
		if (isLed || c.has[group]) && !c.beatsBest(v, row, group) {
			continue
		}
		if !isLed {
			c.touched = append(c.touched, group)
		}
		c.leader[group] = int32(row + 1)
	}
}

// leadStrings is lead for the least or the greatest string. It settles most by their first bytes.
func (c *chooser) leadStrings(groups []int32, v *vector.Vector) {
	views, kept := vector.Values[vector.View](v), vector.Values[vector.View](c.values)
	flip, sign := uint32(0), 1
	if c.wanted == least {
		flip, sign = math.MaxUint32, -1
	}
	for row, group := range groups {
		if v.Nulls != nil && v.Nulls[row] {
			continue
		}
		view, leader := &views[row], c.leader[group]
		best, buffers := &kept[group], c.values.Buffers
		if leader != 0 {
			best, buffers = &views[leader-1], v.Buffers
		}
		if leader != 0 || c.has[group] {
			isBehind := bits.ReverseBytes32(view.Prefix)^flip < bits.ReverseBytes32(best.Prefix)^flip
			if isBehind || sign*vector.CompareViews(view, v.Buffers, best, buffers) <= 0 {
				continue
			}
		}
		if leader == 0 {
			c.touched = append(c.touched, group)
		}
		c.leader[group] = int32(row + 1)
	}
}

// beats reports whether a later value replaces an earlier one.
func (c *chooser) beats(later *vector.Vector, i int, earlier *vector.Vector, j int) bool {
	switch c.wanted {
	case least:
		return vector.Compare(later, i, earlier, j) < 0
	case greatest:
		return vector.Compare(later, i, earlier, j) > 0
	}
	return c.wanted == latest
}

func (c *chooser) State(from, to int, out *vector.Vector) error {
	if c.skipNulls {
		return c.Final(from, to, out)
	}
	out.Reset(to - from)
	for i, has := range c.has[from:to] {
		if !has {
			out.SetNull(i)
		}
	}
	return c.Final(from, to, out.Children[0])
}

func (c *chooser) Final(from, to int, out *vector.Vector) error {
	out.Reset(0)
	out.AppendRange(c.values, from, to)
	return nil
}
