package render

import (
	"slices"

	"github.com/rivo/uniseg"
)

const (
	ellipsis = "…"
	// hiddenColumns stands among a layout's columns for those that do not fit.
	hiddenColumns = -1
	// leastWidth is as far as a column is narrowed before others are left out.
	leastWidth = 16
	// frameWidth is what a column takes besides its text.
	frameWidth = 3
)

// layout is the columns of a table that are drawn, with their widths.
type layout struct {
	columns, widths []int
	isCut           bool
}

// newLayout fits rows to a screen, unless its width is 0. It narrows the widest columns, then drops middle ones.
func newLayout(rows [][]cell, screen int) *layout {
	l := &layout{}
	for i := range rows[0] {
		width := 0
		for _, row := range rows {
			width = max(width, row[i].width)
		}
		l.columns, l.widths = append(l.columns, i), append(l.widths, width)
	}
	if screen == 0 {
		return l
	}
	for len(l.columns) > 2 && l.total(leastWidth) > screen {
		middle := slices.Index(l.columns, hiddenColumns)
		if !l.isCut {
			l.columns[len(l.columns)/2], l.widths[len(l.columns)/2], l.isCut = hiddenColumns, 1, true
			continue
		}
		drop := middle + 1
		if middle > len(l.columns)-drop {
			drop = middle - 1
		}
		l.columns, l.widths = slices.Delete(l.columns, drop, drop+1), slices.Delete(l.widths, drop, drop+1)
	}
	most := screen
	for most > 1 && l.total(most) > screen {
		most--
	}
	for i, width := range l.widths {
		l.widths[i] = min(width, most)
	}
	return l
}

// total returns the width of the table if no column is wider than most.
func (l *layout) total(most int) int {
	total := 1
	for _, width := range l.widths {
		total += min(width, most) + frameWidth
	}
	return total
}

// cutTo shortens a cell between characters, and marks the cut.
func (c cell) cutTo(width int) cell {
	if c.width <= width {
		return c
	}
	end, used := 0, 0
	for characters := uniseg.NewGraphemes(c.text); characters.Next() && used+characters.Width() < width; {
		_, end = characters.Positions()
		used += characters.Width()
	}
	return cell{c.text[:end] + ellipsis, used + 1, c.isDim}
}
