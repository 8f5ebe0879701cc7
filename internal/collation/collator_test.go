package collation

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"github.com/flint/flint/types"
)

func TestEveryNameLeadsToItsCollation(t *testing.T) {
	for _, name := range types.Collations() {
		collated, err := types.Collated(name)
		if err != nil || collated.Collation() != name {
			t.Errorf("%s gives %s, %v", name, collated, err)
		}
		traits := TraitsOf(name)
		if hasLanguage := traits.IsLinguistic() && traits.Base != Unicode; hasLanguage != (Describe(name)[3] != "") {
			t.Errorf("%s is described as %q", name, Describe(name))
		} else if hasLanguage && traits.Tag().IsRoot() {
			t.Errorf("%s has no language", name)
		}
	}
}

// Any bytes are searched without a panic, and what is found equals the part.
func TestMatchesEqualThePart(t *testing.T) {
	pieces := []string{"a", "A", "á", "\u0301", "c", "h", "ß", "s", "İ", "i", "\u0307", " ", "\x00", "\xff", "\xe2",
		"中", "я"}
	texts := rapid.Custom(func(t *rapid.T) (text []byte) {
		for _, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5).Draw(t, "pieces") {
			text = append(text, piece...)
		}
		return text
	})
	for _, name := range []string{"UTF8_BINARY_RTRIM", "UTF8_LCASE", "UNICODE", "UNICODE_AI", "cs_CI_AI", "da",
		"ru_CI"} {
		c, err := New(name)
		if err != nil {
			t.Fatal(err)
		}
		rapid.Check(t, func(t *rapid.T) {
			text, part := texts.Draw(t, "text"), texts.Draw(t, "part")
			for _, match := range c.Matches(text, part) {
				if found := text[match.From:match.To]; !bytes.Equal(c.AppendKey(nil, found), c.AppendKey(nil, part)) {
					t.Fatalf("%s finds %q for %q", name, found, part)
				}
			}
			if framed := append(append([]byte("1q"), part...),
				"q2"...); len(c.Matches(framed, framed[1:len(framed)-1])) != 1 {
				t.Fatalf("%s does not find the middle of %q once", name, framed)
			}
		})
	}
}
