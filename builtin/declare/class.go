package declare

import (
	"fmt"
	"strings"

	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/types"
)

// class is one of the alternatives for a parameter: a type, or a set of them.
type class struct {
	name string
	has  func(types.Type) bool
	// usual is what an argument of another type is cast to.
	usual types.Type
}

func ofKind(kind types.Kind) func(types.Type) bool {
	return func(t types.Type) bool { return t.Kind() == kind }
}

var classes = map[string]class{
	"ANY":                 {has: func(types.Type) bool { return true }},
	"ORDERED":             {has: coerce.Orderable},
	"NUMERIC":             {has: types.Type.IsNumeric, usual: types.Double},
	"INTEGRAL":            {has: types.Type.IsInteger, usual: types.Int},
	"DECIMAL":             {has: ofKind(types.KindDecimal), usual: types.Decimal(38, 18)},
	"TIME":                {has: coerce.IsTime, usual: coerce.AnyTime},
	"ARRAY":               {has: ofKind(types.KindArray), usual: types.Array(types.Null)},
	"MAP":                 {has: ofKind(types.KindMap), usual: types.Map(types.Null, types.Null)},
	"STRUCT":              {has: ofKind(types.KindStruct), usual: types.Struct()},
	"YEAR_MONTH_INTERVAL": {has: ofKind(types.KindYearMonthInterval), usual: types.Interval(types.Year, types.Month)},
	"DAY_TIME_INTERVAL":   {has: ofKind(types.KindDayTimeInterval), usual: types.Interval(types.Day, types.Second)},
}

var plainTypes = []types.Type{
	types.Null, types.Boolean, types.TinyInt, types.SmallInt, types.Int, types.BigInt, types.Float, types.Double,
	types.String, types.Binary, types.Date, types.Timestamp, types.TimestampNTZ, types.CalendarInterval, types.Variant,
}

func parseClass(name string) class {
	c, ok := classes[name]
	if !ok {
		c.usual = parseType(name)
		c.has = c.usual.Equal
	}
	c.name = name
	return c
}

func parseType(name string) types.Type {
	var precision, scale int
	if c, ok := classes[name]; ok {
		return c.usual
	} else if element, ok := strings.CutPrefix(name, "ARRAY<"); ok {
		return types.Array(parseType(element[:len(element)-1]))
	} else if entry, ok := strings.CutPrefix(name, "MAP<"); ok {
		key, value, _ := strings.Cut(entry[:len(entry)-1], ",")
		return types.Map(parseType(key), parseType(value))
	} else if _, err := fmt.Sscanf(name, "DECIMAL(%d,%d)", &precision, &scale); err == nil {
		return types.Decimal(precision, scale)
	}
	for _, t := range plainTypes {
		if strings.EqualFold(t.String(), name) {
			return t
		}
	}
	panic("declare: a signature names the unknown type " + name)
}

// cast returns the type that an argument from outside the class becomes.
func (c class) cast(rules coerce.Rules, from types.Type) (types.Type, bool) {
	switch {
	case c.name == "INTEGRAL" || c.name == "TIME":
		return c.usual, from == types.Null
	case c.name == "DECIMAL" && from.IsNumeric():
		return coerce.AsDecimal(from), true
	}
	return c.usual, c.usual != types.Null && rules.Implicit(from, c.usual)
}
