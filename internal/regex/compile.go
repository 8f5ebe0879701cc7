package regex

import (
	"errors"
	"slices"
	"unicode/utf8"
)

// maxSteps bounds a program, in which a counted repeat of a group is written out.
const maxSteps = 100_000

// op is the kind of a node, and of the step that it becomes.
type op uint8

const (
	opSet       op = iota // one character
	opText                // several given characters
	opRepeat              // as a step, a greedy run of one set
	opSplit               // alternatives; as a step, goes on and then tries the target
	opSave                // a group; as a step, notes the position in a slot
	opAnchor              // a test of the position
	opResume              // \G
	opReference           // the text of a group again
	opGrapheme            // \X
	opLook                // look-around; the steps up to the target are its body
	opAtomic              // likewise, a body that gives nothing back
	opSequence            // only a node
	opJump                // only steps from here on
	opPrefer              // tries the target and then goes on
	opStall               // goes to the target if the position is that in a slot
	opDone
)

// node is a part of a pattern. Each op uses only a few fields.
type node struct {
	op                             op
	parts                          []*node
	set                            *set
	text                           []byte // if the node matches just that, which is ASCII
	anchor                         anchor
	least, most, group             int
	lazy, negated, behind, isStart bool
	isLineBreak                    bool // \R
	flags                          flags
}

type step struct {
	op           op
	target, slot int
	*node
	// For a repeat, follows marks the bytes that the next steps can start with. It isFinal if no ASCII byte of its set
	// is among them, so that it need not give any back.
	follows *[256]bool
	isFinal bool
}

// maxStudiedSteps bounds the programs in which it is found what follows each repeat, which takes quadratic time.
const maxStudiedSteps = 200

var anyByte = [256]bool(slices.Repeat([]bool{true}, 256))

// Pattern is a compiled expression. It never changes, so goroutines may share it.
type Pattern struct {
	steps         []step
	groups, slots int
	names         map[string]int
	hasReferences bool
	// starts marks the bytes that a match can start with. It is all of them if a match can be empty.
	starts      [256]bool
	onlyAtStart bool
	// Every match starts with prefix, and holds required. With isPlain, it is just the prefix.
	prefix, required []byte
	isPlain          bool
}

// Compile reads a pattern.
func Compile(text string) (*Pattern, error) {
	parser := parser{rest: unquote(text), names: map[string]int{}}
	root := parser.alternatives()
	if parser.failIf(parser.rest != "", "a ) closes no group"); parser.err != nil {
		return nil, parser.err
	}
	p := &Pattern{groups: parser.groups, slots: 2*parser.groups + 2, names: parser.names}
	p.emit(root)
	if p.add(opDone, nil) > maxSteps {
		return nil, errors.New("it is too large once its repeats are written out")
	}
	p.onlyAtStart = p.steps[0].op == opAnchor && p.steps[0].isStart
	if len(root.parts) == 1 && len(root.parts[0].parts) > 0 {
		sequence := root.parts[0].parts
		p.prefix, p.isPlain = sequence[0].text, len(sequence) == 1 && sequence[0].text != nil
		for _, part := range sequence[1:] {
			if len(part.text) > max(len(p.required), len(p.prefix)/2, 2) && !p.onlyAtStart {
				p.required = part.text
			}
		}
	}
	p.markStarts(&p.starts, 0, make([]bool, len(p.steps)))
	for i := range p.steps {
		if p.steps[i].op == opRepeat {
			p.studyRepeat(i)
		}
	}
	return p, nil
}

func (p *Pattern) studyRepeat(at int) {
	s := &p.steps[at]
	if len(p.steps) > maxStudiedSteps {
		s.follows = &anyByte
		return
	}
	s.follows, s.isFinal = new([256]bool), true
	p.markStarts(s.follows, at+1, make([]bool, len(p.steps)))
	for b, follows := range s.follows {
		if follows && s.set.ascii[b] {
			s.isFinal = false
		}
	}
}

