package layout

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/variant"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const badFormat = kernel.InvalidParameter + ".FORMAT"

func init() {
	declare.Register(declare.Function{
		Sig: "format_string(format STRING, values ANY...) STRING", Aliases: "printf",
		Doc:      "Writes values by a format of Java's Formatter, with the conversions s, d, x, o, f, e, g, b, c and n.",
		Examples: "format_string('%s has %,d (%.1f%%)', 'Oslo', 12345, 2.25D) => Oslo has 12,345 (2.3%)",
		Compile: func(*builtin.Call) (kernel.Func, error) {
			compile := kernel.Cached(compileDirectives)
			return kernel.TextRows(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
				if args[0].IsNull(row) {
					return nil, kernel.ErrNull
				}
				directives, err := compile(args[0].Bytes(row))
				for i := 0; i < len(directives) && err == nil; i++ {
					if dst, err = directives[i].append(dst, args, row); err == nil {
						err = kernel.CheckLength(int64(len(dst)))
					}
				}
				return dst, err
			}), nil
		},
	})
}

// directive is a conversion or, if its verb is 0, plain text.
type directive struct {
	text, flags           string
	verb                  byte
	isUpper               bool
	arg, width, precision int
}

var directiveForm = lazy.Regexp(`^%(?:(\d{1,8})\$)?([-#+ 0,(<]*)(\d{0,8})(?:\.(\d{1,8}))?([a-zA-Z%])`)

// allowedFlags holds the flags of each conversion, with a period if it takes a precision.
var allowedFlags = map[byte]string{
	's': "-<.", 'b': "-<.", 'c': "-<", 'd': "-<+ 0,(", 'x': "-<#0", 'o': "-<#0", 'f': "-<#+ 0,(.", 'e': "-<#+ 0(.",
	'g': "-<+ 0,(.", '%': "-", 'n': "",
}

func compileDirectives(format string) (all []directive, err error) {
	next, last := 0, 0
	for rest := format; rest != ""; {
		if plain, _, _ := strings.Cut(rest, "%"); plain != "" {
			all, rest = append(all, directive{text: plain}), rest[len(plain):]
			continue
		}
		parts := directiveForm().FindStringSubmatch(rest)
		if parts == nil {
			return nil, badFormat.Errorf("the format %q has a %% that starts no conversion", format)
		}
		d := directive{text: parts[0], flags: parts[2], verb: parts[5][0] | 0x20, isUpper: parts[5][0]-'A' < 26, precision: -1}
		if d.width, _ = strconv.Atoi(parts[3]); parts[4] != "" {
			d.flags += "."
			d.precision, _ = strconv.Atoi(parts[4])
		}
		allowed, known := allowedFlags[d.verb]
		switch {
		case !known || strings.Trim(d.flags, allowed) != "" || d.width == 0 && strings.ContainsAny(d.flags, "-0") ||
			d.has('-') && d.has('0') || d.has('+') && d.has(' ') || strings.Contains("DOFN", parts[5]):
			return nil, badFormat.Errorf("the conversion %s is not valid, or not supported", d.text)
		case d.verb == '%' || d.verb == 'n':
		case d.has('<'):
			d.arg = last
		case parts[1] != "":
			if d.arg, _ = strconv.Atoi(parts[1]); d.arg == 0 {
				return nil, (kernel.InvalidParameter + ".ZERO_INDEX").Errorf("the first value of a format is 1$, not 0$")
			}
		default:
			next++
			d.arg = next
		}
		all, rest, last = append(all, d), rest[len(d.text):], cmp.Or(d.arg, last)
	}
	return all, nil
}

func (d *directive) has(flag byte) bool { return strings.IndexByte(d.flags, flag) >= 0 }

func (d *directive) append(dst []byte, args []*vector.Vector, row int) (_ []byte, err error) {
	start := len(dst)
	switch {
	case d.verb == 0:
		return append(dst, d.text...), nil
	case d.verb == 'n':
		return append(dst, '\n'), nil
	case d.verb == '%':
		dst = append(dst, '%')
	case d.arg == 0 || d.arg >= len(args):
		return nil, badFormat.Errorf("there is no value for %s", d.text)
	default:
		if dst, err = d.appendValue(dst, args[d.arg], row); err != nil {
			return nil, err
		}
	}
	if d.isUpper {
		dst = kernel.AppendUpper(dst[:start], bytes.Clone(dst[start:]))
	}
	padding := bytes.Repeat([]byte(" "), max(d.width-kernel.UTF16Length(dst[start:]), 0))
	if d.has('-') {
		return append(dst, padding...), nil
	}
	return slices.Insert(dst, start, padding...), nil
}

