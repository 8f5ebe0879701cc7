package text

import (
	"bytes"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "upper(str STRING) STRING", Aliases: "ucase", Traits: declare.Safe,
		Doc: "Changes to upper case.", Examples: "upper('straße') => STRASSE", Kernel: kernel.Append1(kernel.AppendUpper),
	}, declare.Function{
		Sig: "lower(str STRING) STRING", Aliases: "lcase", Traits: declare.Safe,
		Doc: "Changes to lower case.", Examples: "lower('CAFÉ') => café", Kernel: kernel.Append1(kernel.AppendLower),
	}, declare.Function{
		Sig: "initcap(str STRING) STRING", Traits: declare.Safe,
		Doc:      "Puts the first letter, and each one after a space, in title case, and the others in lower case.",
		Examples: "initcap('jean-luc PICARD') => Jean-luc Picard", Kernel: kernel.Append1(appendCapitalized),
	}, declare.Function{
		Sig: "translate(str STRING, from STRING, to STRING) STRING", Traits: declare.Safe,
		Doc:      "Replaces each character of from by the one at its place in to, or removes it if to is too short.",
		Examples: "translate('banana', 'anb', '12') => 12121", Kernel: kernel.Text3(appendTranslated),
	}, declare.Function{
		Sig: "mask(str STRING, upper CONSTANT STRING = 'X', lower CONSTANT STRING = 'x', digit CONSTANT STRING = 'n'" +
			"[, other CONSTANT STRING]) STRING", Traits: declare.Total,
		Doc:      "Replaces each character by the one given for its kind. NULL keeps the characters of a kind.",
		Examples: "mask('Ab-12') => Xx-nn\nmask('Ab-12', NULL, '*') => A*-nn",
		Result: func(call *builtin.Call, _ []types.Type) (types.Type, error) {
			for i := 1; i < len(call.Args); i++ {
				if mask, ok := declare.Text(call, i); ok && utf8.RuneCountInString(mask) != 1 {
					return types.Null, declare.Mismatch(call, "INPUT_SIZE_NOT_ONE", "argument %d must be one character", i+1)
				}
			}
			return types.String, nil
		},
		Kernel: kernel.TextRows(appendMasked),
	}, declare.Function{
		Sig: "soundex(str STRING) STRING", Traits: declare.Safe,
		Doc: "Returns the Soundex code of a word.", Examples: "soundex('Robert') => R163", Kernel: kernel.Append1(appendSoundex),
	}, declare.Function{
		Sig: "char(code BIGINT) STRING", Aliases: "chr", Traits: declare.Safe,
		Doc: "Returns the character with the code point code % 256; a negative code gives none.", Examples: "char(65) => A",
		Kernel: kernel.Loop(func(codes []int64, results []vector.View) {
			for i, code := range codes {
				if code >= 0 {
					results[i] = latin1[code&0xFF]
				}
			}
		}),
	})
}

var latin1 = func() (characters [256]vector.View) {
	for code := range characters {
		characters[code] = vector.MakeView([]byte(string(rune(code))), 0, 0)
	}
	return characters
}()

func appendCapitalized(dst, s []byte) []byte {
	if !kernel.IsASCII(s) {
		for word := range bytes.SplitAfterSeq(s, []byte(" ")) {
			first, size := utf8.DecodeRune(word)
			lower := kernel.AppendLower(nil, word)
			if size > 0 {
				head := utf8.AppendRune(nil, first)
				dst = append(dst, cases.Title(language.Und).Bytes(head)...)
				dst = append(dst, lower[min(len(kernel.AppendLower(nil, head)), len(lower)):]...)
			}
		}
		return dst
	}
	dst = kernel.AppendLower(dst, s)
	for i, c := range dst {
		if c-'a' < 26 && (i == 0 || dst[i-1] == ' ') {
			dst[i] -= 'a' - 'A'
		}
	}
	return dst
}

func appendTranslated(dst, s, from, to []byte) ([]byte, error) {
	for len(s) > 0 {
		character := s[:kernel.CharSize(s)]
		s = s[len(character):]
		if at := bytes.Index(from, character); at >= 0 {
			character = inCharacters.substring(to, kernel.CharCount(from[:at])+1, 1)
		}
		dst = append(dst, character...)
	}
	return dst, nil
}

func appendMasked(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
	for _, c := range string(args[0].Bytes(row)) {
		kind, units := 4, utf16.RuneLen(c)
		switch {
		case units == 2: // Spark masks the two halves of such a character, which are neither letters nor digits
		case unicode.IsUpper(c):
			kind = 1
		case unicode.IsLower(c):
			kind = 2
		case unicode.IsDigit(c):
			kind = 3
		}
		if kind < len(args) && !args[kind].IsNull(row) {
			for range units {
				dst = append(dst, args[kind].Bytes(row)...)
			}
		} else {
			dst = utf8.AppendRune(dst, c)
		}
	}
	return dst, kernel.NullUnless(!args[0].IsNull(row))
}

func appendSoundex(dst, s []byte) []byte {
	const codes, vowel, silent = "0123012-02245501262301-202", '0', '-'
	if len(s) == 0 || s[0]|0x20-'a' >= 26 {
		return append(dst, s...)
	}
	dst = append(dst, s[0]&^0x20)
	previous := codes[dst[0]-'A']
	for _, c := range s[1:] {
		code := byte(vowel)
		if letter := c | 0x20 - 'a'; letter < 26 {
			code = codes[letter]
		}
		if code != silent {
			if code != vowel && code != previous {
				dst = append(dst, code)
			}
			previous = code
		}
	}
	return append(dst, "000"...)[:4]
}
