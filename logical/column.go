package logical

import (
	"math/bits"
	"slices"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/types"
)

// ColumnID identifies a column within one statement.
type ColumnID int32

// Column is an output of a plan node, or a parameter of a lambda.
type Column struct {
	ID   ColumnID
	Name string
	Type types.Type
}

// Ref returns an expression that reads the column.
func (c Column) Ref() Expr { return &Ref{Column: c} }

// Refs returns an expression for each column.
func Refs(columns []Column) []Expr {
	refs := make([]Expr, len(columns))
	for i, c := range columns {
		refs[i] = c.Ref()
	}
	return refs
}

// IndexOf returns the position of the column with an ID, or -1.
func IndexOf(columns []Column, id ColumnID) int {
	for i := range columns {
		if columns[i].ID == id {
			return i
		}
	}
	return -1
}

// TypesOf returns the columns' types.
func TypesOf(columns []Column) []types.Type {
	list := make([]types.Type, len(columns))
	for i, c := range columns {
		list[i] = c.Type
	}
	return list
}

// SchemaOf returns the columns' names and types.
func SchemaOf(columns []Column) types.Schema {
	schema := make(types.Schema, len(columns))
	for i, c := range columns {
		schema[i] = types.Field{Name: c.Name, Type: c.Type}
	}
	return schema
}

// IDs hands out the IDs of one statement. The zero value is ready for use.
type IDs struct {
	lastColumn, lastCTE int32
	chars               map[ColumnID]*catalog.Chars
}

// Column returns a column with a new ID.
func (ids *IDs) Column(name string, t types.Type) Column {
	ids.lastColumn++
	return Column{ID: ColumnID(ids.lastColumn), Name: name, Type: t}
}

// Copy returns a column for the values of another, under a name and a new ID.
func (ids *IDs) Copy(name string, c Column) Column {
	copied := ids.Column(name, c.Type)
	ids.SetChars(copied, ids.Chars(c))
	return copied
}

// SetChars notes that a column is a table's CHAR or VARCHAR, or holds some. Its copies inherit that.
func (ids *IDs) SetChars(c Column, chars *catalog.Chars) {
	if chars == nil {
		return
	} else if ids.chars == nil {
		ids.chars = map[ColumnID]*catalog.Chars{}
	}
	ids.chars[c.ID] = chars
}

// Chars returns what SetChars noted, unless a union has since given the column a type that this does not fit.
func (ids *IDs) Chars(c Column) *catalog.Chars {
	if chars := ids.chars[c.ID]; chars.Fits(c.Type) {
		return chars
	}
	return nil
}

// Copies returns columns with the same names and types, and new IDs.
func (ids *IDs) Copies(columns []Column) []Column {
	copies := make([]Column, len(columns))
	for i, c := range columns {
		copies[i] = ids.Copy(c.Name, c)
	}
	return copies
}

// CTE returns a new ID for a With or a Recursion.
func (ids *IDs) CTE() CTEID {
	ids.lastCTE++
	return CTEID(ids.lastCTE)
}

// ColumnSet is a set of column IDs. It stores only the words that have members, so its size does not depend on how
// many columns the statement has. The zero value is empty. Add changes a set in place: Clone one that is shared.
type ColumnSet struct{ words []setWord }

type setWord struct {
	index ColumnID
	bits  uint64
}

// SetOf returns the IDs of the columns.
func SetOf(columns []Column) ColumnSet {
	var s ColumnSet
	for _, c := range columns {
		s.Add(c.ID)
	}
	return s
}

func (s ColumnSet) search(index ColumnID) (int, bool) {
	lo, hi := 0, len(s.words)
	for lo < hi {
		if mid := (lo + hi) / 2; s.words[mid].index < index {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo, lo < len(s.words) && s.words[lo].index == index
}

func (s ColumnSet) word(index ColumnID) uint64 {
	if at, found := s.search(index); found {
		return s.words[at].bits
	}
	return 0
}

func (s *ColumnSet) addWord(w setWord) {
	if at, found := s.search(w.index); found {
		s.words[at].bits |= w.bits
	} else {
		s.words = slices.Insert(s.words, at, w)
	}
}

// Add puts an ID in the set.
func (s *ColumnSet) Add(id ColumnID) { s.addWord(setWord{id / 64, 1 << (id % 64)}) }

// AddAll puts the members of another set in the set.
func (s *ColumnSet) AddAll(other ColumnSet) {
	for _, w := range other.words {
		s.addWord(w)
	}
}

// Clone returns a copy that can be changed.
func (s ColumnSet) Clone() ColumnSet { return ColumnSet{slices.Clone(s.words)} }

// Has reports whether an ID is in the set.
func (s ColumnSet) Has(id ColumnID) bool { return s.word(id/64)>>(id%64)&1 != 0 }

// IsEmpty reports whether the set has no members.
func (s ColumnSet) IsEmpty() bool { return len(s.words) == 0 }

// Len returns the number of members.
func (s ColumnSet) Len() int {
	n := 0
	for _, w := range s.words {
		n += bits.OnesCount64(w.bits)
	}
	return n
}

// SubsetOf reports whether every member is in other.
func (s ColumnSet) SubsetOf(other ColumnSet) bool {
	return !slices.ContainsFunc(s.words, func(w setWord) bool { return w.bits&^other.word(w.index) != 0 })
}

// Overlaps reports whether any member is in other.
func (s ColumnSet) Overlaps(other ColumnSet) bool {
	return slices.ContainsFunc(s.words, func(w setWord) bool { return w.bits&other.word(w.index) != 0 })
}
