package flint

import (
	"reflect"

	"github.com/flint/flint/logical/unresolved"
)

func (c Column) binary(op string, other any) Column {
	return column(&unresolved.Binary{Op: op, Left: c.unnamed(), Right: operand(other)})
}

// Eq is c = other.
func (c Column) Eq(other any) Column { return c.binary("=", other) }

// Ne is c <> other.
func (c Column) Ne(other any) Column { return c.binary("<>", other) }

// Lt is c < other.
func (c Column) Lt(other any) Column { return c.binary("<", other) }

// Le is c <= other.
func (c Column) Le(other any) Column { return c.binary("<=", other) }

// Gt is c > other.
func (c Column) Gt(other any) Column { return c.binary(">", other) }

// Ge is c >= other.
func (c Column) Ge(other any) Column { return c.binary(">=", other) }

// EqNullSafe is c <=> other, under which NULL equals NULL.
func (c Column) EqNullSafe(other any) Column { return c.binary("<=>", other) }

// Add is c + other.
func (c Column) Add(other any) Column { return c.binary("+", other) }

// Sub is c - other.
func (c Column) Sub(other any) Column { return c.binary("-", other) }

// Mul is c * other.
func (c Column) Mul(other any) Column { return c.binary("*", other) }

// Div is c / other, which does not round integers.
func (c Column) Div(other any) Column { return c.binary("/", other) }

// Mod is c % other.
func (c Column) Mod(other any) Column { return c.binary("%", other) }

// Neg is -c.
func (c Column) Neg() Column { return column(unresolved.Apply("negative", c.unnamed())) }

// And is c AND other.
func (c Column) And(other Column) Column {
	return column(&unresolved.And{Terms: []unresolved.Expr{c.unnamed(), other.unnamed()}})
}

// Or is c OR other.
func (c Column) Or(other Column) Column {
	return column(&unresolved.Or{Terms: []unresolved.Expr{c.unnamed(), other.unnamed()}})
}

// Not is NOT c.
func (c Column) Not() Column { return column(&unresolved.Not{Input: c.unnamed()}) }

// IsNull is c IS NULL.
func (c Column) IsNull() Column { return column(&unresolved.IsNull{Input: c.unnamed()}) }

// IsNotNull is c IS NOT NULL.
func (c Column) IsNotNull() Column {
	return column(&unresolved.IsNull{Input: c.unnamed(), Negated: true})
}

// Between is c BETWEEN low AND high, which includes both.
func (c Column) Between(low, high any) Column {
	return column(&unresolved.Between{Input: c.unnamed(), Low: operand(low), High: operand(high)})
}

// In is c IN (values). A slice that is the only value stands for its elements. With none, it is false.
func (c Column) In(values ...any) Column {
	list := mapped(spread(values), operand)
	if len(list) == 0 {
		return Lit(false)
	}
	return column(&unresolved.In{Input: c.unnamed(), List: list})
}

// spread returns the elements of a slice or an array that is the only value, and otherwise the values.
func spread(values []any) (elements []any) {
	if len(values) != 1 {
		return values
	}
	list := reflect.ValueOf(values[0])
	if list.Kind() != reflect.Array && (list.Kind() != reflect.Slice || list.Type().Elem().Kind() == reflect.Uint8) {
		return values
	}
	for _, element := range list.Seq2() {
		elements = append(elements, element.Interface())
	}
	return elements
}

// Like matches a pattern in which % is any text, and _ any character.
func (c Column) Like(pattern any) Column {
	return column(&unresolved.Like{Op: "like", Input: c.unnamed(), Pattern: operand(pattern)})
}

// ILike is Like without regard to case.
func (c Column) ILike(pattern any) Column {
	return column(&unresolved.Like{Op: "ilike", Input: c.unnamed(), Pattern: operand(pattern)})
}

// RLike searches for a Java regular expression.
func (c Column) RLike(pattern any) Column {
	return column(&unresolved.Like{Op: "rlike", Input: c.unnamed(), Pattern: operand(pattern)})
}
