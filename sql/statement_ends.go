package sql

import "strings"

// EndFinder follows a script line by line, and tells which lines end a statement. It reads each line once, so a reader
// need not Cut all of a long statement again at each semicolon in its strings. The zero value is ready for use.
type EndFinder struct {
	// reopening is text that opens again the quotes or comments which the last line left open.
	reopening string
	blocks    blockCounter
}

// InBlock reports whether the lines so far end inside a BEGIN ... END, and outside quotes and comments.
func (f *EndFinder) InBlock() bool { return f.blocks.depth > 0 && f.reopening == "" }

// HasEnd takes the next line, with its line feed, and reports whether it has a semicolon at which Cut would split.
func (f *EndFinder) HasEnd(line string) bool {
	l := lexer{text: f.reopening + line}
	f.reopening = ""
	found := false
	for t := l.next(); t.kind != endOfInput; t = l.next() {
		if t.kind == unclosed {
			f.reopening = reopeningOf(l.text[t.start:])
		} else if f.blocks.endsStatement(t) {
			found = true
		}
	}
	return found
}

// reopeningOf returns short text that leaves the lexer as an unclosed token does. It ends in a space, so that it cannot
// pair with the start of the next line.
func reopeningOf(token string) string {
	switch token[0] {
	case '/':
		_, depth := scanComment(token)
		return strings.Repeat("/* ", depth)
	case 'r', 'R':
		return token[:2] + " "
	}
	return token[:1] + " "
}
