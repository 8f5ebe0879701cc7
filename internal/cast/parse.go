package cast

import (
	"bytes"
	"errors"
	"strconv"
	"unicode"
	"unsafe"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func (c *caster) fromText() kernel.Func {
	switch to := c.to; {
	case to == types.Boolean:
		return parsing(c, ParseBool)
	case to == types.Double:
		return parsing(c, func(text []byte) (float64, bool) { return ParseFloat(text, 64) })
	case to == types.Float:
		return parsing(c, func(text []byte) (float32, bool) {
			value, ok := ParseFloat(text, 32)
			return float32(value), ok
		})
	case to == types.Date:
		return c.withSpecialValues(parsing(c, calendar.ParseDate))
	case to == types.Timestamp:
		return c.withSpecialValues(parsing(c, c.zone.ParseTimestamp))
	case to == types.TimestampNTZ:
		return c.withSpecialValues(parsing(c, c.zone.ParseWall))
	case coerce.IsTime(to): // as in Spark, text keeps its microseconds whatever the precision
		return parsing(c, calendar.ParseTime)
	case to == types.CalendarInterval:
		return kernel.Strict1(func(text []byte) (vector.Interval, error) {
			value, _, _, err := calendar.ParseWords(text)
			return vector.Interval(value), kernel.NullUnless(err == nil)
		})
	case coerce.IsInterval(to):
		return kernel.Integers(func(args []*vector.Vector, row int) (int64, error) {
			value, err := calendar.ParseInterval(args[0].Bytes(row), to)
			return value, kernel.Raise(c.mode != Try).Filter(err)
		})
	case to.IsInteger():
		return c.plainNumbers(kernel.Integers(func(args []*vector.Vector, row int) (int64, error) {
			return c.integer(args[0].Bytes(row))
		}))
	}
	return c.plainNumbers(c.decimals())
}

// plainNumbers reads BIGINTs or short decimals. It leaves to general any batch with a text that is not plain, or that
// has to be rounded or does not fit.
func (c *caster) plainNumbers(general kernel.Func) kernel.Func {
	if vector.LayoutOf(c.to) != vector.Int64 {
		return general
	}
	room, scale := decimal.MaxNarrowPrecision, 0
	if !c.to.IsInteger() {
		room, scale = c.to.Precision(), c.to.Scale()
	}
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		kernel.Begin(args, n, out)
		texts, results, nulls := kernel.TextsOf(args[0]), vector.Values[int64](out), out.Nulls
		for row := range results {
			if nulls != nil && nulls[row] {
				continue
			}
			digits, has, ok := decimal.ParsePlain(texts.At(row))
			if !ok || has > scale || max(digits, -digits) >= decimal.NarrowPow10(room-scale+has) {
				return general(args, n, out)
			}
			results[row] = digits * decimal.NarrowPow10(scale-has)
		}
		return nil
	}
}

func (c *caster) decimals() kernel.Func {
	return kernel.Decimals(func(args []*vector.Vector, row int) (decimal.Int128, error) {
		text := calendar.Trim(args[0].Bytes(row))
		digits, err := decimal.Parse(text, c.to.Scale())
		if err != nil && !kernel.IsASCII(text) {
			text = bytes.Map(asciiDigit, text)
			digits, err = decimal.Parse(text, c.to.Scale())
		}
		switch {
		case err == nil && digits.Fits(c.to.Precision()):
			return digits, nil
		case errors.Is(err, decimal.ErrSyntax):
			return digits, c.invalid(text)
		}
		if _, err := decimal.Parse(text, 0); err != nil {
			return digits, c.raise.Errorf("NUMERIC_OUT_OF_SUPPORTED_RANGE", "%s has more than 38 digits", text)
		}
		return digits, c.overflow(args[0], row)
	})
}

