package mysql

import (
	"slices"
	"strings"

	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// patterns holds the Spark pattern of each specifier of DATE_FORMAT that has one.
var patterns = map[byte]string{
	'a': "EEE", 'b': "MMM", 'c': "M", 'd': "dd", 'e': "d", 'f': "SSSSSS", 'H': "HH", 'h': "hh", 'I': "hh", 'i': "mm",
	'j': "DDD", 'k': "H", 'l': "h", 'M': "MMMM", 'm': "MM", 'p': "a", 'r': "hh:mm:ss a", 'S': "ss", 's': "ss",
	'T': "HH:mm:ss", 'W': "EEEE", 'Y': "yyyy", 'y': "yy",
}

const (
	computedSpecifiers = "DwUuvVXx"
	digitSpecifiers    = "cdefHhIijklmSsTYy"
	clockSpecifiers    = "fHhIiklprSsT"
)

// piece is a specifier of a format, or else some text.
type piece struct {
	specifier byte
	text      string
}

func (t *translator) pieces(format unresolved.Expr) (pieces []piece) {
	text, ok := constantText(format)
	if !ok {
		t.refuse("a date format that is not a constant")
	}
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+1 < len(text) {
			if i++; patterns[text[i]] != "" || strings.IndexByte(computedSpecifiers, text[i]) >= 0 {
				pieces = append(pieces, piece{specifier: text[i]})
				continue
			}
		}
		if len(pieces) == 0 || pieces[len(pieces)-1].specifier != 0 {
			pieces = append(pieces, piece{})
		}
		pieces[len(pieces)-1].text += text[i : i+1]
	}
	return pieces
}

// quotedPattern returns the pattern that stands for some text.
func quotedPattern(text string) string {
	if strings.Trim(text, "'") == "" {
		return text + text
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

func dateFormat(t *translator, a args) unresolved.Expr {
	pieces := t.pieces(a[1])
	return with(args{tryCast(a[0], types.Timestamp)}, func(a args) unresolved.Expr {
		parts, pattern := args{}, ""
		flush := func() { parts, pattern = append(parts, formatted(a[0], pattern)), "" }
		for _, p := range pieces {
			switch next := patterns[p.specifier]; {
			case p.specifier == 0:
				pattern += quotedPattern(p.text)
			case next == "":
				flush()
				parts = append(parts, t.computed(p.specifier, a[0]))
			case strings.HasSuffix(pattern, next[:1]):
				flush() // side by side, the two would be read as one
				fallthrough
			default:
				pattern += next
			}
		}
		flush()
		return call("concat", parts...)
	})
}

func (t *translator) computed(specifier byte, time unresolved.Expr) unresolved.Expr {
	switch day := call("day", time); specifier {
	case 'w':
		return cast(binary("-", call("dayofweek", time), integer(1)), types.String)
	case 'x':
		return cast(call("extract", unresolved.Text("YEAROFWEEK"), time), types.String)
	case 'U', 'u', 'v':
		mode := integer(map[byte]int64{'U': 0, 'u': 1, 'v': 3}[specifier])
		return call("lpad", cast(week(t, args{time, mode}), types.String), integer(2), unresolved.Text("0"))
	case 'D':
		among := func(days ...int64) unresolved.Expr { return &unresolved.In{Input: day, List: mapped(days, integer)} }
		return call("concat", cast(day, types.String), &unresolved.Case{
			Conditions: args{among(1, 21, 31), among(2, 22), among(3, 23)},
			Results:    args{unresolved.Text("st"), unresolved.Text("nd"), unresolved.Text("rd")}, Else: unresolved.Text("th"),
		})
	}
	return t.refuse("%%%c in DATE_FORMAT", specifier)
}

// parseDate is STR_TO_DATE. A number may lack its leading zero, unless another one touches it.
func parseDate(t *translator, a args) unresolved.Expr {
	pieces := t.pieces(a[1])
	isDigits := func(i int) bool {
		return i >= 0 && i < len(pieces) && strings.IndexByte(digitSpecifiers, pieces[i].specifier) >= 0
	}
	var pattern strings.Builder
	hasClock, hasDate := false, false
	for i, p := range pieces {
		next := patterns[p.specifier]
		switch {
		case p.specifier == 0:
			pattern.WriteString(quotedPattern(p.text))
			continue
		case next == "" || next[0] == 'E':
			return t.refuse("%%%c in STR_TO_DATE", p.specifier)
		case strings.IndexByte("dHhIimSs", p.specifier) >= 0 && !isDigits(i-1) && !isDigits(i+1):
			next = next[:1]
		}
		pattern.WriteString(next)
		isClock := strings.IndexByte(clockSpecifiers, p.specifier) >= 0
		hasClock, hasDate = hasClock || isClock, hasDate || !isClock
	}
	time := call("try_to_timestamp", cast(a[0], types.String), unresolved.Text(pattern.String()))
	if slices.Contains(pieces, piece{specifier: 'y'}) {
		// Spark reads 70 to 99 as years of this century, and MySQL of the last.
		time = with(args{time}, func(v args) unresolved.Expr {
			return call("if", binary(">=", call("year", v[0]), integer(2070)), binary("-", v[0], t.interval(integer(100), "YEAR")), v[0])
		})
	}
	if !hasDate {
		return t.refuse("STR_TO_DATE of a time without a date")
	} else if !hasClock {
		return cast(time, types.Date)
	}
	return time
}
