package json

import (
	"bytes"
	"slices"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/jsonstring"
)

// syntax is how the options depart from Spark's default JSON, which has single quotes and words such as NaN.
type syntax struct {
	comments, bareNames, leadingZeros, anyEscape, controlCharacters bool
	noSingleQuotes, noNumberWords                                   bool
}

// pathSyntax is that of the functions that follow a path.
var pathSyntax = syntax{controlCharacters: true, noNumberWords: true}

func readSyntax(o *format.Options) syntax {
	return syntax{
		comments:          o.Bool("allowComments", false),
		bareNames:         o.Bool("allowUnquotedFieldNames", false),
		leadingZeros:      o.Bool("allowNumericLeadingZeros", false),
		anyEscape:         o.Bool("allowBackslashEscapingAnyCharacter", false),
		controlCharacters: o.Bool("allowUnquotedControlChars", false),
		noSingleQuotes:    !o.Bool("allowSingleQuotes", true),
		noNumberWords:     !o.Bool("allowNonNumericNumbers", true),
	}
}

// bareName reads a name that has no quotes, with the characters that Spark's parser allows in one.
func (c *cursor) bareName() []byte {
	start := c.at
	for ; c.at < len(c.data); c.at++ {
		b := c.data[c.at]
		if b < 0x80 && b|0x20-'a' >= 26 && b-'0' > 9 && bytes.IndexByte([]byte("$_@#*+-"), b) < 0 {
			break
		}
	}
	return c.data[start:c.at]
}

// withoutComments returns the text or, if the syntax has comments, a copy with spaces in their place. Line ends stay.
// Doing this first keeps a test out of the loop that skips white space.
func (s syntax) withoutComments(text []byte) []byte {
	if !s.comments || bytes.IndexByte(text, '/') < 0 {
		return text
	}
	text = slices.Clone(text)
	for at := 0; at < len(text); at++ {
		if isQuote(text[at]) {
			at = stringEnd(text, at)
		} else if length := commentLength(text[at:]); length > 0 {
			blank(text[at : at+length])
			at += length - 1
		} else if bytes.HasPrefix(text[at:], []byte("/*")) {
			break // it is never closed, which is the parser's to report
		}
	}
	return text
}

func blank(comment []byte) {
	for i, b := range comment {
		if b != '\n' && b != '\r' {
			comment[i] = ' '
		}
	}
}

// commentLength measures the comment that some text starts with. It is 0 if there is none, or if it is never closed.
func commentLength(text []byte) int {
	switch {
	case bytes.HasPrefix(text, []byte("//")):
		if end := bytes.IndexAny(text, "\r\n"); end >= 0 {
			return end
		}
		return len(text)
	case bytes.HasPrefix(text, []byte("/*")):
		if end := bytes.Index(text[2:], []byte("*/")); end >= 0 {
			return end + len("/**/")
		}
	}
	return 0
}

// stringEnd returns the position of the quote that closes the one at a position, or of what cuts the string short.
func stringEnd(data []byte, open int) int {
	at := jsonstring.PlainEnd(data, open+1, data[open])
	for at < len(data) && (data[at] == '\\' || data[at] == '\t') {
		if data[at] == '\\' {
			at++
		}
		at = jsonstring.PlainEnd(data, min(len(data), at+1), data[open])
	}
	return at
}
