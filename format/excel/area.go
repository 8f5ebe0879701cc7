package excel

import (
	"strconv"
	"strings"
)

// A sheet has at most so many rows and columns.
const sheetRows, sheetColumns = 1 << 20, 1 << 14

// place is where a cell lies. Rows and columns count from 1, and are 0 where they are left open.
type place struct{ row, column int }

// String returns a name such as B3.
func (p place) String() string {
	var name string
	for column := p.column; column > 0; column = (column - 1) / 26 {
		name = string(rune('A'+(column-1)%26)) + name
	}
	if p.row > 0 {
		name += strconv.Itoa(p.row)
	}
	return name
}

// parsePlace reads B3, B or 3.
func parsePlace(name string) (p place, ok bool) {
	for _, c := range name {
		switch {
		case c >= 'A' && c <= 'Z' && p.row == 0:
			p.column = 26*p.column + int(c-'A') + 1
		case c >= '1' && c <= '9', c == '0' && p.row > 0:
			p.row = 10*p.row + int(c-'0')
		default:
			return p, false
		}
		if p.row > sheetRows || p.column > sheetColumns {
			return p, false
		}
	}
	return p, name != ""
}

// area is a rectangle of cells, with its last row and column. The zero area is the whole sheet.
type area struct{ first, last place }

// parseArea reads two corners, as in $B$3:F20, or only the first.
func parseArea(name string) (a area, ok bool) {
	name = strings.ToUpper(strings.ReplaceAll(strings.TrimSpace(name), "$", ""))
	first, last, hasLast := strings.Cut(name, ":")
	a.first, ok = parsePlace(first)
	if ok && hasLast {
		a.last, ok = parsePlace(last)
	}
	return a, ok && a.hasRow(a.first.row) && a.hasColumn(a.first.column)
}

func (a area) String() string { return a.first.String() + ":" + a.last.String() }

func (a area) hasRow(row int) bool {
	return row >= a.first.row && (a.last.row == 0 || row <= a.last.row)
}

func (a area) hasColumn(column int) bool {
	return column >= a.first.column && (a.last.column == 0 || column <= a.last.column)
}
