package jsonstring

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"strings"
	"unicode/utf8"
)

// The characters that have a short escape, and the letter of each.
const (
	escaped       = "\"\\\b\f\n\r\t"
	escapeLetters = `"\bfnrt`
)

// PlainEnd returns the position of the next quote, backslash or control character. It looks at eight bytes at a time.
func PlainEnd(data []byte, at int, quote byte) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(data); at += 8 {
		word := binary.LittleEndian.Uint64(data[at:])
		quotes, slashes := word^(ones*uint64(quote)), word^(ones*'\\')
		if hits := ((quotes-ones)&^quotes | (slashes-ones)&^slashes | (word-ones*' ')&^word) & tops; hits != 0 {
			return at + bits.TrailingZeros64(hits)/8
		}
	}
	for at < len(data) && data[at] != quote && data[at] != '\\' && data[at] >= ' ' {
		at++
	}
	return at
}

// isPlain reports whether a text is ASCII and needs no escape.
func isPlain(value []byte) bool {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	// In ASCII, the lowest byte that borrows is a quote, a backslash or a control character.
	marks := func(word uint64) uint64 {
		quotes, slashes := word^(ones*'"'), word^(ones*'\\')
		return word | (quotes - ones) | (slashes - ones) | (word - ones*' ')
	}
	order, n := binary.LittleEndian, len(value)
	switch {
	case n >= 8:
		all := marks(order.Uint64(value[n-8:]))
		for ; len(value) > 8; value = value[8:] {
			all |= marks(order.Uint64(value))
		}
		return all&tops == 0
	case n >= 4:
		return marks(uint64(order.Uint32(value))<<32|uint64(order.Uint32(value[n-4:])))&tops == 0
	}
	const spaces = 0x2020202020 << 24
	return n == 0 || marks(spaces|uint64(value[0])<<16|uint64(value[n/2])<<8|uint64(value[n-1]))&tops == 0
}

// Append appends a text in quotes. Bytes that are not UTF-8 are replaced.
func Append(dst, value []byte) []byte {
	if isPlain(value) {
		return append(append(append(dst, '"'), value...), '"')
	}
	if !utf8.Valid(value) {
		value = bytes.ToValidUTF8(value, []byte(string(utf8.RuneError)))
	}
	for dst = append(dst, '"'); ; {
		end := PlainEnd(value, 0, '"')
		if dst = append(dst, value[:end]...); end == len(value) {
			return append(dst, '"')
		}
		if at := strings.IndexByte(escaped, value[end]); at >= 0 {
			dst = append(dst, '\\', escapeLetters[at])
		} else {
			dst = fmt.Appendf(dst, `\u%04X`, value[end])
		}
		value = value[end+1:]
	}
}
