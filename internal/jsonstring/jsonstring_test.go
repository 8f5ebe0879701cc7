package jsonstring

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestIsPlainSeesEveryByte(t *testing.T) {
	for length := range 20 {
		for at := range length {
			for b := range 256 {
				text := []byte(strings.Repeat(" ", length))
				text[at] = byte(b)
				if want := b >= ' ' && b < utf8.RuneSelf && b != '"' && b != '\\'; isPlain(text) != want {
					t.Fatalf("isPlain(%q) is not %v", text, want)
				}
			}
		}
	}
}
