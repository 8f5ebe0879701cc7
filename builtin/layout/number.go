package layout

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "format_number(x NUMERIC, format INT|STRING) STRING", Traits: declare.Strict,
		Doc: "Writes a number with commas and so many decimal places, or by a pattern of Java's DecimalFormat. " +
			"A tie rounds to the even digit.",
		Examples: "format_number(12345.678, 2) => 12,345.68\nformat_number(0.256, '0.#%') => 25.6%",
		Result: func(call *builtin.Call, _ []types.Type) (types.Type, error) {
			isFormat := func(t types.Type) bool { return t == types.Int || t == types.String }
			return types.String, cmp.Or(declare.Uncast(call, 0, types.Type.IsNumeric, "NUMERIC"), declare.Uncast(call, 1, isFormat, "INT|STRING"))
		},
		Compile: func(*builtin.Call) (kernel.Func, error) {
			compile := kernel.Cached(compileNumberPattern)
			return kernel.Text(func(dst []byte, args []*vector.Vector, row int) (_ []byte, err error) {
				p := usualPattern
				if args[1].Type == types.String {
					p, err = compile(args[1].Bytes(row))
				} else {
					p.most = int(args[1].Integer(row))
					p.least, err = p.most, cmp.Or(kernel.NullUnless(p.most >= 0), kernel.CheckLength(int64(p.most)))
				}
				if err != nil {
					return nil, err
				}
				return p.append(dst, args[0], row), nil
			}), nil
		},
	})
}

// numberPattern is a pattern of DecimalFormat.
type numberPattern struct {
	// affixes holds the prefix and the suffix of a positive number, and then of a negative one.
	affixes [4]string
	// least and most count the decimal places, and shift those by which a percentage is moved.
	wholeDigits, group, least, most, shift int
	hasPoint                               bool
}

var (
	usualPattern = numberPattern{affixes: [4]string{2: "-"}, wholeDigits: 1, group: 3}
	numberForm   = lazy.Regexp(`^((?:'[^']*'|[^#0,.;'])*)([#,]*[0,]*)(?:(\.)(0*)(#*))?((?:'[^']*'|[^#0,.;'E])*)$`)
	affixMarks   = lazy.Regexp(`'[^']*'|¤`)
)

func compileNumberPattern(text string) (p numberPattern, err error) {
	if text == "" {
		return usualPattern, nil
	}
	positive, negative, _ := strings.Cut(text, ";")
	parts, negated := numberForm().FindStringSubmatch(positive), numberForm().FindStringSubmatch(negative)
	if parts == nil || negated == nil || strings.HasSuffix(parts[2], ",") {
		return p, types.UnsupportedFeature.Errorf("format_number cannot use the pattern %q; one is '#,##0.00'", text)
	}
	p = numberPattern{
		affixes: [4]string{parts[1], parts[6], "-" + parts[1], parts[6]}, wholeDigits: strings.Count(parts[2], "0"),
		least: len(parts[4]), most: len(parts[4] + parts[5]), hasPoint: parts[3] != "" && (parts[2] == "" || parts[4]+parts[5] == ""),
	}
	if negative != "" && (negated[1] != parts[1] || negated[6] != parts[6]) {
		p.affixes[2], p.affixes[3] = negated[1], negated[6]
	}
	if comma := strings.LastIndexByte(parts[2], ','); comma >= 0 {
		p.group = len(parts[2]) - comma - 1
	}
	if p.wholeDigits+p.least == 0 && parts[3] != "" { // Java reads #.## as 0.##, and .## as .0#
		p.wholeDigits, p.least = min(len(parts[2]), 1), vector.OneIf(parts[2] == "")
	}
	bare := affixMarks().ReplaceAllString(positive, "")
	p.shift = max(2*vector.OneIf(strings.Contains(bare, "%")), 3*vector.OneIf(strings.Contains(bare, "‰")))
	for i, affix := range p.affixes {
		p.affixes[i] = affixMarks().ReplaceAllStringFunc(affix, func(mark string) string {
			return cmp.Or(strings.Trim(strings.Replace(mark, "¤", "$", 1), "'"), "'")
		})
	}
	return p, nil
}

func (p *numberPattern) append(dst []byte, v *vector.Vector, row int) []byte {
	var digits []byte
	var negative bool
	if v.Type.IsFloating() {
		value := v.Floating(row) * math.Pow10(p.shift)
		if math.IsNaN(value) {
			return append(dst, "NaN"...)
		}
		negative, digits = math.Signbit(value), strconv.AppendFloat(nil, math.Abs(value), 'f', -1, 64)
		if _, fraction, _ := bytes.Cut(digits, []byte(".")); len(fraction) > p.most {
			digits = strconv.AppendFloat(digits[:0], math.Abs(value), 'f', p.most, 64)
		}
	} else {
		value, scale := v.Unscaled(row), v.Type.Scale()-p.shift
		rounded, _ := decimal.Rescale(value.Abs(), min(p.most-scale, 0), decimal.HalfEven)
		negative, digits = value.Sign() < 0, rounded.Append(nil, max(min(p.most, scale), 0))
		digits = append(digits, "000"[:max(-scale, 0)]...)
	}
	affixes := p.affixes[2*vector.OneIf(negative):]
	if dst = append(dst, affixes[0]...); string(digits) == "+Inf" {
		return append(append(dst, "∞"...), affixes[1]...)
	}
	whole, fraction, _ := bytes.Cut(digits, []byte("."))
	whole, fraction = bytes.TrimLeft(whole, "0"), bytes.TrimRight(fraction, "0")
	hasFraction := len(fraction)+p.least > 0
	zeros := max(p.wholeDigits, vector.OneIf(!hasFraction)) - len(whole)
	if dst = appendGrouped(dst, append(appendZeros(nil, zeros), whole...), p.group); hasFraction || p.hasPoint {
		dst = appendZeros(append(append(dst, '.'), fraction...), p.least-len(fraction))
	}
	return append(dst, affixes[1]...)
}

func appendZeros(dst []byte, count int) []byte {
	return append(dst, strings.Repeat("0", max(count, 0))...)
}

// appendGrouped puts commas between groups of digits, unless their size is 0.
func appendGrouped(dst, digits []byte, size int) []byte {
	for i, digit := range digits {
		if i > 0 && size > 0 && (len(digits)-i)%size == 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, digit)
	}
	return dst
}
