package cast

import (
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/variant"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Mode says what becomes of a value that does not convert.
type Mode uint8

const (
	// Default raises an error in ANSI mode, and otherwise gives NULL or wraps around.
	Default Mode = iota
	// Try gives NULL.
	Try
	// Store raises an error. It is for values that are written to a table.
	Store
)

// The errors of casts.
const (
	InvalidInput  types.ErrorClass = "CAST_INVALID_INPUT"
	Overflow      types.ErrorClass = "CAST_OVERFLOW"
	StoreOverflow types.ErrorClass = "CAST_OVERFLOW_IN_TABLE_INSERT"
)

// Compile returns the kernel of a cast, for one goroutine. It takes the encoding Narrow, and may give it.
func Compile(env *kernel.Env, from, to types.Type, mode Mode) (kernel.Func, error) {
	if err := Check(env.ANSI, from, to, mode); err != nil {
		return nil, err
	}
	c := caster{
		env: env, zone: calendar.NewZone(env.Zone), mode: mode,
		checked: env.ANSI || mode != Default, raise: kernel.Raise(mode == Store || env.ANSI && mode == Default),
	}
	return c.between(from.WithoutCollations(), to.WithoutCollations()).compile(), nil
}

// Constant casts a constant of one row.
func Constant(env *kernel.Env, value *vector.Vector, to types.Type, mode Mode) (*vector.Vector, error) {
	convert, err := Compile(env, value.Type, to, mode)
	if err != nil {
		return nil, err
	}
	out := vector.New(to)
	if err := convert([]*vector.Vector{value}, 1, out); err != nil {
		return nil, err
	}
	return vector.ConstantAt(out, 0), nil
}

// caster builds the kernel of a cast that is allowed.
type caster struct {
	env      *kernel.Env
	zone     *calendar.Zone
	mode     Mode
	from, to types.Type
	// checked is false where numbers wrap around, and the text of an integer may have a fraction.
	checked bool
	raise   kernel.Raise
}

func (c caster) between(from, to types.Type) *caster {
	c.from, c.to = from, to
	return &c
}

func (c *caster) compile() kernel.Func {
	from, to := c.from, c.to
	switch {
	case from == types.Null || from == types.Date && (to.IsNumeric() || to == types.Boolean):
		return kernel.AllNull
	case from == types.Variant && to != from:
		return c.fromVariant()
	case to == types.Variant && to != from:
		return ToVariant()
	case from.Equal(to) || vector.LayoutOf(from) == vector.Views && vector.LayoutOf(to) == vector.Views:
		return kernel.Identity
	case to == types.String && coerce.Holds(from, types.KindVariant):
		return variant.Checking(c.toText())
	case to == types.String:
		return c.toText()
	case from == types.String:
		return c.fromText()
	case from.IsNested():
		return c.nested()
	case coerce.IsTime(from):
		return c.fromTime()
	case coerce.IsInterval(from) || coerce.IsInterval(to):
		return c.interval()
	case coerce.IsDatetime(from) || coerce.IsDatetime(to):
		return c.datetime()
	}
	return c.number()
}

// through casts in two steps.
func (c *caster) through(middle types.Type) kernel.Func {
	return kernel.Then(c.between(c.from, middle).compile(), middle, c.between(middle, c.to).compile())
}

func (c *caster) invalid(text []byte) error {
	if !c.raise {
		return kernel.ErrNull
	}
	return InvalidInput.Errorf("%q is not a valid %s; try_cast gives NULL instead", text, c.to)
}

// overflow reports that a row of v is out of the range of the target type.
func (c *caster) overflow(v *vector.Vector, row int) error {
	class := Overflow
	switch {
	case !bool(c.raise):
		return kernel.ErrNull
	case c.mode == Store:
		class = StoreOverflow
	case c.to.Kind() == types.KindDecimal:
		class = kernel.OutOfRange
	}
	return class.Errorf("the %s %s does not fit the type %s; try_cast gives NULL instead",
		v.Type, AppendText(nil, c.env.Zone, v, row), c.to)
}
