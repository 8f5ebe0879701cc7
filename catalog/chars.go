package catalog

import (
	"fmt"
	"slices"

	"github.com/flint/flint/types"
)

// CharKind is a type of string that has a length.
type CharKind string

// A Char is padded with spaces to its length. Neither kind may be longer.
const (
	Char    CharKind = "char"
	Varchar CharKind = "varchar"
)

// Chars tells which strings in a column were declared as CHAR(n) or VARCHAR(n), which its type calls STRING. It is nil
// where there are none, and never changes. The warehouse stores it as JSON.
type Chars struct {
	// Kind and Length, which is in characters, are set for a string.
	Kind   CharKind `json:"kind,omitempty"`
	Length int      `json:"length,omitempty"`
	// Parts has an entry for each of the Fields of a nested type.
	Parts []*Chars `json:"parts,omitempty"`
}

// NestedChars returns the Chars of an array, map or struct from those of its parts.
func NestedChars(parts ...*Chars) *Chars {
	if !slices.ContainsFunc(parts, func(part *Chars) bool { return part != nil }) {
		return nil
	}
	return &Chars{Parts: parts}
}

// Part returns the Chars of one of the Fields of a nested type.
func (c *Chars) Part(i int) *Chars {
	if c == nil {
		return nil
	}
	return c.Parts[i]
}

// Fits reports whether c has the shape of a type.
func (c *Chars) Fits(t types.Type) bool {
	switch {
	case c == nil:
		return true
	case t == types.String:
		return (c.Kind == Char || c.Kind == Varchar) && c.Length >= 0 && c.Length == int(int32(c.Length)) && c.Parts == nil
	}
	return t.IsNested() && c.Kind == "" &&
		slices.EqualFunc(c.Parts, t.Fields(), func(part *Chars, field types.Field) bool { return part.Fits(field.Type) })
}

// Spell returns a type that c fits as it was declared: array<char(2)>.
func (c *Chars) Spell(t types.Type) string {
	switch {
	case c == nil:
		return t.String()
	case t == types.String:
		return fmt.Sprintf("%s(%d)", c.Kind, c.Length)
	case t.Kind() == types.KindArray:
		return "array<" + c.Parts[0].Spell(t.Element()) + ">"
	case t.Kind() == types.KindMap:
		return "map<" + c.Parts[0].Spell(t.Key()) + "," + c.Parts[1].Spell(t.Element()) + ">"
	}
	text := "struct<"
	for i, field := range t.Fields() {
		if i > 0 {
			text += ","
		}
		text += field.Name + ":" + c.Parts[i].Spell(field.Type)
	}
	return text + ">"
}
