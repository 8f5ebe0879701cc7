package logical

// ColumnIndex is IndexOf for many lookups in one list, in which no ID repeats. It builds a map only once that pays, so
// it is cheap to make one for a short list or for a few lookups. It is not safe for concurrent use.
type ColumnIndex struct {
	columns   []Column
	positions map[ColumnID]int
	lookups   int
}

// NewColumnIndex returns an index of the columns, which must not change.
func NewColumnIndex(columns []Column) *ColumnIndex { return &ColumnIndex{columns: columns} }

// Find returns the position of the column with an ID, or -1.
func (x *ColumnIndex) Find(id ColumnID) int {
	const fewColumns, fewLookups = 32, 32
	x.lookups++
	if len(x.columns) <= fewColumns || x.lookups <= fewLookups {
		return IndexOf(x.columns, id)
	}
	if x.positions == nil {
		x.positions = make(map[ColumnID]int, len(x.columns))
		for i, c := range x.columns {
			x.positions[c.ID] = i
		}
	}
	if at, ok := x.positions[id]; ok {
		return at
	}
	return -1
}
