package sql

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endOfInput tokenKind = iota
	word
	quotedName
	stringLiteral
	number
	symbol
	// unclosed is a string, a quoted name or a comment that runs to the end of the input.
	unclosed
)

type token struct {
	kind tokenKind
	// key is what the grammar matches: a word in upper case, or a symbol. It is empty for the other kinds.
	key        string
	start, end int
}

// symbols are those of several characters, longest first. Shifts to the right are left in pieces, since > also closes
// a type.
var symbols = []string{"<=>", "<=", ">=", "<>", "!=", "!<", "!>", "==", "<<", "||", "|>", "->", "=>", "::"}

const byteOrderMark = '\uFEFF'

type lexer struct {
	text string
	at   int
	// hintMayFollow is set after SELECT and after a hint. Elsewhere, a hint is just a comment.
	hintMayFollow, inHint bool
}

func (l *lexer) next() token {
	l.skipBlanks()
	start := l.at
	kind := l.scan()
	t := token{kind: kind, start: start, end: l.at}
	switch kind {
	case word:
		t.key = strings.ToUpper(l.text[start:l.at])
	case symbol:
		t.key = l.text[start:l.at]
	}
	l.hintMayFollow = t.key == "SELECT" || t.key == "*/"
	return t
}

func (l *lexer) skipBlanks() {
	for l.at < len(l.text) {
		rest := l.text[l.at:]
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case unicode.IsSpace(r) || r == byteOrderMark:
		case strings.HasPrefix(rest, "--"):
			if size = strings.IndexAny(rest, "\r\n"); size < 0 {
				size = len(rest)
			}
		case strings.HasPrefix(rest, "/*"):
			if size = commentLength(rest); size < 0 || l.hintMayFollow && rest[2] == '+' {
				return
			}
		default:
			return
		}
		l.at += size
	}
}

// commentLength measures a bracketed comment, which may hold others. It returns -1 if the comment is not closed.
func commentLength(text string) int {
	length, _ := scanComment(text)
	return length
}

// scanComment is commentLength, and also says how many comments are left open.
func scanComment(text string) (length, depth int) {
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			if depth--; depth == 0 {
				return i + 2, 0
			}
			i++
		}
	}
	return -1, depth
}

func (l *lexer) scan() tokenKind {
	rest := l.text[l.at:]
	if rest == "" {
		return endOfInput
	}
	switch c := rest[0]; {
	case c == '\'' || c == '"':
		return l.quoted(stringLiteral, true)
	case c == '`':
		return l.quoted(quotedName, false)
	case (c == 'r' || c == 'R') && len(rest) > 1 && (rest[1] == '\'' || rest[1] == '"'):
		if length := strings.IndexByte(rest[2:], rest[1]); length >= 0 {
			l.at += length + 3
			return stringLiteral
		}
		l.at = len(l.text)
		return unclosed
	case strings.HasPrefix(rest, "/*") && commentLength(rest) < 0:
		l.at = len(l.text)
		return unclosed
	}
	if length := numberLength(rest); length > 0 {
		l.at += length
		return number
	}
	if length := wordLength(rest); length > 0 {
		l.at += length
		return word
	}
	l.at += l.symbolLength(rest)
	return symbol
}

func (l *lexer) symbolLength(rest string) int {
	switch {
	case strings.HasPrefix(rest, "/*+"):
		l.inHint = true
		return 3
	case l.inHint && strings.HasPrefix(rest, "*/"):
		l.inHint = false
		return 2
	}
	for _, s := range symbols {
		if s[0] == rest[0] && strings.HasPrefix(rest, s) {
			return len(s)
		}
	}
	_, size := utf8.DecodeRuneInString(rest)
	return size
}

// quoted passes text in quotes, in which a doubled quote stands for one.
func (l *lexer) quoted(kind tokenKind, backslashEscapes bool) tokenKind {
	quote := l.text[l.at]
	for i := l.at + 1; i < len(l.text); i++ {
		switch c := l.text[i]; {
		case c == '\\' && backslashEscapes, c == quote && i+1 < len(l.text) && l.text[i+1] == quote:
			i++
		case c == quote:
			l.at = i + 1
			return kind
		}
	}
	l.at = len(l.text)
	return unclosed
}

func wordLength(text string) int {
	for i, r := range text {
		if r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) {
			return i
		}
	}
	return len(text)
}

func digitsEnd(text string, at int) int {
	for at < len(text) && text[at] >= '0' && text[at] <= '9' {
		at++
	}
	return at
}

// numberLength returns 0 unless text starts with a number. One that runs into letters, such as 1st, is a word.
func numberLength(text string) int {
	whole := digitsEnd(text, 0)
	end := whole
	if end < len(text) && text[end] == '.' {
		end = digitsEnd(text, end+1)
	}
	if whole == 0 && end <= 1 {
		return 0
	}
	if end+1 < len(text) && (text[end] == 'e' || text[end] == 'E') {
		digits := end + 1
		if text[digits] == '+' || text[digits] == '-' {
			digits++
		}
		if after := digitsEnd(text, digits); after > digits {
			end = after
		}
	}
	suffix := text[end : end+wordLength(text[end:])]
	switch strings.ToUpper(suffix) {
	case "", "F", "D", "BD":
		return end + len(suffix)
	case "L", "S", "Y":
		if end == whole {
			return end + 1
		}
	}
	return 0
}
