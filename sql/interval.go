package sql

import (
	"math/big"
	"strings"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// intervalUnit is a word of an interval literal: the field that it counts towards, and its months or microseconds.
type intervalUnit struct {
	field types.Unit
	size  int64
}

var literalUnits = map[string]intervalUnit{
	"YEAR": {types.Year, 12}, "MONTH": {types.Month, 1}, "WEEK": {types.Day, 7 * 86400e6}, "DAY": {types.Day, 86400e6},
	"HOUR": {types.Hour, 3600e6}, "MINUTE": {types.Minute, 60e6}, "SECOND": {types.Second, 1e6},
	"MILLISECOND": {types.Second, 1e3}, "MICROSECOND": {types.Second, 1},
}

var (
	intervalTerm   = lazy.Regexp(`^\s*([+-]?)\s*(\d+\.?\d*|\.\d+)\s+([A-Z]+)(\s|$)`)
	intervalAmount = lazy.Regexp(`^\s*[+-]?\s*(\d+\.?\d*|\.\d+)\s*$`)
	intervalPrefix = lazy.Regexp(`^\s*INTERVAL\s`)
)

func isIntervalUnit(t token) bool {
	singular := strings.TrimSuffix(t.key, "S")
	_, ok := literalUnits[singular]
	return ok || singular == "NANOSECOND"
}

// isIntervalTerm reports whether an amount and a unit start some tokens ahead.
func (p *parser) isIntervalTerm(ahead int) bool {
	if key := p.peek(ahead).key; key == "+" || key == "-" {
		ahead++
	}
	kind := p.peek(ahead).kind
	return (kind == number || kind == stringLiteral) && isIntervalUnit(p.peek(ahead+1))
}

// interval reads INTERVAL 1 DAY 2 HOURS, INTERVAL '1 day 2 hours' or INTERVAL '1 2' DAY TO HOUR.
func (p *parser) interval() unresolved.Expr {
	keyword := p.advance()
	if !p.isIntervalTerm(0) {
		text := intervalPrefix().ReplaceAllString(strings.ToUpper(p.string()), "")
		return p.sumOfTerms(keyword, text, invalidTypedLiteral)
	}
	var terms strings.Builder
	for p.isIntervalTerm(0) {
		amount := p.intervalAmount()
		unit := p.advance()
		if terms.Len() == 0 && p.accept("TO") {
			return p.unitToUnit(amount, unit)
		}
		if !intervalAmount().MatchString(amount) {
			p.failAt(keyword, invalidInterval+".INVALID_VALUE", "%q is not a number", amount)
		}
		terms.WriteString(amount + " " + unit.key + " ")
	}
	return p.sumOfTerms(keyword, terms.String(), invalidInterval)
}

// intervalAmount returns a number or the text of a string, with any minus sign before it taken in.
func (p *parser) intervalAmount() string {
	negative := !p.accept("+") && p.accept("-")
	amount := p.textOf(p.peek(0))
	if p.peek(0).kind == stringLiteral {
		amount = p.string()
	} else {
		p.advance()
	}
	if !negative {
		return amount
	}
	if positive, ok := strings.CutPrefix(strings.TrimSpace(amount), "-"); ok {
		return positive
	}
	return "-" + strings.TrimPrefix(strings.TrimSpace(amount), "+")
}

func (p *parser) unitToUnit(text string, from token) unresolved.Expr {
	first, knownFirst := intervalUnits[from.key]
	last, knownLast := intervalUnits[p.peek(0).key]
	switch {
	case !knownFirst || !knownLast:
		p.fail("one of YEAR, MONTH, DAY, HOUR, MINUTE and SECOND on each side of TO")
	case !isUnitRange(first, last):
		p.failAt(from, invalidInterval+".UNSUPPORTED_FROM_TO_EXPRESSION", "no interval runs from %s to %s", first, last)
	default:
		p.advance()
		return &unresolved.TypedLiteral{Type: types.Interval(first, last), Text: text}
	}
	return nil
}

// sumOfTerms adds up upper-case text such as "1 DAY -2 HOURS". The type spans the units that it names.
func (p *parser) sumOfTerms(at token, text string, class types.ErrorClass) unresolved.Expr {
	const maxAmountLength = 40
	total, first, last := new(big.Int), types.Second, types.Year
	for rest := text; ; {
		match := intervalTerm().FindStringSubmatch(rest)
		if match == nil || len(match[2]) > maxAmountLength {
			p.failAt(at, class, "%q is not an interval", strings.TrimSpace(text))
			return nil
		}
		name := strings.TrimSuffix(match[3], "S")
		unit, known := literalUnits[name]
		whole, fraction, hasPoint := strings.Cut(match[2], ".")
		if !known || hasPoint && name != "SECOND" || len(fraction) > 9 {
			p.failAt(at, class, "an interval cannot hold %s", strings.TrimSpace(match[0]))
			return nil
		}
		amount, _ := new(big.Int).SetString(match[1]+whole+(fraction + "000000")[:6], 10)
		total.Add(total, amount.Quo(amount.Mul(amount, big.NewInt(unit.size)), big.NewInt(1e6)))
		first, last = min(first, unit.field), max(last, unit.field)
		if rest = rest[len(match[0]):]; strings.TrimSpace(rest) == "" {
			break
		}
	}
	switch {
	case first <= types.Month && last > types.Month:
		p.failAt(at, invalidInterval, "one interval cannot mix years or months with smaller units")
	case !total.IsInt64() || last <= types.Month && total.Int64() != int64(int32(total.Int64())):
		p.failAt(at, "INTERVAL_ARITHMETIC_OVERFLOW", "the interval %s is out of range", strings.TrimSpace(text))
	default:
		return unresolved.Integer(types.Interval(first, last), total.Int64())
	}
	return nil
}
