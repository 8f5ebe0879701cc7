package layout

import (
	"bytes"
	"slices"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/coding"
	"github.com/flint/flint/builtin/datetime"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const pictureDoc = " In the format, 0 and 9 are digits, a comma or G groups them, a period or D is the point, $ is itself, " +
	"S is a sign, MI a minus, and PR angle brackets around a negative number."

func init() {
	declare.Register(declare.Function{
		Sig: "to_char(x DECIMAL|TIMESTAMP|BINARY, format STRING) STRING", Aliases: "to_varchar", Traits: declare.Strict,
		Doc:      "Writes a timestamp by a date pattern, bytes in hex, base64 or utf-8, or a number by a format." + pictureDoc,
		Examples: "to_char(-1234.5, '9,999.00MI') => 1,234.50-\nto_char(DATE'2024-02-29', 'MMM d') => Feb 29",
		Result:   resolveToChar, Compile: compileToChar,
	}, toNumber("to_number", "", true), toNumber("try_to_number", ", or gives NULL", false))
}

// picture is a number format.
type picture struct {
	// marks holds the parts in order: < > S M $ . and, for the digits before and after the point, 9 and F.
	marks []byte
	// groups are the runs of digits before the point. One that starts with 0 is filled with zeros.
	groups       []string
	whole, scale int
}

var pictureForm = lazy.Regexp(`^(M?S?)(\$?)((?:[09]+(?:,[09]+)*)?)(?:(\.)([09]*))?(M?S?)(>?)$`)

// pictureOf returns nil for a format that is NULL.
func pictureOf(call *builtin.Call) (*picture, error) {
	text, ok := declare.Text(call, 1)
	if call.Args[1].Constant == nil {
		return nil, declare.Mismatch(call, "NON_FOLDABLE_INPUT", "the format must be a constant")
	} else if !ok {
		return nil, nil
	}
	short := strings.NewReplacer("MI", "M", "PR", ">", "G", ",", "D", ".", "M", "?", ">", "?").Replace(strings.ToUpper(text))
	parts := pictureForm().FindStringSubmatch(short)
	if parts == nil || parts[3]+parts[5] == "" || strings.Count(short, "S") > 1 || strings.Count(short, "M") > 1 {
		return nil, types.ErrorClass("INVALID_FORMAT.UNEXPECTED_TOKEN").Errorf("%q is not a number format such as 'S$9,999.00'", text)
	}
	p := &picture{whole: len(parts[3]) - strings.Count(parts[3], ","), scale: len(parts[5])}
	p.marks = []byte(strings.Repeat("<", len(parts[7])) + parts[1] + parts[2] + strings.Repeat("9", min(p.whole, 1)) + parts[4] +
		strings.Repeat("F", min(p.scale, 1)) + parts[6] + parts[7])
	p.groups = strings.Split(parts[3], ",")
	return p, nil
}

func toNumber(name, otherwise string, raise kernel.Raise) declare.Function {
	return declare.Function{
		Sig: name + "(str STRING, format STRING) DECIMAL", Traits: declare.Strict,
		Doc: "Reads a number by a format as to_char has them" + otherwise + ".", Examples: name + "('$1,234.5', '$9,999.99') => 1234.50",
		Result: func(call *builtin.Call, _ []types.Type) (types.Type, error) {
			p, err := pictureOf(call)
			if p == nil {
				return types.Decimal(10, 0), err
			} else if p.whole+p.scale > types.MaxPrecision {
				return types.Null, types.ErrorClass("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION").Errorf("the format has over 38 digits")
			}
			return types.Decimal(p.whole+p.scale, p.scale), nil
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			p, err := pictureOf(call)
			return kernel.Decimals(func(args []*vector.Vector, row int) (decimal.Int128, error) {
				value, ok := p.parse(args[0].Bytes(row))
				if !ok {
					return value, raise.Errorf("INVALID_FORMAT.MISMATCH_INPUT", "%q does not have the format %s", args[0].Bytes(row), args[1].Bytes(row))
				}
				return value, nil
			}), err
		},
	}
}

func (p *picture) parse(rest []byte) (value decimal.Int128, ok bool) {
	take := func(c byte) (found bool) {
		rest, found = bytes.CutPrefix(rest, []byte{c})
		return found
	}
	number, ok := append(make([]byte, 0, 48), '0'), true
	var negative, bracketed, hasPoint bool
	for _, mark := range p.marks {
		switch mark {
		case '<':
			bracketed = take('<')
		case '>':
			ok, negative = ok && (!bracketed || take('>')), negative != bracketed
		case 'S', 'M':
			if mark == 'M' || !take('+') {
				negative = negative != take('-')
			}
		case '$':
			ok = ok && take('$')
		case '.':
			if hasPoint = take('.'); hasPoint {
				number = append(number, '.')
			}
		default:
			after := bytes.TrimLeft(rest, "0123456789, \t\n\r\f\v")
			run := bytes.Join(bytes.Fields(rest[:len(rest)-len(after)]), nil)
			if mark == '9' {
				ok = ok && p.fitsGroups(run)
			} else {
				ok = ok && len(run) <= p.scale && !bytes.Contains(run, []byte(","))
			}
			rest, number = after, append(number, bytes.ReplaceAll(run, []byte(","), nil)...)
		}
	}
	value, err := decimal.Parse(number, p.scale)
	if negative {
		value = value.Neg()
	}
	hasDigits := len(number) > 1+vector.OneIf(hasPoint)
	return value, ok && hasDigits && len(rest) == 0 && err == nil && value.Fits(p.whole+p.scale)
}

func (p *picture) fitsGroups(run []byte) bool {
	for i, group := range slices.Backward(p.groups) {
		comma := bytes.LastIndexByte(run, ',')
		if size := len(run) - comma - 1; size > len(group) || group[0] == '0' && size < len(group) || i == 0 && comma >= 0 {
			return false
		}
		run = run[:max(comma, 0)]
	}
	return true
}

// append writes # for each digit if the number has too many, before or after the point.
func (p *picture) append(dst []byte, value decimal.Int128, scale int) []byte {
	whole, fraction, _ := bytes.Cut(value.Abs().Append(make([]byte, 0, 48), scale), []byte("."))
	if whole, fraction = bytes.TrimLeft(whole, "0"), bytes.TrimRight(fraction, "0"); len(whole) > p.whole || len(fraction) > p.scale {
		whole, fraction = bytes.Repeat([]byte("#"), p.whole), bytes.Repeat([]byte("#"), p.scale)
	}
	for _, mark := range p.marks {
		switch negative := value.Sign() < 0; {
		case mark == '9':
			dst = p.appendWhole(dst, whole)
		case mark == 'F':
			dst = append(append(dst, fraction...), strings.Repeat("0", p.scale-len(fraction))...)
		case mark == '.' && bytes.HasSuffix(dst, []byte(" ")):
			dst = append(dst[:len(dst)-1], "0."...)
		case mark == '.' || mark == '$' || mark == '<' && negative:
			dst = append(dst, mark)
		case mark == '>' && negative:
			dst = appendBefore(withoutLonePoint(dst), '>', " ")
		case mark == '>':
			dst = append(withoutLonePoint(dst), "  "...)
		case mark != '<' && negative:
			dst = appendBefore(withoutLonePoint(dst), '-', " ")
		case mark == 'S':
			dst = appendBefore(withoutLonePoint(dst), '+', " ")
		case mark == 'M':
			dst = append(dst, ' ')
		}
	}
	return withoutLonePoint(dst)
}

func (p *picture) appendWhole(dst, digits []byte) []byte {
	const signs = "+-<"
	at := len(digits) - p.whole
	for i, group := range p.groups {
		if i > 0 && dst[len(dst)-1]-'0' <= 9 {
			dst = append(dst, ',')
		} else if i > 0 {
			dst = appendBefore(dst, ' ', signs)
		}
		for range len(group) {
			if at >= 0 {
				dst = append(dst, digits[at])
			} else if group[0] == '0' {
				dst = append(dst, '0')
			} else {
				dst = appendBefore(dst, ' ', signs)
			}
			at++
		}
	}
	return dst
}

// appendBefore adds a byte in front of those at the end that are in a set.
func appendBefore(dst []byte, c byte, set string) []byte {
	return slices.Insert(dst, len(bytes.TrimRight(dst, set)), c)
}

func withoutLonePoint(text []byte) []byte {
	if kept := bytes.TrimRight(text, " "); bytes.HasSuffix(kept, []byte(".")) {
		kept[len(kept)-1] = ' '
	}
	return text
}

func resolveToChar(call *builtin.Call, params []types.Type) (_ types.Type, err error) {
	switch format, given := declare.Text(call, 1); {
	case params[0].Kind() == types.KindDecimal:
		_, err = pictureOf(call)
	case params[0] != types.Binary:
	case call.Args[1].Constant == nil:
		err = types.ErrorClass("NON_FOLDABLE_ARGUMENT").Errorf("the format of bytes must be a constant")
	case !given || !slices.Contains([]string{"hex", "base64", "utf-8"}, strings.ToLower(strings.TrimSpace(format))):
		err = (kernel.InvalidParameter + ".BINARY_FORMAT").Errorf("the format of bytes must be hex, base64 or utf-8")
	}
	return types.String, err
}

func compileToChar(call *builtin.Call) (kernel.Func, error) {
	format, _ := declare.Text(call, 1)
	switch format = strings.ToLower(strings.TrimSpace(format)); {
	case call.Args[0].Type == types.Timestamp:
		return datetime.Formatter(call, 1), nil
	case call.Args[0].Type == types.Binary && format == "utf-8":
		return coding.Decoder(call)
	case call.Args[0].Type == types.Binary:
		return coding.Encoder(format), nil
	}
	p, err := pictureOf(call)
	return kernel.Text(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
		return p.append(dst, args[0].Unscaled(row), args[0].Type.Scale()), nil
	}), err
}
