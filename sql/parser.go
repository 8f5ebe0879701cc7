package sql

import (
	"slices"
	"strconv"
	"strings"
)

// maxDepth bounds the height of a tree, so that nothing that walks one overflows its stack.
const maxDepth = 20_000

type parser struct {
	text string
	// tokens ends with one endOfInput.
	tokens []token
	// opensQuery tells, for each opening parenthesis, whether what it encloses is a query.
	opensQuery []bool
	at         int
	depth      int
	// parameters counts the ? markers so far.
	parameters        int
	hasNamedParameter bool
	// evaluate is nil until the statement runs. needsValues is set if it was wanted, and replacements has what it gave.
	evaluate     Evaluator
	needsValues  bool
	replacements []replacement
	// timestampEnds has the end of each word TIMESTAMP that is a type, which a setting may make TIMESTAMP_NTZ.
	timestampEnds []int
	// blocks are the parts of a script that the next token is in, the innermost last.
	blocks []*openBlock
	err    error
}

func newParser(text string) *parser {
	p := &parser{text: text, tokens: make([]token, 0, len(text)/6+1)}
	l := lexer{text: text}
	for {
		t := l.next()
		p.tokens = append(p.tokens, t)
		if t.kind == endOfInput {
			break
		}
	}
	p.findQueries()
	return p
}

// findQueries tells ((SELECT 1) UNION ...) from ((SELECT 1) + 1) in one pass, where backtracking would take
// exponential time.
func (p *parser) findQueries() {
	p.opensQuery = make([]bool, len(p.tokens))
	var open []int
	for i, t := range p.tokens {
		switch {
		case t.key == "(":
			open = append(open, i)
			p.opensQuery[i] = p.startsQuery(i + 1)
		case t.key == ")" && len(open) > 0:
			start := open[len(open)-1]
			open = open[:len(open)-1]
			if p.opensQuery[start] && start > 0 && p.tokens[start-1].key == "(" && continuesQuery[p.tokens[i+1].key] {
				p.opensQuery[start-1] = true
			}
		}
	}
}

var continuesQuery = setOf(") UNION INTERSECT EXCEPT MINUS ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET |>")

// startsQuery reports whether the token at a position is a keyword that begins a query.
func (p *parser) startsQuery(at int) bool {
	switch p.tokens[at].key {
	case "SELECT":
		return true
	case "WITH", "FROM", "TABLE", "VALUES":
		return !followsName[p.tokens[at+1].key]
	}
	return false
}

// followsName is what may come after a name, and not after a keyword that starts something.
var followsName = setOf(", ) ] ; . = == <> != < <= > >= <=> / % || :: [ AS FROM IS ASC DESC")

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for _, w := range strings.Fields(words) {
		set[w] = true
	}
	return set
}

func (p *parser) peek(ahead int) token { return p.tokens[min(p.at+ahead, len(p.tokens)-1)] }

func (p *parser) textOf(t token) string { return p.text[t.start:t.end] }

// textSince returns the input from a token up to the last one that was read.
func (p *parser) textSince(first token) string {
	if p.err != nil {
		return ""
	}
	return p.replacedText(first.start, max(first.start, p.tokens[p.at-1].end))
}

func (p *parser) advance() token {
	t := p.peek(0)
	p.at = min(p.at+1, len(p.tokens)-1)
	return t
}

func (p *parser) atEnd() bool { return p.peek(0).kind == endOfInput || p.is(";") }

// is reports whether the next tokens are the given keywords and symbols.
func (p *parser) is(keys ...string) bool {
	for i, key := range keys {
		if p.peek(i).key != key {
			return false
		}
	}
	return true
}

// isOneOf reports whether the next token is any of the keys.
func (p *parser) isOneOf(keys ...string) bool { return slices.Contains(keys, p.peek(0).key) }

// accept passes the keys if they all come next.
func (p *parser) accept(keys ...string) bool {
	found := p.is(keys...)
	if found {
		p.at += len(keys)
	}
	return found
}

// acceptOneOf passes the next token if it is any of the keys.
func (p *parser) acceptOneOf(keys ...string) bool {
	found := p.isOneOf(keys...)
	if found {
		p.at++
	}
	return found
}

func (p *parser) expect(keys ...string) {
	for _, key := range keys {
		if !p.accept(key) {
			p.fail("'" + key + "'")
		}
	}
}

// descend counts one more level of the tree. The caller restores the depth when it is done.
func (p *parser) descend() {
	if p.depth++; p.depth > maxDepth {
		p.failWith(tooComplex, "the statement nests more than %d levels deep", maxDepth)
	}
}

func (p *parser) restoreDepth(depth int) { p.depth = depth }

// list reads one or more items, with commas between them.
func list[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

func parenthesized[T any](p *parser, inside func() T) T {
	p.expect("(")
	result := inside()
	p.expect(")")
	return result
}

func parenthesizedList[T any](p *parser, item func() T) []T {
	return parenthesized(p, func() []T { return list(p, item) })
}

// optionalList reads a list in parentheses, which may be empty.
func optionalList[T any](p *parser, item func() T) []T {
	if p.accept("(", ")") {
		return nil
	}
	return parenthesizedList(p, item)
}

func (t token) isName() bool { return t.kind == word || t.kind == quotedName }

func (p *parser) name() string {
	t := p.peek(0)
	if p.isIdentifierClause() {
		parts := p.identifierClause()
		if len(parts) > 1 {
			p.failAt(t, "IDENTIFIER_TOO_MANY_NAME_PARTS", "the name here has only one part")
		}
		return parts[0]
	}
	if !t.isName() {
		p.fail("a name")
		return ""
	}
	text := p.textOf(p.advance())
	if t.kind == quotedName {
		return strings.ReplaceAll(text[1:len(text)-1], "``", "`")
	}
	return text
}

// plainName reads a name where no minus sign can follow, and so explains one.
func (p *parser) plainName() string {
	first, name := p.peek(0), p.name()
	if p.is("-") && p.peek(1).isName() {
		p.failAt(first, invalidIdentifier, "a name with a hyphen must be in backquotes")
	}
	return name
}

func (p *parser) qualifiedName() (parts []string) {
	for more := true; more; more = p.accept(".") {
		parts = append(parts, p.nameParts(p.plainName)...)
	}
	return parts
}

// nameParts reads an IDENTIFIER clause, or else one name.
func (p *parser) nameParts(name func() string) []string {
	if p.isIdentifierClause() {
		return p.identifierClause()
	}
	return []string{name()}
}

func (p *parser) names() []string { return parenthesizedList(p, p.plainName) }

func (p *parser) integer() int {
	if first := p.peek(0); p.isMarker(0) {
		value, err := strconv.ParseInt(p.markedText(false), 10, 32)
		if err != nil || value < 0 {
			p.failAt(first, syntaxError, "this parameter has to be a whole number")
		}
		return int(value)
	}
	value, err := strconv.ParseInt(p.textOf(p.peek(0)), 10, 32)
	if err != nil {
		p.fail("a whole number")
		return 0
	}
	p.advance()
	return int(value)
}
