package pattern

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
)

// splitter is the kernel of split. Its parts share the storage of the strings.
type splitter struct {
	start searcher
	// separator is empty unless the pattern at hand is a literal.
	separator []byte
	parts     [][]byte
	elements  *vector.Vector
	// pending holds the last few elements, which are added to the vector together.
	pending [256]vector.View
	count   int
}

func (s *splitter) run(args []*vector.Vector, n int, out *vector.Vector) (err error) {
	kernel.Begin(args, n, out)
	s.elements, s.count = out.Children[0], 0
	s.elements.ShareBuffers(args[0])
	texts, patterns, spans := kernel.TextsOf(args[0]), kernel.TextsOf(args[1]), vector.Values[vector.Span](out)
	limits, limitMask := vector.Values[int32](args[2]), args[2].Mask()
	s.separator = appendLiteral(s.separator[:0], patterns.At(0))
	for row := range spans {
		if out.Nulls != nil && out.Nulls[row] {
			continue
		}
		if args[1].Encoding != vector.Constant {
			s.separator = appendLiteral(s.separator[:0], patterns.At(row))
		}
		text, place := texts.Locate(row)
		first, limit := s.elements.Len()+s.count, int(limits[row&limitMask])
		if len(s.separator) > 0 {
			err = s.cutAtSeparators(text, place, limit)
		} else {
			err = s.cutAtMatches(text, place, patterns.At(row), limit)
		}
		if err != nil {
			return err
		}
		spans[row] = vector.Span{Offset: int32(first), Len: int32(s.elements.Len() + s.count - first)}
	}
	s.flush()
	return nil
}

func (s *splitter) cutAtSeparators(text []byte, place kernel.Place, limit int) error {
	for from, parts := 0, 1; from <= len(text); parts++ {
		length := -1
		if parts != limit && len(s.separator) == 1 {
			length = bytes.IndexByte(text[from:], s.separator[0])
		} else if parts != limit {
			length = bytes.Index(text[from:], s.separator)
		}
		if length < 0 {
			length = len(text) - from
		} else if parts > kernel.MaxElements {
			return kernel.CheckElements(int64(parts))
		}
		place.SetView(s.next(), from, length)
		from += length + len(s.separator)
	}
	return nil
}

func (s *splitter) cutAtMatches(text []byte, place kernel.Place, pattern []byte, limit int) (err error) {
	s.parts, err = s.start.split(s.parts[:0], text, pattern, limit)
	for _, part := range s.parts {
		place.SetView(s.next(), cap(text)-cap(part), len(part))
	}
	return err
}

func (s *splitter) next() *vector.View {
	if s.count == len(s.pending) {
		s.flush()
	}
	s.count++
	return &s.pending[s.count-1]
}

func (s *splitter) flush() {
	at := s.elements.Extend(s.count)
	copy(vector.Values[vector.View](s.elements)[at:], s.pending[:s.count])
	s.count = 0
}

var isSpecial = func() (table [256]bool) {
	for _, c := range []byte(`\.+*?()[]{}|^$`) {
		table[c] = true
	}
	return table
}()

// appendLiteral appends the one text that a pattern matches, if that is ASCII and plain to see; or else nothing.
func appendLiteral(dst, pattern []byte) []byte {
	isBracketed := len(pattern) == len("[.]") && pattern[0] == '[' && pattern[2] == ']'
	if isBracketed && strings.IndexByte(".,;:|*+?$ ", pattern[1]) >= 0 {
		return append(dst, pattern[1])
	}
	start := len(dst)
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\' && i+1 < len(pattern) && isSpecial[pattern[i+1]]:
			i++
		case c >= utf8.RuneSelf || isSpecial[c]:
			return dst[:start]
		}
		dst = append(dst, pattern[i])
	}
	return dst
}
