package json

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Picker follows several paths into one text, in one pass. It serves one goroutine.
//
// The pass only checks the text and notes where the wanted values start. It knows standard JSON, and paths without [*];
// anything else, and every fault, is left to Path.Append.
type Picker struct {
	paths []Path
	root  branch
	// ends holds, for each path, the branch at which it ends, or nil if the pass does not follow it.
	ends []*branch
	data []byte
	// isChecked is set if the pass has come through data.
	isChecked bool
	cursor    cursor
}

// branch is a step that some paths share.
type branch struct {
	pathStep
	next []*branch
	// start is the position of the first value that the step led to, or unseen.
	start int
}

const (
	unseen = -1
	// gaveUp stands for a position once the pass has met what it does not know.
	gaveUp = 1 << 30
)

// NewPicker returns a picker of the paths.
func NewPicker(paths ...Path) *Picker {
	p := &Picker{paths: paths, ends: make([]*branch, len(paths))}
	for i, path := range paths {
		if len(path) == 0 || slices.Contains(path, pathStep{index: everyIndex}) {
			continue
		}
		p.ends[i] = &p.root
		for _, step := range path {
			p.ends[i] = p.ends[i].grow(step)
		}
	}
	return p
}

func (b *branch) grow(step pathStep) *branch {
	for _, next := range b.next {
		if next.pathStep == step {
			return next
		}
	}
	b.next = append(b.next, &branch{pathStep: step})
	return b.next[len(b.next)-1]
}

// Read starts on a text, which must last until the next.
func (p *Picker) Read(data []byte) {
	for _, end := range p.ends {
		if end != nil {
			end.start = unseen
		}
	}
	p.data = data
	p.isChecked = len(p.root.next) > 0 && len(data) < gaveUp && p.value(spaceEnd(data, 0), 0, &p.root) < gaveUp
}

// Append is Path.Append for one of the paths, and the text that was last read.
func (p *Picker) Append(dst []byte, path int) ([]byte, bool) {
	end := p.ends[path]
	if !p.isChecked || end == nil {
		return p.paths[path].Append(dst, p.data)
	} else if end.start == unseen {
		return dst, false
	}
	c := p.cursorAt(end.start)
	if p.data[end.start] == '"' {
		return append(dst, c.string()...), true
	}
	return c.appendCompact(dst), true
}

func (p *Picker) cursorAt(at int) *cursor {
	c := &p.cursor
	c.data = p.data
	c.at = at
	c.depth = 0
	c.fault = ""
	c.syntax = pathSyntax
	return c
}

func spaceEnd(data []byte, at int) int {
	for at < len(data) && data[at] <= ' ' && 1<<data[at]&uint64(1<<' '|1<<'\n'|1<<'\r'|1<<'\t') != 0 {
		at++
	}
	return at
}

// quoteOrSlash returns the position of the next double quote or backslash, or one at or past the end.
func quoteOrSlash(data []byte, at int) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(data); at += 8 {
		word := binary.LittleEndian.Uint64(data[at : at+8])
		quotes, slashes := word^(ones*'"'), word^(ones*'\\')
		if hits := ((quotes-ones)&^quotes | (slashes-ones)&^slashes) & tops; hits != 0 {
			return at + bits.TrailingZeros64(hits)>>3
		}
	}
	for at < len(data) && data[at] != '"' && data[at] != '\\' {
		at++
	}
	return at
}

func isAt(data []byte, at int, b byte) bool { return uint(at) < uint(len(data)) && data[at] == b }

// value returns the end of the value that starts at a position. The branch, which may be nil, is what led to it.
func (p *Picker) value(at, depth int, b *branch) int {
	data := p.data
	if at >= len(data) || depth >= maxDepth {
		return gaveUp
	}
	if b != nil && b.start == unseen && (b.name == "" || data[at] != 'n') { // a member that is null counts as absent
		b.start = at
	}
	switch data[at] {
	case '"':
		if end := quoteOrSlash(data, at+1); isAt(data, end, '"') {
			return end + 1
		}
	case '{':
		return p.object(at, depth, b)
	case '[':
		return p.array(at, depth, b)
	case '1', '2', '3', '4', '5', '6', '7', '8', '9':
		end := digitsEnd(data, at+1)
		if isAt(data, end, '.') && end+1 < len(data) && data[end+1]-'0' <= 9 {
			end = digitsEnd(data, end+2)
		}
		if end < len(data) && data[end] != '.' && data[end]|0x20 != 'e' {
			return end
		}
	case 't', 'n':
		if word := data[at:min(at+4, len(data))]; string(word) == "true" || string(word) == "null" {
			return at + 4
		}
	case 'f':
		if string(data[at:min(at+5, len(data))]) == "false" {
			return at + 5
		}
	case '\'':
		return gaveUp
	}
	c := p.cursorAt(at)
	if c.skip(); c.fault != "" {
		return gaveUp
	}
	return c.at
}

func (p *Picker) object(at, depth int, b *branch) int {
	data := p.data
	var wanted []*branch
	if b != nil {
		wanted = b.next
	}
	if at = spaceEnd(data, at+1); isAt(data, at, '}') {
		return at + 1
	}
	for isAt(data, at, '"') {
		end := quoteOrSlash(data, at+1)
		if !isAt(data, end, '"') {
			break
		}
		var member *branch
		for _, next := range wanted {
			if name := data[at+1 : end]; len(name) == len(next.name) && len(name) > 0 && name[0] == next.name[0] &&
				string(name) == next.name {
				member = next
			}
		}
		if at = spaceEnd(data, end+1); !isAt(data, at, ':') {
			break
		}
		at = spaceEnd(data, p.value(spaceEnd(data, at+1), depth+1, member))
		if isAt(data, at, '}') {
			return at + 1
		} else if !isAt(data, at, ',') {
			break
		}
		at = spaceEnd(data, at+1)
	}
	return gaveUp
}

func (p *Picker) array(at, depth int, b *branch) int {
	data := p.data
	var wanted []*branch
	if b != nil {
		wanted = b.next
	}
	if at = spaceEnd(data, at+1); isAt(data, at, ']') {
		return at + 1
	}
	for index := 0; ; index++ {
		var item *branch
		for _, next := range wanted {
			if next.index == index {
				item = next
			}
		}
		at = spaceEnd(data, p.value(at, depth+1, item))
		if isAt(data, at, ']') {
			return at + 1
		} else if !isAt(data, at, ',') {
			return gaveUp
		}
		at = spaceEnd(data, at+1)
	}
}