// appendValue sees a date, a timestamp or an interval as the number that stores it, as Spark does.
func (d *directive) appendValue(dst []byte, v *vector.Vector, row int) ([]byte, error) {
	t, start := v.Type, len(dst)
	isWhole := t.IsInteger() || coerce.IsDatetime(t) || coerce.IsTime(t) || coerce.IsInterval(t)
	switch {
	case d.verb == 'b':
		dst = strconv.AppendBool(dst, !v.IsNull(row) && (t != types.Boolean || v.Bool(row)))
	case v.IsNull(row):
		dst = append(dst, "null"...)
	case d.verb == 's' && isWhole:
		dst = strconv.AppendInt(dst, kernel.Stored(v, row), 10)
	case d.verb == 's' && t.Kind() == types.KindDecimal:
		dst = cast.AppendScientific(dst, v.Unscaled(row), t.Scale())
	case d.verb == 's' && !t.IsNested() && t != types.Binary:
		if err := variant.CheckRows(v, row, row+1); err != nil {
			return nil, err
		}
		dst = cast.AppendText(dst, time.UTC, v, row)
	case d.verb == 'c' && isWhole && v.Layout() != vector.Int64 && utf8.ValidRune(rune(v.Integer(row))):
		return utf8.AppendRune(dst, rune(v.Integer(row))), nil
	case d.verb == 'd' && isWhole:
		digits, negative := bytes.CutPrefix(strconv.AppendInt(nil, kernel.Stored(v, row), 10), []byte("-"))
		return d.appendSigned(dst, digits, negative), nil
	case (d.verb == 'x' || d.verb == 'o') && isWhole:
		base, prefix, spare := 16, "0x", 64-8*v.Layout().Width()
		if d.verb == 'o' {
			base, prefix = 8, "0"
		}
		prefix = prefix[:len(prefix)*vector.OneIf(d.has('#'))]
		return d.appendFilled(dst, prefix, strconv.AppendUint(nil, uint64(kernel.Stored(v, row))<<spare>>spare, base)), nil
	case d.verb >= 'e' && d.verb <= 'g' && t.IsFloating():
		return d.appendFloat(dst, v.Floating(row)), nil
	default:
		return nil, badFormat.Errorf("%s cannot write a value of the type %s", d.text, t)
	}
	if d.precision >= 0 {
		dst = dst[:start+kernel.CharOffset(dst[start:], d.precision)]
	}
	return dst, nil
}

func (d *directive) appendFilled(dst []byte, prefix string, digits []byte) []byte {
	if dst = append(dst, prefix...); d.has('0') && digits[0] != 'I' {
		dst = appendZeros(dst, d.width-len(prefix)-len(digits))
	}
	return append(dst, digits...)
}

func (d *directive) appendSigned(dst, digits []byte, negative bool) []byte {
	if rest := bytes.TrimLeft(digits, "0123456789"); d.has(',') {
		digits = append(appendGrouped(nil, digits[:len(digits)-len(rest)], 3), rest...)
	}
	switch {
	case negative && d.has('('):
		return d.appendFilled(dst, "(", append(digits, ')'))
	case negative:
		return d.appendFilled(dst, "-", digits)
	case d.has('+'):
		return d.appendFilled(dst, "+", digits)
	}
	return d.appendFilled(dst, " "[:vector.OneIf(d.has(' '))], digits)
}

// appendFloat rounds the shortest decimal form half up, where C rounds the binary value.
func (d *directive) appendFloat(dst []byte, value float64) []byte {
	if math.IsNaN(value) {
		return append(dst, "NaN"...)
	} else if math.IsInf(value, 0) {
		return d.appendSigned(dst, []byte("Infinity"), value < 0)
	}
	places, scientific := d.precision, d.verb == 'e'
	if places < 0 {
		places = 6
	}
	if d.verb == 'g' {
		places = max(places, 1) - 1
		_, power := significant(value, func(int) int { return places + 1 })
		if scientific = power < -4 || power > places; !scientific {
			places -= power
		}
	}
	digits, power := significant(value, func(power int) int { return places + 1 + power*vector.OneIf(!scientific) })
	before := 1
	if !scientific {
		digits, before = append(appendZeros(nil, -power), digits...), max(power, 0)+1
	}
	if digits = appendZeros(digits, before+places-len(digits))[:before+places]; places > 0 || d.has('#') {
		digits = slices.Insert(digits, before, '.')
	}
	if scientific {
		digits = fmt.Appendf(digits, "e%+03d", power)
	}
	return d.appendSigned(dst, digits, math.Signbit(value))
}

// significant returns a number's digits, and the power of ten of the first. count says how many to keep for a power.
func significant(value float64, count func(power int) int) (digits []byte, power int) {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(math.Abs(value), 'e', -1, 64), "e")
	power, _ = strconv.Atoi(exponent)
	digits = []byte(strings.Replace(mantissa, ".", "", 1))
	kept := count(power)
	if kept < 0 {
		return nil, 0
	} else if kept >= len(digits) || digits[kept] < '5' {
		return digits[:min(kept, len(digits))], power
	} else if digits = bytes.TrimRight(digits[:kept], "9"); len(digits) == 0 {
		return []byte("1"), power + 1
	}
	digits[len(digits)-1]++
	return digits, power
}
