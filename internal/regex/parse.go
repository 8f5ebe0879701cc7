package regex

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// flags are the modes that (?idmsuxU) sets, in that order.
type flags uint8

const (
	anyCase flags = 1 << iota
	unixLines
	multiLine
	dotAll
	unicodeCase
	comments
	unicodeClasses
)

const (
	unbounded = math.MaxInt32
	maxDepth  = 500
)

// parser keeps its first fault, and then sees only the end of the pattern.
type parser struct {
	rest   string
	flags  flags
	depth  int
	groups int
	names  map[string]int
	err    error
}

func (p *parser) fail(err error) { p.rest, p.err = "", cmp.Or(p.err, err) }

func (p *parser) failIf(condition bool, fault string) {
	if condition {
		p.fail(errors.New(fault))
	}
}

func (p *parser) skipComments() {
	for p.flags&comments != 0 {
		if p.rest = strings.TrimLeftFunc(p.rest, space); !strings.HasPrefix(p.rest, "#") {
			return
		}
		_, p.rest, _ = strings.Cut(p.rest, "\n")
	}
}

func (p *parser) take(text string) (found bool) {
	p.skipComments()
	p.rest, found = strings.CutPrefix(p.rest, text)
	return found
}

func (p *parser) next() rune {
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	p.failIf(size == 0, "it ends too soon")
	return r
}

func (p *parser) through(closer string) string {
	text, rest, found := strings.Cut(p.rest, closer)
	p.rest = rest
	p.failIf(!found, "a "+closer+" is missing")
	return text
}

func (p *parser) number(text string, base int) int {
	value, err := strconv.ParseUint(text, base, 31)
	p.failIf(err != nil, strconv.Quote(text)+" is not a valid number")
	return int(value)
}