// Groups returns the number of capturing groups.
func (p *Pattern) Groups() int { return p.groups }

// Named returns the number of a named group, or 0.
func (p *Pattern) Named(name []byte) int { return p.names[string(name)] }

func (p *Pattern) add(op op, n *node) int {
	p.steps = append(p.steps, step{op: op, node: n})
	return len(p.steps) - 1
}

func (p *Pattern) addSlot(op op, slot int) int {
	p.steps = append(p.steps, step{op: op, slot: slot})
	return len(p.steps) - 1
}

// land makes some steps lead to the next one that is added.
func (p *Pattern) land(steps ...int) {
	for _, at := range steps {
		p.steps[at].target = len(p.steps)
	}
}

func (p *Pattern) emit(n *node) {
	switch n.op {
	case opSequence:
		for _, part := range n.parts {
			p.emit(part)
		}
	case opSplit:
		var exits []int
		for _, part := range n.parts[:len(n.parts)-1] {
			split := p.add(opSplit, nil)
			p.emit(part)
			exits = append(exits, p.add(opJump, nil))
			p.land(split)
		}
		p.emit(n.parts[len(n.parts)-1])
		p.land(exits...)
	case opSave:
		p.addSlot(opSave, 2*n.group)
		p.emit(n.parts[0])
		p.addSlot(opSave, 2*n.group+1)
	case opLook, opAtomic:
		start := p.add(n.op, &node{negated: n.negated, behind: n.behind, most: n.parts[0].longest()})
		p.emit(n.parts[0])
		p.add(opDone, nil)
		p.land(start)
	case opRepeat:
		p.emitRepeat(n)
	default:
		p.hasReferences = p.hasReferences || n.op == opReference
		p.add(n.op, n)
	}
}

func (p *Pattern) emitRepeat(n *node) {
	body, choice := n.parts[0], opSplit
	if n.lazy {
		choice = opPrefer
	} else if body.op == opSet {
		p.add(opRepeat, &node{set: body.set, least: n.least, most: n.most})
		return
	}
	for i := 0; i < n.least && len(p.steps) <= maxSteps; i++ {
		p.land(p.add(opJump, nil)) // so that even an empty body counts towards the limit
		p.emit(body)
	}
	var exits []int
	for i := n.least; i < n.most && len(p.steps) <= maxSteps; i++ {
		top, slot := p.add(choice, nil), p.slots
		p.slots++
		p.addSlot(opSave, slot)
		p.emit(body)
		if exits = append(exits, top, p.addSlot(opStall, slot)); n.most == unbounded {
			p.steps = append(p.steps, step{op: opJump, target: top})
			break
		}
	}
	p.land(exits...)
}

// longest returns the most characters that a node can take.
func (n *node) longest() (most int) {
	switch n.op {
	case opSet:
		return 1
	case opText:
		return len(n.text)
	case opReference, opGrapheme:
		return unbounded
	case opLook:
		return 0
	case opRepeat:
		return min(n.most*n.parts[0].longest(), unbounded)
	}
	for _, part := range n.parts {
		if n.op == opSplit {
			most = max(most, part.longest())
		} else {
			most = min(most+part.longest(), unbounded)
		}
	}
	return most
}

// markStarts marks the bytes that the steps from one on can start with.
func (p *Pattern) markStarts(starts *[256]bool, at int, seen []bool) {
	for ; !seen[at]; at++ {
		seen[at] = true
		switch s := &p.steps[at]; s.op {
		case opSet, opRepeat:
			for b := range starts {
				starts[b] = starts[b] || b >= utf8.RuneSelf || s.set.ascii[b]
			}
			if s.op == opSet || s.least > 0 {
				return
			}
		case opText:
			starts[s.text[0]] = true
			return
		case opSplit, opPrefer, opStall:
			p.markStarts(starts, s.target, seen)
		case opJump, opLook:
			at = s.target - 1
		case opDone, opReference, opGrapheme:
			for b := range starts {
				starts[b] = true
			}
			return
		}
	}
}
