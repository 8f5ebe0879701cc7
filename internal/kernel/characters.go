package kernel

import (
	"encoding/binary"
	"slices"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// IsASCII reports whether each byte of text is a character.
func IsASCII(text []byte) bool {
	var all uint64
	switch n := len(text); {
	case n >= 8:
		all = binary.LittleEndian.Uint64(text[n-8:]) // overlapping loads spare a loop over the last bytes
		for ; len(text) > 8; text = text[8:] {
			all |= binary.LittleEndian.Uint64(text)
		}
	case n >= 4:
		all = uint64(binary.LittleEndian.Uint32(text) | binary.LittleEndian.Uint32(text[n-4:]))
	case n > 0:
		all = uint64(text[0] | text[n/2] | text[n-1])
	}
	return all&0x8080808080808080 == 0
}

// CharSize returns the bytes in the first character of a text that is not empty. Like Spark, it looks only at the
// first byte.
func CharSize(text []byte) int {
	switch c := text[0]; {
	case c < 0xC2 || c > 0xF4:
		return 1
	case c < 0xE0:
		return min(2, len(text))
	case c < 0xF0:
		return min(3, len(text))
	}
	return min(4, len(text))
}

// CharCount returns the number of characters in text.
func CharCount(text []byte) int {
	if IsASCII(text) {
		return len(text)
	}
	count := 0
	for ; len(text) > 0; text = text[CharSize(text):] {
		count++
	}
	return count
}

// CharOffset returns the bytes that the first count characters take, or all of them if there are fewer.
func CharOffset(text []byte, count int) int {
	if count = min(max(count, 0), len(text)); IsASCII(text[:count]) {
		return count
	}
	at := 0
	for ; count > 0 && at < len(text); count-- {
		at += CharSize(text[at:])
	}
	return at
}

// AppendUpper appends text in upper case.
func AppendUpper(dst, text []byte) []byte {
	if !IsASCII(text) {
		return appendCased(dst, text, cases.Upper(language.Und))
	}
	return appendFlipped(dst, text, 'a')
}

// AppendLower appends text in lower case.
func AppendLower(dst, text []byte) []byte {
	if !IsASCII(text) {
		return appendCased(dst, text, cases.Lower(language.Und))
	}
	return appendFlipped(dst, text, 'A')
}

// appendCased makes room for the longest result first: a caser that is resumed forgets that it is inside a word.
func appendCased(dst, text []byte, caser cases.Caser) []byte {
	dst = slices.Grow(dst, 3*len(text))
	size, _, _ := caser.Transform(dst[len(dst):cap(dst)], text, true)
	return dst[:len(dst)+size]
}

// appendFlipped changes the case of the 26 letters from first on, in a text that is ASCII.
func appendFlipped(dst, text []byte, first byte) []byte {
	n := len(text)
	dst = slices.Grow(dst, n)[:len(dst)+n]
	added := dst[len(dst)-n:]
	// Adding to an ASCII byte carries into its top bit exactly if the byte is at least some letter.
	const each = 0x0101010101010101
	toFirst, toEnd := uint64(0x80-first)*each, uint64(0x80-first-26)*each
	flip := func(word uint64) uint64 { return word ^ ((word+toFirst)&^(word+toEnd)&(0x80*each))>>2 }
	order := binary.LittleEndian
	switch {
	case n >= 8:
		for at := 0; at < n-8; at += 8 {
			order.PutUint64(added[at:], flip(order.Uint64(text[at:])))
		}
		order.PutUint64(added[n-8:], flip(order.Uint64(text[n-8:])))
	case n >= 4:
		order.PutUint32(added, uint32(flip(uint64(order.Uint32(text)))))
		order.PutUint32(added[n-4:], uint32(flip(uint64(order.Uint32(text[n-4:])))))
	default:
		for i, c := range text {
			added[i] = byte(flip(uint64(c)))
		}
	}
	return dst
}

// UTF16Length returns the length that Java gives text, in which a character beyond U+FFFF counts twice.
func UTF16Length(text []byte) (length int) {
	for ; len(text) > 0; length++ {
		size := CharSize(text)
		text, length = text[size:], length+size/4
	}
	return length
}

// AppendUpperHex appends two hexadecimal digits for each byte.
func AppendUpperHex(dst, data []byte) []byte {
	const digits = "0123456789ABCDEF"
	for _, b := range data {
		dst = append(dst, digits[b>>4], digits[b&15])
	}
	return dst
}
