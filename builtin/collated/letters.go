package collated

import (
	"bytes"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/collation"
	"github.com/flint/flint/internal/kernel"
)

func init() {
	casing("upper", cases.Upper)
	casing("lower", cases.Lower)
	casing("initcap", cases.Title)
	register("translate", "str STRING, from STRING, to STRING", "STRING", declare.Safe, translate)
	const charactersFirst = "characters STRING, str STRING"
	register("btrim", "str STRING, characters STRING", "STRING", declare.Safe, func(c *collation.Collator) kernel.Func {
		return trimming(c, true, true)
	})
	for name, ends := range map[string][2]bool{"trim": {true, true}, "ltrim": {true, false}, "rtrim": {false, true}} {
		register(name, charactersFirst, "STRING", declare.Safe, func(c *collation.Collator) kernel.Func {
			return kernel.Swapped(trimming(c, ends[0], ends[1]))
		})
	}
}

func casing(name string, newCaser func(language.Tag, ...cases.Option) cases.Caser) {
	register(name, "str STRING", "STRING", declare.Safe, func(c *collation.Collator) kernel.Func {
		caser := newCaser(c.Tag())
		return kernel.Append1(func(dst, s []byte) []byte { return append(dst, caser.Bytes(s)...) })
	})
}

// alphabet finds characters in a list, by their keys.
type alphabet struct {
	*collation.Collator
	list      string
	positions map[string]int
	key       []byte
}

func (a *alphabet) load(list []byte) {
	if string(list) == a.list {
		return
	}
	a.list = string(list)
	a.positions = map[string]int{}
	for position := 0; len(list) > 0; position++ {
		size := kernel.CharSize(list)
		if _, isKnown := a.find(list[:size]); !isKnown {
			a.positions[string(a.key)] = position
		}
		list = list[size:]
	}
}

func (a *alphabet) find(character []byte) (position int, found bool) {
	a.key = a.AppendUntrimmedKey(a.key[:0], character)
	position, found = a.positions[string(a.key)]
	return position, found
}

// findFirst looks for the character at the start of s, which is not empty, and also returns its size.
func (a *alphabet) findFirst(s []byte) (size, position int, found bool) {
	size = a.CharacterSize(s)
	position, found = a.find(s[:size])
	if !found && size > kernel.CharSize(s) {
		size = kernel.CharSize(s)
		position, found = a.find(s[:size])
	}
	return size, position, found
}

func translate(c *collation.Collator) kernel.Func {
	letters := &alphabet{Collator: c}
	return kernel.Text3(func(dst, s, from, to []byte) ([]byte, error) {
		letters.load(from)
		for len(s) > 0 {
			size, position, found := letters.findFirst(s)
			character := s[:size]
			s = s[size:]
			if found {
				character = to[kernel.CharOffset(to, position):kernel.CharOffset(to, position+1)]
			}
			dst = append(dst, character...)
		}
		return dst, nil
	})
}

// trimming looks past the trailing spaces that the collation ignores, and keeps them unless they are to be trimmed.
func trimming(c *collation.Collator, atStart, atEnd bool) kernel.Func {
	letters := &alphabet{Collator: c}
	return kernel.Text2(func(dst, s, characters []byte) ([]byte, error) {
		letters.load(characters)
		var spaces []byte
		if !bytes.ContainsRune(characters, ' ') {
			spaces = s[len(c.Trimmed(s)):]
		}
		s = s[:len(s)-len(spaces)]
		from, to := 0, 0
		for at := 0; at < len(s); {
			size, _, found := letters.findFirst(s[at:])
			if found && atStart && from == at {
				from += size
			}
			at += size
			if !found || !atEnd {
				to = at
			}
		}
		dst = append(dst, s[from:max(from, to)]...)
		return append(dst, spaces...), nil
	})
}
