package types

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// BigDecimal is an exact value of a DECIMAL type. The zero value is 0. Two are == if their digits and scales are.
type BigDecimal struct {
	high  int64
	low   uint64
	scale uint8
}

var plainDecimal = regexp.MustCompile(`^[+-]?(?:\d+\.?\d*|\.\d+)$`)

// ParseBigDecimal reads a number such as -12.50, of at most MaxPrecision digits, and keeps its scale.
func ParseBigDecimal(text string) (BigDecimal, error) {
	whole, fraction, _ := strings.Cut(text, ".")
	if !plainDecimal.MatchString(text) || len(strings.TrimLeft(whole, "+-0"))+len(fraction) > MaxPrecision {
		return BigDecimal{}, ErrorClass("CAST_INVALID_INPUT").Errorf("%q is not a decimal of at most %d digits", text, MaxPrecision)
	}
	digits, _ := new(big.Int).SetString(whole+fraction, 10)
	low := new(big.Int).And(digits, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
	return BigDecimal{digits.Rsh(digits, 64).Int64(), low, uint8(len(fraction))}, nil
}

// NewBigDecimal returns digits / 10^scale, where digits is the 128-bit two's complement integer with the given halves.
// It panics unless 0 <= scale <= MaxPrecision.
func NewBigDecimal(high int64, low uint64, scale int) BigDecimal {
	if scale < 0 || scale > MaxPrecision {
		panic("types: a decimal cannot have the scale " + strconv.Itoa(scale))
	}
	return BigDecimal{high, low, uint8(scale)}
}

// Parts returns what NewBigDecimal takes.
func (d BigDecimal) Parts() (high int64, low uint64, scale int) { return d.high, d.low, int(d.scale) }

// Rat returns the exact value.
func (d BigDecimal) Rat() *big.Rat {
	digits := new(big.Int).Lsh(big.NewInt(d.high), 64)
	digits.Add(digits, new(big.Int).SetUint64(d.low))
	return new(big.Rat).SetFrac(digits, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(d.scale)), nil))
}

// Float64 returns the nearest floating-point value.
func (d BigDecimal) Float64() float64 {
	value, _ := d.Rat().Float64()
	return value
}

// String returns the value with all the digits of its scale.
func (d BigDecimal) String() string { return d.Rat().FloatString(int(d.scale)) }

// MarshalText returns String.
func (d BigDecimal) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText is ParseBigDecimal.
func (d *BigDecimal) UnmarshalText(text []byte) (err error) {
	*d, err = ParseBigDecimal(string(text))
	return err
}

// Scan implements database/sql's Scanner, for decimals, integers and text. NULL needs a pointer or an sql.Null.
func (d *BigDecimal) Scan(value any) error {
	switch v := value.(type) {
	case string:
		return d.UnmarshalText([]byte(v))
	case []byte:
		return d.UnmarshalText(v)
	case int64:
		*d = BigDecimal{high: v >> 63, low: uint64(v)}
		return nil
	}
	return ErrorClass("CANNOT_UP_CAST_DATATYPE").Errorf("a %T is not an exact number", value)
}
