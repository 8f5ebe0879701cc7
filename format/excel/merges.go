package excel

import (
	"cmp"
	"slices"
)

// merged is cells that are shown as one, with the value of the first.
type merged struct {
	area
	value cell
}

// rowsIn returns those of some rows that an area covers.
func rowsIn(rows []row, a area) []row {
	byNumber := func(r row, number int) int { return cmp.Compare(r.number, number) }
	from, _ := slices.BinarySearchFunc(rows, a.first.row, byNumber)
	to, _ := slices.BinarySearchFunc(rows, a.last.row+1, byNumber)
	return rows[from:to]
}

func byColumn(c cell, column int) int { return cmp.Compare(int(c.column), column) }

// cellsIn returns the positions of a row's cells that an area covers.
func (r row) cellsIn(a area) (from, to int) {
	from, _ = slices.BinarySearchFunc(r.cells, a.first.column, byColumn)
	to, _ = slices.BinarySearchFunc(r.cells, a.last.column+1, byColumn)
	return from, to
}

// clearMerged notes the value of each merge, and removes any that its other cells still hold unseen.
func (t *table) clearMerged() error {
	var covered int64
	for _, merge := range t.merges {
		rows := rowsIn(t.rows, merge)
		// This bounds the work here and in fillMerged, though merges may overlap.
		covered += int64(len(rows)) * int64(merge.last.column-merge.first.column+1)
		if covered > mostCells {
			return errTooLarge()
		}
		for i, r := range rows {
			from, to := r.cellsIn(merge)
			if from < to && r.placeOf(r.cells[from]) == merge.first {
				t.merged = append(t.merged, merged{merge, r.cells[from]})
				from++
			}
			rows[i].cells = slices.Delete(r.cells, from, to)
		}
	}
	t.rows = slices.DeleteFunc(t.rows, func(r row) bool { return len(r.cells) == 0 })
	return nil
}

// isMergedAcross reports whether a cell of a row stands over several columns.
func (t *table) isMergedAcross(r row) bool {
	return slices.ContainsFunc(t.merged, func(m merged) bool { return m.first.row == r.number && m.last.column > m.first.column })
}

// fillMerged gives the header the names that reach down into it, and the records the values that they share.
func (t *table) fillMerged() error {
	for _, m := range t.merged {
		if m.first.row <= t.labels.number {
			if m.hasRow(t.labels.number) {
				t.labels.put(m.value)
			}
			continue
		}
		rows := rowsIn(t.rows, m.area)
		if m.value.isUncomputed && t.uncomputedFormulas == "null" {
			continue
		}
		if t.mergedCells == "" && len(rows) > 0 && rows[len(rows)-1].number > m.first.row {
			return t.doubt("the cells %s are merged, so %.60q may belong to each of their rows, or only to the first; "+
				"settle it with %s, or with 'first'", m.area, m.value, t.call("mergedCells => 'fill'"))
		}
		if t.mergedCells == "fill" {
			for i := range rows {
				rows[i].put(m.value)
			}
		}
	}
	return nil
}

// put gives a row a cell, unless it has one in that column.
func (r *row) put(c cell) {
	if at, isTaken := slices.BinarySearchFunc(r.cells, int(c.column), byColumn); !isTaken {
		r.cells = slices.Insert(r.cells, at, c)
	}
}
