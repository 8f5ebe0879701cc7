package collection

import (
	"slices"
	"time"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func buildingMaps(build kernel.Func) func(*builtin.Call) (kernel.Func, error) {
	return func(call *builtin.Call) (kernel.Func, error) { return CheckingKeys(call, build), nil }
}

// CheckingKeys returns a kernel that refuses the maps of another if they have a NULL key. A key that comes twice is
// refused too, or keeps its first place and its last value, as the settings say.
func CheckingKeys(call *builtin.Call, build kernel.Func) kernel.Func {
	lastWins := conf.MapKeyDedupPolicy.Get(call.Settings) == "last_win"
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		if err := build(args, n, out); err != nil {
			return err
		}
		var seen set
		hasRepeats := false
		err := kernel.Each(out, func(row int) error {
			seen.reset()
			keys := out.Children[0]
			for at, to := kernel.Range(out, row); at < to; at++ {
				switch {
				case keys.IsNull(at):
					return types.ErrorClass("NULL_MAP_KEY").Errorf("the key of a map cannot be NULL")
				case seen.add(keys, at):
				case lastWins:
					hasRepeats = true
				default:
					return types.ErrorClass("DUPLICATED_MAP_KEY").Errorf("a map cannot have the key %s twice; "+
						"set spark.sql.mapKeyDedupPolicy to LAST_WIN to keep the later value", cast.AppendText(nil, time.UTC, keys, at))
				}
			}
			return nil
		})
		if err != nil || !hasRepeats {
			return err
		}
		repeating := vector.New(out.Type)
		repeating.AppendRange(out, 0, n)
		return keepingLastValues()([]*vector.Vector{repeating}, n, out)
	}
}

func keepingLastValues() kernel.Func {
	var seen set
	var last []int
	return kernel.Collections(func(args []*vector.Vector, row int, out *vector.Vector) error {
		keys, values := args[0].Children[0], args[0].Children[1]
		from, to := kernel.Range(args[0], row)
		seen.load(args[0], row)
		last = slices.Grow(last[:0], to-from)[:to-from]
		for at := from; at < to; at++ {
			last[seen.find(keys, at)-from] = at
		}
		for _, first := range seen.positions {
			out.Children[0].AppendRange(keys, first, first+1)
			out.Children[1].AppendRange(values, last[first-from], last[first-from]+1)
		}
		return nil
	})
}
