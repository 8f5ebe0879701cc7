package sql

import (
	"iter"
	"strings"
	"unicode"
)

// SpanKind is what a stretch of text is to the lexer.
type SpanKind uint8

// The kinds. A quote or a comment that is never closed runs to the end of the text.
const (
	WordSpan SpanKind = iota
	QuotedNameSpan
	StringSpan
	NumberSpan
	SymbolSpan
	CommentSpan
)

// Span is a token, or a run of comments, from the byte Start up to End.
type Span struct {
	Kind       SpanKind
	Start, End int
	Unclosed   bool
}

var spanKinds = [...]SpanKind{
	word: WordSpan, quotedName: QuotedNameSpan, stringLiteral: StringSpan, number: NumberSpan, symbol: SymbolSpan, unclosed: StringSpan,
}

// Spans cuts any text into spans, for an editor. What lies between them is white space.
func Spans(text string) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for l, at := (lexer{text: text}), 0; at < len(text); at = l.at {
			t := l.next()
			comment := strings.TrimLeftFunc(text[at:t.start], func(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark })
			if comment != "" && !yield(Span{Kind: CommentSpan, Start: t.start - len(comment), End: t.start}) || t.kind == endOfInput {
				return
			}
			span := Span{spanKinds[t.kind], t.start, t.end, t.kind == unclosed}
			if span.Unclosed && text[t.start] == '/' {
				span.Kind = CommentSpan
			} else if span.Unclosed && text[t.start] == '`' {
				span.Kind = QuotedNameSpan
			}
			if !yield(span) {
				return
			}
		}
	}
}
