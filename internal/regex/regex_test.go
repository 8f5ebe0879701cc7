package regex

import (
	"context"
	"errors"
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// pattern draws from the syntax that Go shares with Java. Nothing that is repeated can be empty, where they differ.
func pattern(t *rapid.T, depth int) string {
	var text string
	for range rapid.IntRange(1, 3).Draw(t, "parts") {
		atom := rapid.SampledFrom([]string{"a", "b", "ab", "aba", `\.`, "é", ".", "[ab]", "[^a]", `\w`, "(", "(?:"}).Draw(t, "atom")
		if atom[0] == '(' && depth == 0 {
			atom += "a)"
		} else if atom[0] == '(' {
			atom += "b" + pattern(t, depth-1) + "|[aé]" + pattern(t, depth-1) + ")"
		}
		text += atom + rapid.SampledFrom([]string{"", "", "*", "+", "?", "*?", "+?", "{2}", "{1,2}", "{0,2}?"}).Draw(t, "repeat")
	}
	return text
}

func TestFirstMatchAgreesWithGo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{"", "^"}).Draw(t, "start") + pattern(t, 2)
		text += rapid.SampledFrom([]string{"", "$"}).Draw(t, "end")
		p, err := Compile(text)
		if err != nil {
			t.Fatal(err)
		}
		m, reference := NewMatcher(context.Background(), p), regexp.MustCompile(text)
		for range 20 {
			subject := rapid.StringOfN(rapid.RuneFrom([]rune("aabbé .")), 0, 12, -1).Draw(t, "subject")
			m.Reset([]byte(subject))
			var got []int
			if m.Find() {
				got = m.slots[:2*p.Groups()+2]
			}
			if want := reference.FindStringSubmatchIndex(subject); !slices.Equal(got, want) {
				t.Fatalf("%s in %q: got %v, want %v", text, subject, got, want)
			}
		}
	})
}

func TestNestedRepeatsTakeLittleWork(t *testing.T) {
	for _, text := range []string{"^(a+)+$", "(a|aa)*b", "(a*)*b", `^(\w+\s?)*$`, "(.*a){12}b"} {
		p, _ := Compile(text)
		m := NewMatcher(t.Context(), p)
		if m.Reset([]byte(strings.Repeat("a", 300) + "!")); m.Find() || m.Err() != nil || m.work > 1e7 {
			t.Errorf("%s took %d steps, and ended with %v", text, m.work, m.Err())
		}
	}
}

func TestCancellingEndsASearch(t *testing.T) {
	p, _ := Compile(`(a*)*\1b`)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	m := NewMatcher(ctx, p)
	if m.Reset([]byte(strings.Repeat("a", 300))); m.Find() || !errors.Is(m.Err(), context.Canceled) {
		t.Errorf("the search ended with %v", m.Err())
	}
}

func TestOversizedPatternsAreRefused(t *testing.T) {
	for _, text := range []string{"((ab){1000}){1000}", "((){999999999}){999999999}", strings.Repeat("(", 1e5), strings.Repeat("[", 1e5)} {
		if _, err := Compile(text); err == nil {
			t.Errorf("%.30s compiles", text)
		}
	}
}

func FuzzMatch(f *testing.F) {
	f.Add(`(?i)(?<x>a|b)+?\k<x>(?<!c)[^\d&&[a-z]]{1,2}+\Q.\E$`, []byte("aAé.\n"))
	f.Add(`(?m)^(?>\p{L}*)\b(?=\R)`, []byte("é\xff\r\n"))
	f.Fuzz(func(t *testing.T, text string, subject []byte) {
		p, err := Compile(text)
		if err != nil {
			return
		}
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		m, last := NewMatcher(ctx, p), 0
		for m.Reset(subject); m.Find(); {
			start, end := m.Bounds()
			if start < last || end < start || end > len(subject) {
				t.Fatalf("a match from %d to %d follows one that ends at %d", start, end, last)
			}
			last = end
		}
	})
}

// The seed is fixed, unless -rapid.seed gives another.
func init() { _ = flag.Set("rapid.seed", "1") }
