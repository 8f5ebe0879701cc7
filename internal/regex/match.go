package regex

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// ErrTooCostly ends a search that has taken MaxWork steps, or would hold too many choices open.
var ErrTooCostly = errors.New("the search takes too many steps")

const (
	// MaxWork is the most steps that the searches of one text may take.
	MaxWork = 1 << 31
	// checkEvery is the number of steps between looks at the context.
	checkEvery  = 1 << 16
	maxChoices  = 1 << 23
	maxMemoBits = 1 << 29
)

// choice is a way on that is yet to be tried: a step at a position or, after a repeat, at those before it back to
// first. If the step is negative, it is instead the value at that a slot gets back.
type choice struct{ step, at, first int32 }

// Matcher finds the matches of a pattern in a text, one after the other. It serves one goroutine.
type Matcher struct {
	*Pattern
	ctx     context.Context
	text    []byte
	slots   []int
	choices []choice
	// next is where the following search starts, and resume where the last match ended.
	next, resume int
	// work counts steps. pause is its value at the next check, and cleared that when failed was last set up.
	work, pause, cleared int64
	// failed has a bit for each step and position that a search has been at. It is empty until the search is slow.
	failed []uint64
	err    error
}

// NewMatcher returns a matcher whose searches end with an error when the context does.
func NewMatcher(ctx context.Context, p *Pattern) *Matcher {
	return &Matcher{Pattern: p, ctx: ctx, slots: make([]int, p.slots)}
}

// Reset starts on a text.
func (m *Matcher) Reset(text []byte) {
	m.text, m.next, m.resume, m.err = text, 0, 0, nil
	m.work, m.pause, m.cleared = 0, checkEvery, 0
}

// Err returns what cut the searches of this text short, if anything did.
func (m *Matcher) Err() error { return m.err }

// Bounds returns where the match starts and ends.
func (m *Matcher) Bounds() (start, end int) { return m.slots[0], m.slots[1] }

// Group returns the text of a group of the match, which is empty if the group took no part. Group 0 is the whole.
func (m *Matcher) Group(group int) []byte {
	if start, end := m.slots[2*group], m.slots[2*group+1]; start >= 0 && end >= start {
		return m.text[start:end]
	}
	return m.text[:0]
}

// Find moves to the next match, and reports whether there is one.
func (m *Matcher) Find() bool {
	for i := range m.slots {
		m.slots[i] = -1
	}
	m.failed, m.choices = m.failed[:0], m.choices[:0]
	if m.next == 0 && m.required != nil && !bytes.Contains(m.text, m.required) {
		m.next = len(m.text) + 1
	}
	for at := m.next; at <= len(m.text) && m.err == nil && (at == 0 || !m.onlyAtStart); at = m.after(at) {
		if at = m.candidate(at); at < 0 {
			break
		}
		end := at + len(m.prefix)
		if !m.isPlain {
			end = m.run(0, at, -1)
		}
		if end >= 0 {
			m.slots[0], m.slots[1], m.resume, m.next = at, end, end, max(end, m.after(at))
			return true
		}
	}
	m.next = len(m.text) + 1
	return false
}

// candidate returns the first position from one on at which a match may start, or -1.
func (m *Matcher) candidate(at int) int {
	if m.prefix != nil {
		if skipped := bytes.Index(m.text[at:], m.prefix); skipped >= 0 {
			return at + skipped
		}
		return -1
	}
	for text, starts := m.text, &m.starts; at < len(text) && !starts[text[at]]; {
		at++
	}
	return at
}

// after returns the position of the next character, which at the end is beyond the text.
func (m *Matcher) after(at int) int {
	if at >= len(m.text) || m.text[at] < utf8.RuneSelf {
		return at + 1
	}
	_, size := utf8.DecodeRune(m.text[at:])
	return at + size
}

// run returns where the steps from first on stop matching, or -1. That has to be at end, unless end is negative.
func (m *Matcher) run(first, at, end int) int {
	base, steps, text := len(m.choices), m.steps, m.text
	for i := first; ; {
		if m.work++; m.work >= m.pause && !m.check() {
			return -1
		}
		s, ok := &steps[i], first > 0 || len(m.failed) == 0 || m.isNew(i, at)
		if i++; ok {
			switch s.op {
			case opSet:
				size := 1
				if at >= len(text) || !s.set.ascii[text[at]] {
					size = s.set.size(text, at)
				}
				at, ok = at+size, size > 0
			case opText:
				at, ok = at+len(s.text), bytes.HasPrefix(text[at:], s.text)
				m.work += int64(len(s.text) / 16)
			case opRepeat:
				at, ok = m.repeat(s, i, at)
			case opSplit:
				m.choices = append(m.choices, choice{int32(s.target), int32(at), int32(at)})
			case opPrefer:
				m.choices, i = append(m.choices, choice{int32(i), int32(at), int32(at)}), s.target
			case opJump:
				i = s.target
			case opSave:
				// There is nothing to undo if failing from here ends the search.
				if first > 0 || len(m.choices) > 0 || !m.onlyAtStart {
					m.choices = append(m.choices, choice{step: int32(^s.slot), at: int32(m.slots[s.slot])})
				}
				m.slots[s.slot] = at
			case opStall:
				if m.slots[s.slot] == at {
					i = s.target
				}
			case opAnchor:
				ok = s.isStart && at == 0 || s.anchor(text, at)
			case opResume:
				ok = at == m.resume
			case opReference:
				at, ok = m.reference(s, at)
			case opGrapheme:
				at, ok = m.grapheme(at)
			case opLook:
				ok, i = m.look(s, i, at) != s.negated, s.target
			case opAtomic:
				at, i = m.run(i, at, -1), s.target
				ok = at >= 0
			case opDone:
				if first == 0 {
					return at
				}
				if ok = end < 0 || at == end; ok {
					m.commit(base)
					return at
				}
			}
		}
		if !ok {
			if i, at = m.backtrack(base); i < 0 || m.err != nil {
				return -1
			}
		}
	}
}

