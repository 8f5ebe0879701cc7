package calendar

import (
	"cmp"
	"strings"

	"github.com/flint/flint/types"
)

// Pattern is a compiled pattern of Java's DateTimeFormatter, such as yyyy-MM-dd, in English. It never changes.
type Pattern struct {
	items  []item
	hasEra bool
	// fixed is nil unless the pattern has such a form.
	fixed *fixedForm
}

// item is a run of one letter, a literal, or an optional section.
type item struct {
	letter  byte
	count   int
	literal string
	// section is not nil for an optional section.
	section []item
	// reserved is how many digits a number of varying width leaves for the numbers right after it.
	reserved int
}

const (
	// The letters that Spark takes, each with the most times that it may be repeated.
	patternLetters = "GyDMLdQqEFahKkHmsSVzOXxZ"
	mostRepeats    = "463442444112222229244555"
	// Spark 2 took these, and later versions say so when they refuse one.
	formerLetters = "GyMdkHmsSEDFwWahKzZYuXL"
	maxSections   = 32
)

// CompilePattern compiles a pattern for Append.
func CompilePattern(text string) (*Pattern, error) { return compilePattern(text, "") }

// CompileParser compiles a pattern for Parse, which takes no weekdays or quarters.
func CompileParser(text string) (*Pattern, error) { return compilePattern(text, "EFQq") }

func compilePattern(text, refused string) (*Pattern, error) {
	open, valid, former, isWeekBased := [][]item{{}}, true, true, false
	add := func(it item) { open[len(open)-1] = append(open[len(open)-1], it) }
	closeSection := func() {
		section := open[len(open)-1]
		open = open[:len(open)-1]
		add(item{section: reserveDigits(section)})
	}
	for rest := text; rest != ""; {
		size := 1
		switch c := rest[0]; {
		case c|0x20-'a' < 26:
			size = len(rest) - len(strings.TrimLeft(rest, rest[:1]))
			valid = valid && isField(c, size) && !strings.Contains(refused, rest[:1])
			former = former && strings.Contains(formerLetters, rest[:1]) && (c != 'X' || size < 4)
			isWeekBased = isWeekBased || c == 'e' || c == 'c'
			add(item{letter: c, count: size})
		case c == '\'':
			var literal string
			if literal, size = quoted(rest); size == 0 {
				size, valid, former = len(rest), false, false
			}
			add(item{literal: literal})
		case c == '[' && len(open) < maxSections:
			open = append(open, []item{})
		case c == ']' && len(open) > 1:
			closeSection()
		default:
			valid = valid && !strings.Contains("[]{}#", rest[:1])
			add(item{literal: rest[:1]})
		}
		rest = rest[size:]
	}
	for len(open) > 1 {
		closeSection()
	}
	if valid {
		return &Pattern{items: reserveDigits(open[0]), hasEra: hasEra(open[0]), fixed: fixedFormOf(open[0])}, nil
	}
	class := types.ErrorClass("INVALID_DATETIME_PATTERN.WITH_SUGGESTION")
	if isWeekBased {
		class = "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN"
	} else if former {
		class = "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION"
	}
	return nil, class.Errorf("%q is not a date pattern that can be used here; one is 'yyyy-MM-dd HH:mm:ss'", text)
}

func isField(letter byte, count int) bool {
	at := strings.IndexByte(patternLetters, letter)
	return at >= 0 && count <= int(mostRepeats[at]-'0') && (letter != 'V' || count == 2) && (letter != 'O' || count%3 == 1)
}

// quoted reads the literal at the start of text. The size is 0 if it has no end.
func quoted(text string) (literal string, size int) {
	for at := 1; at < len(text); at++ {
		if strings.HasPrefix(text[at:], "''") {
			at++
		} else if text[at] == '\'' {
			return cmp.Or(strings.ReplaceAll(text[1:at], "''", "'"), "'"), at + 1
		}
	}
	return "", 0
}

// digits returns the fewest and the most digits of a field that is a number, and otherwise zeros.
func (it *item) digits() (least, most int) {
	switch {
	case it.letter == 0 || !strings.Contains("yDMLdQqFhKkHmsS", string(rune(it.letter))):
		return 0, 0
	case it.letter == 'S':
		return 1, it.count
	case it.letter == 'D' && it.count > 1:
		return it.count, 3
	case it.count == 2:
		return 2, 2
	case it.count == 1 || it.letter == 'y':
		return it.count, 18
	}
	return 0, 0
}

func reserveDigits(items []item) []item {
	following := 0
	for i := len(items) - 1; i >= 0; i-- {
		if least, most := items[i].digits(); least == most && least > 0 {
			following += least
		} else {
			items[i].reserved, following = following, 0
		}
	}
	return items
}
