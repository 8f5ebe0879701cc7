package collation

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/types"
)

// The bases that are not locales.
const (
	Binary    = "UTF8_BINARY"
	LowerCase = "UTF8_LCASE"
	Unicode   = "UNICODE"
)

// Traits are the parts of a collation's name.
type Traits struct {
	// Base is Binary, LowerCase, Unicode, or a locale such as sr_Cyrl_SRB.
	Base                                     string
	IgnoresCase, IgnoresAccents, TrimsSpaces bool
}

// TraitsOf takes apart a name as Type.Collation writes it.
func TraitsOf(name string) Traits {
	var t Traits
	name, t.TrimsSpaces = strings.CutSuffix(name, "_RTRIM")
	name, t.IgnoresAccents = strings.CutSuffix(name, "_AI")
	t.Base, t.IgnoresCase = strings.CutSuffix(name, "_CI")
	t.IgnoresCase = t.IgnoresCase || t.Base == LowerCase
	return t
}

// IsLinguistic reports whether the collation follows the Unicode Collation Algorithm.
func (t Traits) IsLinguistic() bool { return t.Base != Binary && t.Base != LowerCase }

// Collator makes keys and finds parts of strings, for one goroutine.
type Collator struct {
	Traits
	// locale is nil unless the collation is linguistic.
	locale *locale
	search search
}

// New returns a collator for a name as Type.Collation writes it.
func New(name string) (*Collator, error) {
	if name == types.IndeterminateString.Collation() {
		return nil, types.ErrorClass("INDETERMINATE_COLLATION").Errorf(
			"a string that mixes collations cannot be compared; choose one with COLLATE")
	}
	c := &Collator{Traits: TraitsOf(name)}
	if !c.IsLinguistic() {
		return c, nil
	}
	var err error
	c.locale, err = newLocale(c.Traits)
	return c, err
}

// Trimmed returns text without its trailing spaces, if the collation ignores them.
func (c *Collator) Trimmed(text []byte) []byte {
	if c.TrimsSpaces {
		return bytes.TrimRight(text, " ")
	}
	return text
}

// AppendKey appends the key of text.
func (c *Collator) AppendKey(dst, text []byte) []byte {
	return c.AppendUntrimmedKey(dst, c.Trimmed(text))
}

// AppendUntrimmedKey is AppendKey for a part of a string, in which trailing spaces always count.
func (c *Collator) AppendUntrimmedKey(dst, text []byte) []byte {
	switch {
	case c.locale != nil:
		return c.locale.appendKey(dst, text)
	case c.Base == LowerCase:
		return appendFolded(dst, text)
	}
	return append(dst, text...)
}

// appendFolded lowers each character whatever stands around it, so the two small sigmas are one.
func appendFolded(dst, text []byte) []byte {
	if kernel.IsASCII(text) {
		return kernel.AppendLower(dst, text)
	}
	dst = slices.Grow(dst, len(text))
	for _, r := range string(text) {
		switch r {
		case 'İ':
			dst = append(dst, dottedI...)
		case 'ς':
			dst = utf8.AppendRune(dst, 'σ')
		default:
			dst = utf8.AppendRune(dst, unicode.ToLower(r))
		}
	}
	return dst
}

// dottedI is the lower case of İ, the only one that takes two code points.
const dottedI = "i\u0307"

// CharacterSize returns the bytes in the first character of text, which is not empty, as trim and translate see it.
func (c *Collator) CharacterSize(text []byte) int {
	if c.IgnoresCase && bytes.HasPrefix(text, []byte(dottedI)) {
		return len(dottedI)
	}
	return kernel.CharSize(text)
}