// commit drops the choices of a body that has matched, but keeps what undoes its groups.
func (m *Matcher) commit(base int) {
	for _, c := range m.choices[base:] {
		if c.step < 0 {
			m.choices[base] = c
			base++
		}
	}
	m.choices = m.choices[:base]
}

func (m *Matcher) backtrack(base int) (step, at int) {
	for len(m.choices) > base {
		top := &m.choices[len(m.choices)-1]
		step, at = int(top.step), int(top.at)
		if step >= 0 && top.at > top.first {
			at = m.retreat(m.steps[step-1].follows, int(top.first), at)
			if at > int(top.first) {
				top.at = int32(at)
				return step, at
			} else if at < 0 {
				m.choices = m.choices[:len(m.choices)-1]
				continue
			}
		}
		if m.choices = m.choices[:len(m.choices)-1]; step >= 0 {
			return step, at
		}
		m.slots[^step] = at
	}
	return -1, 0
}

// retreat returns the last character before a position, from first on, whose first byte is marked; or -1.
func (m *Matcher) retreat(marked *[256]bool, first, at int) int {
	for run := m.text[first:at]; len(run) > 0; {
		size := 1
		if run[len(run)-1] >= utf8.RuneSelf {
			_, size = utf8.DecodeLastRune(run)
		}
		start := len(run) - size
		if marked[run[start]] {
			return first + start
		}
		run = run[:start]
	}
	return -1
}

func (m *Matcher) repeat(s *step, next, at int) (int, bool) {
	count, rest, ascii := 0, m.text[at:], &s.set.ascii
	for rest = rest[:min(len(rest), s.most)]; count < len(rest) && ascii[rest[count]]; {
		count++
	}
	first, isFinal := at+min(count, s.least), s.isFinal
	at += count
	for ; count < s.most && at < len(m.text) && (m.text[at] >= utf8.RuneSelf || ascii[m.text[at]]); count++ {
		size := s.set.size(m.text, at)
		if size == 0 {
			break
		} else if at += size; count < s.least {
			first = at
		}
		isFinal = false
	}
	m.work += int64(count)
	if count > s.least && !isFinal {
		m.choices = append(m.choices, choice{int32(next), int32(at), int32(first)})
	}
	return at, count >= s.least && (at == len(m.text) || s.follows[m.text[at]])
}

func (m *Matcher) reference(s *step, at int) (int, bool) {
	if s.group > m.groups || m.slots[2*s.group+1] < 0 {
		return at, false
	}
	group := m.Group(s.group)
	found := m.text[at:min(at+len(group), len(m.text))]
	m.work += int64(len(found))
	return at + len(found), bytes.Equal(found, group) || s.flags&anyCase != 0 && bytes.EqualFold(found, group)
}

func (m *Matcher) grapheme(at int) (int, bool) {
	cluster, _, _, _ := uniseg.FirstGraphemeCluster(m.text[at:], -1)
	m.work += int64(len(cluster))
	return at + len(cluster), len(cluster) > 0
}

func (m *Matcher) look(s *step, body, at int) bool {
	if !s.behind {
		return m.run(body, at, -1) >= 0
	}
	for start, count := at, 0; m.run(body, start, at) < 0; count++ {
		_, size := utf8.DecodeLastRune(m.text[:start])
		if start -= size; size == 0 || count == s.most || m.err != nil {
			return false
		}
	}
	return true
}

func (m *Matcher) isNew(step, at int) bool {
	bit := at*len(m.steps) + step
	word, mask := &m.failed[bit/64], uint64(1)<<(bit%64)
	isNew := *word&mask == 0
	*word |= mask
	return isNew
}

// check reports whether the search may go on.
func (m *Matcher) check() bool {
	m.pause = m.work + checkEvery
	if m.err = context.Cause(m.ctx); m.err == nil && (m.work > MaxWork || len(m.choices) > maxChoices) {
		m.err = ErrTooCostly
	}
	// With back references, what follows a position depends on how it was reached. The bits are cleared only once the
	// work outweighs that.
	if bits := (len(m.text) + 1) * len(m.steps); len(m.failed) == 0 && !m.hasReferences && bits <= maxMemoBits &&
		m.work-m.cleared > int64(bits) {
		m.failed, m.cleared = slices.Grow(m.failed, bits/64+1)[:bits/64+1], m.work
		clear(m.failed)
	}
	return m.err == nil
}

// Text returns the text that is searched.
func (m *Matcher) Text() []byte { return m.text }
