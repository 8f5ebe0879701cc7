package pattern

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
)

// literalOf returns the one text that a pattern matches, if that is plain to see and is ASCII; and otherwise nil.
func literalOf(pattern string) (literal []byte) {
	const special = `\.+*?()[]{}|^$`
	if len(pattern) == len("[.]") && pattern[0] == '[' && pattern[2] == ']' && strings.Contains(".,;:|*+?$ ", pattern[1:2]) {
		return []byte{pattern[1]}
	}
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\' && i+1 < len(pattern) && strings.IndexByte(special, pattern[i+1]) >= 0:
			i++
		case c >= utf8.RuneSelf || strings.IndexByte(special, c) >= 0:
			return nil
		}
		literal = append(literal, pattern[i])
	}
	return literal
}

// splittingAt is split for a literal separator. The parts share the storage of the strings.
func splittingAt(separator []byte) kernel.Func {
	pending := make([]vector.View, 0, 256)
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		kernel.Begin(args, n, out)
		texts, spans, elements := kernel.TextsOf(args[0]), vector.Values[vector.Span](out), out.Children[0]
		elements.ShareBuffers(args[0])
		limits, limitMask := vector.Values[int32](args[2]), args[2].Mask()
		parts, total := pending, int32(0)
		for row := range spans {
			if out.Nulls != nil && out.Nulls[row] {
				continue
			}
			text, place := texts.Locate(row)
			count, limit := int32(0), limits[row&limitMask]
			for from := 0; from <= len(text); {
				count++
				length := -1
				if count != limit {
					length = index(text[from:], separator)
				}
				if length < 0 {
					length = len(text) - from
				}
				if len(parts) == cap(parts) {
					if err := kernel.CheckElements(int64(count)); err != nil {
						return err
					}
					appendViews(elements, parts)
					parts = parts[:0]
				}
				parts = parts[:len(parts)+1]
				place.SetView(&parts[len(parts)-1], from, length)
				from += length + len(separator)
			}
			spans[row] = vector.Span{Offset: total, Len: count}
			total += count
		}
		appendViews(elements, parts)
		return nil
	}
}

func index(text, separator []byte) int {
	if len(separator) == 1 {
		return bytes.IndexByte(text, separator[0])
	}
	return bytes.Index(text, separator)
}

func appendViews(v *vector.Vector, views []vector.View) {
	at := v.Extend(len(views))
	copy(vector.Values[vector.View](v)[at:], views)
}