// unquote rewrites the text between \Q and \E as escapes.
func unquote(pattern string) string {
	var plain []byte
	for {
		before, after, found := strings.Cut(pattern, `\`)
		if plain = append(plain, before...); !found {
			return string(plain)
		}
		if quoted, ok := strings.CutPrefix(after, "Q"); ok {
			quoted, pattern, _ = strings.Cut(quoted, `\E`)
			for _, r := range quoted {
				plain = fmt.Appendf(plain, `\x{%x}`, r)
			}
			continue
		}
		size := min(1, len(after))
		plain, pattern = append(append(plain, '\\'), after[:size]...), after[size:]
	}
}

func (p *parser) alternatives() *node {
	choice := &node{op: opSplit, parts: []*node{p.sequence()}}
	for p.take("|") {
		choice.parts = append(choice.parts, p.sequence())
	}
	return choice
}

func (p *parser) sequence() *node {
	all := &node{op: opSequence}
	for p.skipComments(); p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')'; p.skipComments() {
		part, last := p.repeated(p.atom()), len(all.parts)-1
		if last >= 0 && part.text != nil && all.parts[last].text != nil {
			all.parts[last] = &node{op: opText, text: append(all.parts[last].text, part.text...)}
		} else {
			all.parts = append(all.parts, part)
		}
	}
	return all
}

func (p *parser) repeated(atom *node) *node {
	n := &node{op: opRepeat, parts: []*node{atom}, most: unbounded}
	switch {
	case p.take("*"):
	case p.take("+"):
		n.least = 1
	case p.take("?"):
		n.most = 1
	case p.take("{"):
		least, most, isRange := strings.Cut(p.through("}"), ",")
		if n.least = p.number(least, 10); !isRange {
			n.most = n.least
		} else if most != "" {
			n.most = p.number(most, 10)
		}
		p.failIf(n.most < n.least, "a count of repeats runs backwards")
	default:
		return atom
	}
	// Java does not go back into a turn of a repeat that it takes to have one way to match, so \R{2} is not one CR LF.
	isOptionalGroup := atom.op != opSplit && n.least == 0 && n.most == 1
	if !isOptionalGroup && atom.holdsLineBreak() && atom.hasOneWay() {
		n.parts[0] = &node{op: opAtomic, parts: []*node{atom}}
	}
	if n.lazy = p.take("?"); !n.lazy && p.take("+") {
		return &node{op: opAtomic, parts: []*node{n}}
	}
	return n
}

func (n *node) holdsLineBreak() bool {
	return n.isLineBreak || slices.ContainsFunc(n.parts, (*node).holdsLineBreak)
}

// hasOneWay reports whether a node has no alternatives, but for those of \R, and no repeat whose count varies.
func (n *node) hasOneWay() bool {
	switch {
	case n.isLineBreak || n.op == opLook:
		return true
	case n.op == opSplit && len(n.parts) > 1, n.op == opRepeat && n.least != n.most, n.op == opGrapheme:
		return false
	}
	return !slices.ContainsFunc(n.parts, func(part *node) bool { return !part.hasOneWay() })
}

func character(c class) *node { return &node{op: opSet, set: newSet(c)} }
func anchored(a anchor) *node { return &node{op: opAnchor, anchor: a} }

func (p *parser) atom() *node {
	switch r := p.next(); r {
	case '(':
		return p.group()
	case '[':
		return character(p.class())
	case '.':
		if p.flags&dotAll != 0 {
			return character(between(0, unicode.MaxRune))
		}
		return character(p.flags.lineEnd().negatedIf(true))
	case '^':
		if p.flags&multiLine != 0 {
			return anchored(p.flags.atLineStart)
		}
		return &node{op: opAnchor, anchor: atStart, isStart: true}
	case '$':
		return anchored(p.flags.atLineEnd)
	case '\\':
		if p.rest != "" && strings.IndexByte(`.\+*?()[]{}|^$/-`, p.rest[0]) >= 0 {
			return p.literal(p.next())
		}
		return p.escapedAtom()
	default:
		p.failIf(strings.ContainsRune("*+?{", r), "there is nothing for "+string(r)+" to repeat")
		return p.literal(r)
	}
}

// asciiSets holds the set of each single character. Literals share them, since patterns may vary from row to row.
var asciiSets = sync.OnceValue(func() (sets []*set) {
	for r := range rune(utf8.RuneSelf) {
		sets = append(sets, newSet(between(r, r)))
	}
	return sets
})

func (p *parser) literal(r rune) *node {
	if r < utf8.RuneSelf && p.flags&anyCase == 0 {
		return &node{op: opSet, set: asciiSets()[r], text: []byte{byte(r)}}
	}
	return character(between(r, r).folded(p.flags))
}

func (p *parser) group() *node {
	p.depth++
	p.failIf(p.depth > maxDepth, "groups nest too deeply")
	n, outer := &node{op: opLook}, p.flags
	switch {
	case p.take("?="):
	case p.take("?!"):
		n.negated = true
	case p.take("?<="):
		n.behind = true
	case p.take("?<!"):
		n.behind, n.negated = true, true
	case p.take("?>"):
		n.op = opAtomic
	case p.take("?<"):
		name := p.through(">")
		p.failIf(name == "" || !letter(rune(name[0])) || strings.TrimFunc(name, union(letter, digit)) != "" || p.names[name] > 0,
			"a group's name must be new, and of letters and digits")
		p.groups++
		n.op, n.group, p.names[name] = opSave, p.groups, p.groups
	case p.take("?"):
		if n.op = opSequence; p.setFlags() == ')' {
			p.depth--
			return n
		}
	default:
		p.groups++
		n.op, n.group = opSave, p.groups
	}
	n.parts = []*node{p.alternatives()}
	p.failIf(!p.take(")"), "a group is not closed")
	p.flags, p.depth = outer, p.depth-1
	return n
}

// setFlags returns the character that ends them.
func (p *parser) setFlags() rune {
	for on := true; ; {
		r := p.next()
		switch bit := strings.IndexRune("idmsuxU", r); {
		case r == '-' && on:
			on = false
		case bit < 0:
			p.failIf(r != ':' && r != ')', "a group starts with an unknown flag")
			return r
		case on:
			p.flags |= 1 << bit
		default:
			p.flags &^= 1 << bit
		}
	}
}

func (p *parser) escapedAtom() *node {
	switch r := p.next(); {
	case r == 'A':
		return anchored(atStart)
	case r == 'z':
		return anchored(atEnd)
	case r == 'Z':
		return anchored((p.flags &^ multiLine).atLineEnd)
	case r == 'b' || r == 'B':
		return anchored(func(text []byte, at int) bool { return atBoundary(text, at) == (r == 'b') })
	case r == 'G':
		return &node{op: opResume}
	case r == 'R':
		crlf := &node{op: opSequence, parts: []*node{character(oneOf("\r")), character(oneOf("\n"))}}
		return &node{op: opSplit, parts: []*node{crlf, character(vertical)}, isLineBreak: true}
	case r == 'X':
		return &node{op: opGrapheme}
	case r == 'k' && p.take("<"):
		group := p.names[p.through(">")]
		p.failIf(group == 0, "it refers to a group that it has not named")
		return &node{op: opReference, group: group, flags: p.flags}
	case r >= '1' && r <= '9':
		group := int(r - '0')
		for p.rest != "" && digit(rune(p.rest[0])) && 10*group+int(p.rest[0]-'0') <= p.groups {
			group = 10*group + int(p.next()-'0')
		}
		return &node{op: opReference, group: group, flags: p.flags}
	default:
		c, r := p.escape(r)
		if c == nil {
			c = between(r, r).folded(p.flags)
		}
		return character(c)
	}
}

// escape reads what follows a backslash and its first character: a class or else, if that is nil, one character.
func (p *parser) escape(r rune) (class, rune) {
	if c := shorthands[r|0x20]; c != nil && letter(r) {
		if wide := unicodeShorthands[r|0x20]; wide != nil && p.flags&unicodeClasses != 0 {
			c = wide
		}
		return c.negatedIf(upper(r)), 0
	} else if at := strings.IndexRune("tnrfae", r); at >= 0 {
		return nil, rune("\t\n\r\f\a\x1b"[at])
	}
	switch r {
	case 'p', 'P':
		name := string(p.next())
		if name == "{" {
			name = p.through("}")
		}
		if c := namedClass(name, p.flags); c != nil {
			return c.negatedIf(r == 'P'), 0
		}
		p.fail(fmt.Errorf("the class %s is not known", name))
	case 'N':
		return nil, p.namedRune()
	case 'c':
		return nil, p.next() ^ 0x40
	case '0':
		size := len(p.rest) - len(strings.TrimLeft(p.rest, "01234567"))
		if size = min(size, 3); size == 3 && p.rest[0] > '3' {
			size = 2
		}
		return nil, p.code(size, 8)
	case 'x':
		if p.take("{") {
			return nil, rune(p.number(p.through("}"), 16))
		}
		return nil, p.code(2, 16)
	case 'u':
		if r = p.code(4, 16); utf16.IsSurrogate(r) && p.take(`\u`) {
			r = utf16.DecodeRune(r, p.code(4, 16))
		}
	default:
		p.failIf(letter(r) || digit(r), `the escape \`+string(r)+" is not known")
	}
	return nil, r
}

func (p *parser) code(digits, base int) rune {
	var text []rune
	for range digits {
		text = append(text, p.next())
	}
	return rune(p.number(string(text), base))
}

// class reads what follows an opening bracket.
func (p *parser) class() class {
	p.depth++
	p.failIf(p.depth > maxDepth, "classes nest too deeply")
	negated := p.take("^")
	var members, operands []class
	for first := true; p.err == nil && (first || !p.take("]")); first = false {
		if p.take("&&") {
			if len(members) > 0 {
				operands, members = append(operands, union(members...)), nil
			}
		} else if p.take("[") {
			members = append(members, p.class())
		} else {
			members = append(members, p.span())
		}
	}
	if p.depth--; len(members) > 0 {
		operands = append(operands, union(members...))
	}
	return func(r rune) bool {
		return slices.ContainsFunc(operands, func(c class) bool { return !c(r) }) == negated
	}
}

func (p *parser) span() class {
	member := func() (class, rune) {
		r := p.next()
		if r == '\\' {
			return p.escape(p.next())
		}
		return nil, r
	}
	c, first := member()
	if c != nil {
		return c
	}
	last := first
	if !strings.HasPrefix(p.rest, "-]") && !strings.HasPrefix(p.rest, "-[") && p.take("-") {
		c, last = member()
		p.failIf(c != nil || last < first, "a range of characters runs backwards")
	}
	return between(first, last).folded(p.flags)
}
