package statistics

import (
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
)

func init() {
	and := func(a, b int64) int64 { return a & b }
	or := func(a, b int64) int64 { return a | b }
	declare.Register(
		folding("bool_and(x BOOLEAN) BOOLEAN", "every", "Tells whether all values are true.", "true, false", "false", and),
		folding("bool_or(x BOOLEAN) BOOLEAN", "any some", "Tells whether some value is true.", "true, false", "true", or),
		folding("bit_and(x INTEGRAL) SAME", "", "Returns the bits that all values have.", "3, 5", "1", and),
		folding("bit_or(x INTEGRAL) SAME", "", "Returns the bits that some value has.", "3, 5", "7", or),
		folding("bit_xor(x INTEGRAL) SAME", "", "Returns the bits that an odd number of values have.", "3, 5", "6",
			func(a, b int64) int64 { return a ^ b }),
		declare.Function{ // only DataFrames have it in Spark
			Sig: "product(x DOUBLE) DOUBLE", Traits: declare.Total, Doc: "Multiplies the values.",
			Examples: declare.Over("product(x)", "2, 3.5, NULL", "7.0"), NewAccumulator: newProduct,
		},
		declare.Function{
			Sig: "count_if(condition BOOLEAN) BIGINT", Traits: declare.Total, Doc: "Counts the rows for which a condition is true.",
			Examples: declare.Over("count_if(x > 1)", "1, 2, NULL", "1"),
			NewAccumulator: func(_ *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
				return (&fixed[int64]{
					add:   func(count *int64, args []*vector.Vector, row int) { *count += args[0].Integer(row) },
					merge: func(count, other *int64) { *count += *other },
					finish: func(count *int64, out *vector.Vector, row int) error {
						kernel.SetInteger(out, row, *count)
						return nil
					},
				}).start(arena)
			},
		})
}

type product struct {
	value float64
	has   bool
}

func (p *product) merge(other *product) {
	if !p.has {
		*p = *other
	} else if other.has {
		p.value *= other.value
	}
}

func newProduct(_ *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
	return (&fixed[product]{
		add:   func(p *product, args []*vector.Vector, row int) { p.merge(&product{args[0].Floating(row), true}) },
		merge: (*product).merge,
		finish: func(p *product, out *vector.Vector, row int) error {
			vector.Values[float64](out)[row] = p.value
			return kernel.NullUnless(p.has)
		},
	}).start(arena)
}

// folded is the result of an operator over the values so far, if there are any.
type folded struct {
	value int64
	has   bool
}

func folding(sig, aliases, doc, rows, example string, op func(a, b int64) int64) declare.Function {
	merge := func(state, other *folded) {
		if !state.has {
			*state = *other
		} else if other.has {
			state.value = op(state.value, other.value)
		}
	}
	f := fixed[folded]{
		merge: merge,
		add: func(state *folded, args []*vector.Vector, row int) {
			if value := args[0].Integer(row); state.has {
				state.value = op(state.value, value)
			} else {
				*state = folded{value, true}
			}
		},
		finish: func(state *folded, out *vector.Vector, row int) error {
			kernel.SetInteger(out, row, state.value)
			return kernel.NullUnless(state.has)
		},
	}
	return declare.Function{
		Sig: sig, Aliases: aliases, Traits: declare.Total, Doc: doc,
		Examples:       declare.Over(sig[:strings.IndexByte(sig, '(')]+"(x)", rows, example),
		NewAccumulator: func(_ *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) { return f.start(arena) },
	}
}
