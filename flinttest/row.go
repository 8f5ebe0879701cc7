package flinttest

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flint/flint"
)

// row has its floating-point numbers apart from the text of the rest, which is compared exactly.
type row struct {
	values  flint.Row
	exact   string
	numbers []number
}

type number struct{ value, tolerance float64 }

func newRow(values flint.Row) row {
	p := printer{setsNumbersAside: true}
	p.list("(", ")", values)
	return row{values: values, exact: p.text.String(), numbers: p.numbers}
}

func (r row) String() string { return textOf(r.values) }

func (r row) matches(other row) bool {
	return r.exact == other.exact && slices.EqualFunc(r.numbers, other.numbers, number.isNear)
}

// mayMatch is true of a run of the rows, once they are sorted.
func (r row) mayMatch(other row) bool {
	return r.exact == other.exact && (len(r.numbers) == 0 || r.numbers[0].isNear(other.numbers[0]))
}

func (n number) isNear(other number) bool {
	if cmp.Compare(n.value, other.value) == 0 {
		return true
	}
	return math.Abs(n.value-other.value) <= n.tolerance*min(math.Abs(n.value), math.Abs(other.value), math.MaxFloat64)
}

func compareRows(a, b row) int {
	byValue := func(x, y number) int { return cmp.Compare(x.value, y.value) }
	return cmp.Or(strings.Compare(a.exact, b.exact), slices.CompareFunc(a.numbers, b.numbers, byValue))
}

// unmatched pairs equal rows, and returns those of each list that are left over.
func unmatched(got, want []row) (extra, missing []row) {
	want = slices.SortedFunc(slices.Values(want), compareRows)
	for _, r := range slices.SortedFunc(slices.Values(got), compareRows) {
		for len(want) > 0 && !r.mayMatch(want[0]) && compareRows(want[0], r) < 0 {
			missing = append(missing, want[0])
			want = want[1:]
		}
		at := slices.IndexFunc(want, func(other row) bool { return r.matches(other) || !r.mayMatch(other) })
		if at < 0 || !r.matches(want[at]) {
			extra = append(extra, r)
			continue
		}
		copy(want[1:], want[:at])
		want = want[1:]
	}
	return extra, append(missing, want...)
}

// printer writes the values of a Row so that those of one SQL type differ exactly if their texts do.
type printer struct {
	text strings.Builder
	// setsNumbersAside is for comparing: numbers go to the list, and the names of fields are in lower case.
	setsNumbersAside bool
	numbers          []number
}

func textOf(value any) string {
	var p printer
	p.value(value)
	return p.text.String()
}

func (p *printer) value(value any) {
	switch v := value.(type) {
	case nil:
		p.text.WriteString("NULL")
	case float64:
		p.number(number{v, 1e-9}, 64)
	case float32:
		p.number(number{float64(v), 1e-5}, 32)
	case string:
		p.text.WriteString(strconv.Quote(v))
	case []byte:
		fmt.Fprintf(&p.text, "X'%X'", v)
	case time.Time:
		p.text.WriteString(strings.TrimSuffix(v.UTC().Format(time.RFC3339Nano), "T00:00:00Z"))
	case flint.Variant:
		p.text.WriteString("variant " + v.String())
	case flint.Row:
		p.list("(", ")", v)
	case []any:
		p.list("[", "]", v)
	case map[string]any:
		printEntries(p, v, p.fieldName)
	case map[any]any:
		printEntries(p, v, textOf)
	default:
		fmt.Fprint(&p.text, v)
	}
}

func (p *printer) number(n number, bits int) {
	if p.setsNumbersAside {
		p.numbers = append(p.numbers, n)
		p.text.WriteByte('#')
	} else {
		p.text.WriteString(strconv.FormatFloat(n.value, 'g', -1, bits))
	}
}

func (p *printer) list(start, end string, values []any) {
	p.text.WriteString(start)
	for i, value := range values {
		if i > 0 {
			p.text.WriteString(", ")
		}
		p.value(value)
	}
	p.text.WriteString(end)
}

func (p *printer) fieldName(name string) string {
	if p.setsNumbersAside {
		name = strings.ToLower(name)
	}
	return strconv.Quote(name)
}

// printEntries writes a map or a struct in the order of its keys.
func printEntries[K comparable](p *printer, values map[K]any, label func(K) string) {
	type entry struct {
		label, key string
		value      any
	}
	var entries []entry
	for key, value := range values {
		entries = append(entries, entry{label(key), textOf(key), value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.label, b.label), cmp.Compare(a.key, b.key)) })
	p.text.WriteByte('{')
	for i, e := range entries {
		if i > 0 {
			p.text.WriteString(", ")
		}
		p.text.WriteString(e.label + ": ")
		p.value(e.value)
	}
	p.text.WriteByte('}')
}
