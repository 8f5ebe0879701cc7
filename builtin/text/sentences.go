package text

import (
	"regexp"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "sentences(str STRING[, language STRING][, country STRING]) ARRAY<ARRAY<STRING>>",
		Doc: "Cuts str into sentences, and those into words. The rules are the same for every language, and text in a " +
			"script that has no spaces is refused.",
		Examples: "sentences('Hi there! It is well-known.') => [[Hi, there], [It, is, well-known]]",
		Kernel:   kernel.CollectionRows(appendSentences),
	})
}

// prose holds the rules of Java's BreakIterator. A sentence ends with the group that has matched.
var prose = sync.OnceValue(func() (p struct{ sentenceEnd, word, unspaced *regexp.Regexp }) {
	const (
		closers, space = `\p{Pe}\p{Pf}"'`, `[\t\n\f\r\p{Zs}]`
		letters        = `(?:\pL[\pL\pM]*(?:[\p{Pd}\p{Pc}"'.]\pL[\pL\pM]*)*)`
		number         = `(?:\pN+(?:["',.]\pN+)*)`
	)
	p.sentenceEnd = regexp.MustCompile(`([!?][!?.` + closers + `]*` + space + `*|\x{2029})|(\.[.` + closers + `]*` + space +
		`+)[\p{Lu}\p{Lt}\p{Lo}]|(\.[.` + closers + `]*` + space + `*)[^\pL\pN\s\p{Zs}!?.,` + closers + `]+\pL`)
	p.word = regexp.MustCompile(`(?:` + letters + `|[\p{Sc}#.])?(?:` + number + letters + `)*(?:` + number + `[%&¢‰]?)?`)
	p.unspaced = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]`)
	return p
})

func appendSentences(args []*vector.Vector, row int, out *vector.Vector) error {
	text, rules, words := args[0].Bytes(row), prose(), out.Children[0].Children[0]
	if args[0].IsNull(row) {
		return kernel.ErrNull
	} else if rules.unspaced.Match(text) {
		return types.UnsupportedFeature.Errorf("sentences cannot find the words of Chinese, Japanese or Thai")
	}
	for len(text) > 0 {
		end, first := len(text), words.Len()
		if found := rules.sentenceEnd.FindSubmatchIndex(text); found != nil {
			end = max(found[3], found[5], found[7])
		}
		for _, word := range rules.word.FindAll(text[:end], -1) {
			if r, _ := utf8.DecodeRune(word); unicode.IsLetter(r) || unicode.IsDigit(r) {
				words.AppendBytes(word)
			}
		}
		vector.AppendValue(out.Children[0], vector.Span{Offset: int32(first), Len: int32(words.Len() - first)})
		text = text[end:]
	}
	return nil
}
