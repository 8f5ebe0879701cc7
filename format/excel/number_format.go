package excel

import (
	"strings"

	"github.com/flint/flint/internal/lazy"
)

// numberFormat is what a cell's format says that its number means. How it is shown otherwise, as with a percent sign, a
// currency or few decimals, leaves the value as it is.
type numberFormat struct {
	// kind is that of a date, a timestamp, a time of day, a duration or a code, or else blank.
	kind kind
	// digits is the width of a code.
	digits int
}

// builtInFormat returns one that a workbook names only by its number, as ECMA-376 lists them in 18.8.30. Those from 27 to
// 36 and from 50 are Chinese, Japanese, Korean and Thai. A few are a date in one language and a time in another; they
// count as dates, which a value below 1 overrules.
func builtInFormat(id int) numberFormat {
	switch {
	case id == 22, id == 77:
		return numberFormat{kind: timestamp}
	case id >= 18 && id <= 21, id == 32, id == 33, id == 75, id == 76:
		return numberFormat{kind: timeOfDay}
	case id >= 45 && id <= 47, id >= 78 && id <= 80:
		return numberFormat{kind: duration}
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 81:
		return numberFormat{kind: date}
	}
	return numberFormat{}
}

var (
	// decoration is what is shown as it is, or gives a colour, a condition or a locale.
	decoration = lazy.Regexp(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|standard|boolean|am/pm|a/p`)
	elapsed    = lazy.Regexp(`^\[(h+|m+|s+)\]$`)
)

// parseNumberFormat reads a format's code. That has English letters whatever the language of the user, with e, g and b for
// the years and eras of other calendars.
func parseNumberFormat(formatCode string) numberFormat {
	const elapsedMark = "\x00"
	letters := decoration().ReplaceAllStringFunc(strings.ToLower(formatCode), func(part string) string {
		if elapsed().MatchString(part) {
			return elapsedMark
		}
		return ""
	})
	letters, _, _ = strings.Cut(letters, ";") // the section for positive numbers
	zeros := strings.Count(letters, "0")
	hasClock := strings.ContainsAny(letters, "hs")
	hasDay := strings.ContainsAny(letters, "dyeb") || strings.Contains(letters, "mmm")
	switch {
	case strings.Contains(letters, elapsedMark):
		return numberFormat{kind: duration}
	case zeros > 1 && strings.Trim(letters, "0-() ") == "":
		return numberFormat{kind: code, digits: min(zeros, mostCodeDigits)}
	case strings.ContainsAny(letters, "#?") || zeros > 0 && !strings.Contains(letters, "s.0") && !strings.Contains(letters, "s,0"):
		return numberFormat{}
	case hasClock && hasDay:
		return numberFormat{kind: timestamp}
	case hasClock && strings.Contains(letters, "h"):
		return numberFormat{kind: timeOfDay}
	case hasClock:
		return numberFormat{kind: duration}
	case hasDay || strings.Contains(letters, "m") || strings.Contains(letters, "aaa"): // the last is a weekday in Japanese
		return numberFormat{kind: date}
	}
	return numberFormat{}
}

const mostCodeDigits = 40
