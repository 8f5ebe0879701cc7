package collation

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"github.com/flint/flint/types"
)

// withoutRules holds the locales whose order in Spark package collate lacks, or has in an older form.
const withoutRules = " az bo br ceb dsb ff_Adlm fy gl haw hsb ku ky lkt lv smn tk ug uz wae wo yi "

// libraryTags holds the locales whose rules package collate has under another name, or whose options it must be told.
var libraryTags = map[string]string{
	"bs": "hr", "fr_CAN": "fr-CA-u-kb-true", "nb": "nn", "nb_NOR": "nn", "no": "nn", "sr_Latn": "hr",
	"sr_Latn_BIH": "hr",
	"sr_Latn_SRB": "hr", "th": "th-u-ka-shifted",
}

// Tag returns the language of the collation, which is undetermined if it has none.
func (t Traits) Tag() language.Tag {
	if !t.IsLinguistic() || t.Base == Unicode {
		return language.Und
	} else if tag, ok := libraryTags[t.Base]; ok {
		return language.Make(tag)
	}
	parts := strings.Split(t.Base, "_")
	if country, err := language.ParseRegion(parts[len(parts)-1]); err == nil && len(parts) > 1 {
		parts[len(parts)-1] = country.String()
	}
	return language.Make(strings.Join(parts, "-"))
}

// locale makes the keys of a linguistic collation. It adds what package collate lacks: a level for case alone, upper
// case first, and a language's own script first.
type locale struct {
	// letters gives the first level, which has neither case nor accents. A key is the levels of main, then perhaps the
	// cases, and then the levels of rest, unless that is nil.
	letters, main, rest        *collate.Collator
	buffer                     collate.Buffer
	hasCaseLevel, isUpperFirst bool
	// scripts holds the weights that come before those of other letters.
	scripts *scriptOrder
}

func newLocale(t Traits) (*locale, error) {
	if strings.Contains(withoutRules, " "+t.Base+" ") {
		return nil, types.UnsupportedFeature.Errorf(
			"Flint lacks the rules of the collation %s; UNICODE is the nearest", t.Base)
	}
	tag := t.Tag()
	l := &locale{
		letters:      withStrength(tag, "level1"),
		isUpperFirst: !t.IgnoresCase && (t.Base == "da" || t.Base == "mt"),
	}
	switch {
	case t.IgnoresAccents:
		l.main = l.letters
		l.hasCaseLevel = !t.IgnoresCase
	case l.isUpperFirst:
		l.main = withStrength(tag, "level2")
		l.hasCaseLevel = true
		l.rest = withStrength(tag, "level3")
	case t.IgnoresCase:
		l.main = withStrength(tag, "level2")
	default:
		l.main = withStrength(tag, "level3")
	}
	l.scripts = l.scriptOrderOf(tag)
	return l, nil
}

func withStrength(tag language.Tag, strength string) *collate.Collator {
	tag, _ = tag.SetTypeForKey("ks", strength) // both are well formed
	return collate.New(tag)
}

// keyOf lends a key until the next call.
func (l *locale) keyOf(by *collate.Collator, text []byte) []byte {
	l.buffer.Reset()
	return by.Key(&l.buffer, text)
}

func (l *locale) appendKey(dst, text []byte) []byte {
	if !utf8.Valid(text) {
		text = []byte(string(bytes.Runes(text)))
	}
	dst = l.scripts.appendReordered(dst, l.keyOf(l.main, text))
	if l.hasCaseLevel {
		dst = l.appendCases(append(dst, 0, 0), text)
	}
	if l.rest != nil {
		dst = append(append(dst, 0), l.keyOf(l.rest, text)...)
	}
	return dst
}

// appendCases appends a byte for each weight of the first level, which tells its case.
func (l *locale) appendCases(dst, text []byte) []byte {
	var character [utf8.UTFMax]byte
	for _, r := range string(norm.NFC.Bytes(text)) {
		weight := byte(1)
		if unicode.IsUpper(r) != l.isUpperFirst {
			weight = 2
		}
		if r >= ' ' && r <= '~' {
			dst = append(dst, weight)
			continue
		}
		for key := l.keyOf(l.letters, utf8.AppendRune(character[:0], r)); len(key) > 0; {
			_, key = cutWeight(key)
			dst = append(dst, weight)
		}
	}
	return dst
}

// cutWeight takes a weight of the first level from a key. It is 0 where that level ends.
func cutWeight(key []byte) (weight int, rest []byte) {
	const isLong = 0x80
	switch {
	case len(key) < 2:
		return 0, nil
	case key[0]&isLong == 0:
		return int(key[0])<<8 | int(key[1]), key[2:]
	}
	return int(key[0]&^isLong)<<16 | int(key[1])<<8 | int(key[2]), key[3:]
}

// appendLetters appends the first level of the key of text.
func (l *locale) appendLetters(dst, text []byte) []byte {
	return append(dst, l.keyOf(l.letters, text)...)
}

// letterSize returns the bytes in the first letter of text: with its accents, and with the next if the language takes
// the two for one, as Czech does ch.
func (l *locale) letterSize(text []byte, scratch *[]byte) int {
	size := max(norm.NFC.NextBoundary(text, true), 1)
	if size == len(text) {
		return size
	}
	both := size + max(norm.NFC.NextBoundary(text[size:], true), 1)
	*scratch = l.appendLetters(l.appendLetters((*scratch)[:0], text[:size]), text[size:both])
	if !slices.Equal(*scratch, l.keyOf(l.letters, text[:both])) {
		return both
	}
	return size
}
