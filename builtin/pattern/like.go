package pattern

import (
	"bytes"
	"unicode/utf8"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(
		liking("like", "Tells whether str matches a pattern, in which % is any text and _ any one character.",
			"'banana' LIKE 'b%n_' => true\n'50%' LIKE '%!%' ESCAPE '!' => true", false),
		liking("ilike", "Is like, without regard to case.", "'Banana' ILIKE 'b%A' => true", true),
	)
}

func liking(name, doc, examples string, anyCase bool) declare.Function {
	return declare.Function{
		Sig: name + `(str STRING, pattern STRING, escape CONSTANT STRING = '\') BOOLEAN`, Doc: doc, Examples: examples,
		Traits: declare.Strict,
		Result: func(call *builtin.Call, _ []types.Type) (types.Type, error) {
			if escape, _ := declare.Text(call, 2); len(call.Args) == 3 && utf8.RuneCountInString(escape) != 1 {
				return types.Null, types.ErrorClass("INVALID_ESCAPE_CHAR").Errorf("the escape of %s must be one character", name)
			}
			return types.Boolean, nil
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) { return likeKernel(call, anyCase), nil },
	}
}

func likeKernel(call *builtin.Call, anyCase bool) kernel.Func {
	escapeText, _ := declare.Text(call, 2)
	escape, _ := utf8.DecodeRuneInString(escapeText)
	compile := kernel.Cached(func(text string) (*likePattern, error) {
		if anyCase {
			text = string(kernel.AppendLower(nil, []byte(text)))
		}
		return compileLike(text, escape)
	})
	if text, ok := declare.Text(call, 1); ok && !anyCase {
		if p, err := compile([]byte(text)); err == nil {
			return kernel.Unary(p.matchAll)
		}
	}
	var lower []byte
	return kernel.Strict2(func(s, text []byte) (bool, error) {
		if anyCase {
			lower = kernel.AppendLower(lower[:0], s)
			s = lower
		}
		p, err := compile(text)
		return err == nil && p.matches(s), err
	})
}

// likePattern is a pattern cut at each %. The first piece is matched at the start, and the last at the end.
type likePattern struct{ pieces []piece }

// piece is the literals that stand around and between the _ of a part of a pattern.
type piece struct {
	literals   [][]byte
	characters int
}

func compileLike(text string, escape rune) (*likePattern, error) {
	pieces, escaped := []piece{{literals: [][]byte{nil}}}, false
	for _, c := range text {
		last := &pieces[len(pieces)-1]
		switch {
		case escaped && c != '%' && c != '_' && c != escape:
			return nil, types.ErrorClass("INVALID_FORMAT.ESC_IN_THE_MIDDLE").Errorf(
				"the pattern %q has its escape character before %q, which needs none", text, c)
		case !escaped && c == escape:
			escaped = true
			continue
		case !escaped && c == '%':
			pieces = append(pieces, piece{literals: [][]byte{nil}})
			continue
		case !escaped && c == '_':
			last.literals = append(last.literals, nil)
		default:
			literal := &last.literals[len(last.literals)-1]
			*literal = utf8.AppendRune(*literal, c)
		}
		last.characters, escaped = last.characters+1, false
	}
	if escaped {
		return nil, types.ErrorClass("INVALID_FORMAT.ESC_AT_THE_END").Errorf("the pattern %q ends in its escape character", text)
	}
	return &likePattern{pieces}, nil
}

// matchAll rules most rows out by the first bytes, which a view holds, if the pattern starts with a literal.
func (p *likePattern) matchAll(in, out *vector.Vector) error {
	kernel.Begin([]*vector.Vector{in}, in.Len(), out)
	head := p.pieces[0].literals[0]
	head = head[:min(len(head), 4)]
	prefix, mask := vector.MakeView(head, 0, 0).Prefix, vector.MakeView([]byte{255, 255, 255, 255}[:len(head)], 0, 0).Prefix
	views, results := vector.Values[vector.View](in), vector.Values[bool](out)
	for i := range views {
		results[i] = views[i].Prefix&mask == prefix && p.matches(views[i].Bytes(in.Buffers))
	}
	return nil
}

func (p *likePattern) matches(s []byte) bool {
	s, ok := p.pieces[0].cutPrefix(s)
	last := len(p.pieces) - 1
	if !ok || last == 0 {
		return ok && len(s) == 0
	}
	for i := 1; i < last; i++ {
		if s, ok = p.pieces[i].cutThrough(s); !ok {
			return false
		}
	}
	end := &p.pieces[last]
	if len(end.literals) == 1 {
		return bytes.HasSuffix(s, end.literals[0])
	}
	_, ok = end.cutPrefix(s[kernel.CharOffset(s, kernel.CharCount(s)-end.characters):])
	return ok
}

func (p *piece) cutPrefix(s []byte) (rest []byte, ok bool) {
	for i, literal := range p.literals {
		if i > 0 {
			if len(s) == 0 {
				return nil, false
			}
			s = s[kernel.CharSize(s):]
		}
		if len(literal) > 0 {
			if s, ok = bytes.CutPrefix(s, literal); !ok {
				return nil, false
			}
		}
	}
	return s, true
}

// cutThrough returns what follows the first match. No later one could leave more for the remaining pieces.
func (p *piece) cutThrough(s []byte) (rest []byte, ok bool) {
	for {
		at := bytes.Index(s, p.literals[0])
		if at < 0 {
			return nil, false
		} else if len(p.literals) == 1 {
			return s[at+len(p.literals[0]):], true
		}
		s = s[at:]
		if rest, ok = p.cutPrefix(s); ok || len(s) == 0 {
			return rest, ok
		}
		s = s[kernel.CharSize(s):]
	}
}