// asciiDigit turns a digit of another script into ASCII. Of the number types, only DECIMAL takes those, and only the
// ones that are a single char in Java.
func asciiDigit(r rune) rune {
	for _, digits := range unicode.Nd.R16 {
		if rune(digits.Lo) <= r && r <= rune(digits.Hi) {
			return '0' + (r-rune(digits.Lo))%10
		}
	}
	return r
}

func parsing[T kernel.Value](c *caster, parse func(text []byte) (T, bool)) kernel.Func {
	return kernel.Strict1(func(text []byte) (T, error) {
		value, ok := parse(text)
		if !ok {
			return value, c.invalid(text)
		}
		return value, nil
	})
}

// withSpecialValues reads words such as today, which Spark takes only in a constant.
func (c *caster) withSpecialValues(parse kernel.Func) kernel.Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		if args[0].Encoding != vector.Constant || args[0].IsNull(0) {
			return parse(args, n, out)
		}
		value, isEpoch, ok := c.zone.Special(args[0].Bytes(0), c.env.Now)
		switch {
		case !ok:
			return parse(args, n, out)
		case c.to == types.Date:
			value = calendar.FloorDiv(value, calendar.Day)
		case c.to == types.Timestamp && !isEpoch:
			value = c.zone.InstantNear(value, c.env.Now.UnixMicro())
		}
		out.Slice(vector.ConstantInteger(c.to, value), 0, n)
		return nil
	}
}

func (c *caster) integer(text []byte) (int64, error) {
	if value, scale, ok := decimal.ParsePlain(text); ok && scale == 0 && kernel.FitsInteger(value, c.to) {
		return value, nil
	}
	digits := calendar.Trim(text)
	if point := bytes.IndexByte(digits, '.'); !c.checked && point >= 0 && len(bytes.Trim(digits[point+1:], "0123456789")) == 0 {
		if digits = digits[:point]; len(digits) == 0 || string(digits) == "-" || string(digits) == "+" {
			return 0, nil
		}
	}
	value, ok := ParseInteger(digits)
	if !ok || !kernel.FitsInteger(value, c.to) {
		return 0, c.invalid(text)
	}
	return value, nil
}

// ParseInteger reads digits, which may follow a sign.
func ParseInteger(text []byte) (int64, bool) {
	value, err := strconv.ParseInt(unsafe.String(unsafe.SliceData(text), len(text)), 10, 64)
	return value, err == nil
}

// ParseFloat reads a number of 32 or 64 bits as a cast does: trimmed, perhaps with Java's suffix D or F.
func ParseFloat(text []byte, bits int) (float64, bool) {
	// Both operands are exact, so the division rounds only once. Zero may have a sign, which the digits lack.
	if digits, scale, ok := decimal.ParsePlain(text); ok && bits == 64 && digits != 0 && max(digits, -digits) <= 1<<53 {
		return float64(digits) / float64(decimal.NarrowPow10(scale)), true
	}
	text = calendar.Trim(text)
	if last := len(text) - 1; last > 0 && (text[last]|0x20 == 'd' || text[last]|0x20 == 'f') && text[last-1] <= '9' {
		text = text[:last]
	}
	if string(text) == "-NaN" || string(text) == "+NaN" { // Java takes a sign only with this spelling
		text = text[1:]
	}
	value, err := strconv.ParseFloat(unsafe.String(unsafe.SliceData(text), len(text)), bits)
	return value, (err == nil || errors.Is(err, strconv.ErrRange)) && bytes.IndexByte(text, '_') < 0
}

// ParseBool reads true, t, yes, y or 1, or one of their opposites, trimmed and in any case.
func ParseBool(text []byte) (value, ok bool) {
	text = calendar.Trim(text)
	for i, word := range [...]string{"false", "true", "f", "t", "no", "yes", "n", "y", "0", "1"} {
		if len(text) == len(word) && bytes.EqualFold(text, []byte(word)) {
			return i%2 == 1, true
		}
	}
	return false, false
}
