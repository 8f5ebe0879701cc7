package render

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Visible returns text with escapes in place of whatever a terminal would obey rather than show.
func Visible(text string) string { return visible(text, "") }

// VisibleLines is Visible, but leaves line breaks and tabs alone.
func VisibleLines(text string) string { return visible(text, "\n\t") }

func visible(text, allowed string) string {
	isHidden := func(r rune) bool {
		return (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) && !strings.ContainsRune(allowed, r)
	}
	text = strings.ToValidUTF8(text, string(utf8.RuneError))
	if !strings.ContainsFunc(text, isHidden) {
		return text
	}
	var shown strings.Builder
	for _, r := range text {
		if isHidden(r) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}
