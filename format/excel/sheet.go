package excel

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/lazy"
)

// sheet is the cells in an area of a worksheet.
type sheet struct {
	// rows ascend, as do their cells. Those that are blank are left out.
	rows   []row
	merges []area
}

type row struct {
	number   int
	isHidden bool
	cells    []cell
}

func (r row) placeOf(c cell) place { return place{r.number, int(c.column)} }

func (w *workbook) readSheet(entry sheetEntry, within area) (sheet, error) {
	r := &sheetReader{workbook: w, within: within}
	err := w.visit(entry.part, r)
	return r.sheet, err
}

// hasCells reads a sheet only up to its first value, so that its size does not matter.
func (w *workbook) hasCells(entry sheetEntry) (bool, error) {
	if part := w.parts[entry.part]; part != nil && part.UncompressedSize64 > mostUnpackedBytes {
		return true, nil
	}
	err := w.visit(entry.part, firstValue{})
	if errors.Is(err, errFound) {
		return true, nil
	}
	return false, err
}

var errFound = errors.New("the sheet has a value")

// firstValue ends a walk with errFound.
type firstValue struct{}

func (firstValue) start(element xml.StartElement) error {
	if name := element.Name.Local; name == "v" || name == "is" || name == "f" {
		return errFound
	}
	return nil
}

func (firstValue) text(string, []byte) {}
func (firstValue) end(string) error    { return nil }

// sheetReader is the visitor of a worksheet.
type sheetReader struct {
	*workbook
	sheet
	within area
	// kept counts the cells and the merges.
	kept int

	// The rest is of the row and the cell that are being read.
	at                   place
	isHidden             bool
	storedAs, style      string
	value, formula       []byte
	hasValue, hasFormula bool
}

func (r *sheetReader) start(element xml.StartElement) error {
	switch element.Name.Local {
	case "row":
		r.isHidden = isTrue(attribute(element, "hidden"))
		return r.startRow(attribute(element, "r"))
	case "c":
		r.storedAs = attribute(element, "t")
		r.style = attribute(element, "s")
		r.value = r.value[:0]
		r.formula = r.formula[:0]
		r.hasValue = false
		r.hasFormula = false
		return r.startCell(attribute(element, "r"))
	case "v", "is":
		r.hasValue = true
	case "f":
		r.hasFormula = true
	case "mergeCell":
		if merge, ok := parseArea(attribute(element, "ref")); ok && merge.last.row > 0 && merge.last.column > 0 {
			r.merges = append(r.merges, merge)
			return r.count()
		}
	}
	return nil
}

// startRow takes a row without a number for the next one, as startCell does a cell without a name.
func (r *sheetReader) startRow(number string) error {
	next, ok := place{row: r.at.row + 1}, true
	if number != "" {
		next, ok = parsePlace(number)
	}
	if !ok || next.column != 0 || next.row <= r.at.row || next.row > sheetRows {
		return fmt.Errorf("the row %.20q cannot follow row %d", number, r.at.row)
	}
	r.at = next
	return nil
}

func (r *sheetReader) startCell(name string) error {
	next, ok := place{r.at.row, r.at.column + 1}, true
	if name != "" {
		next, ok = parsePlace(name)
	}
	if ok && r.at.column == 0 && next.row > r.at.row { // its row had no number
		r.at.row = next.row
	}
	if !ok || next.row == 0 || next.row != r.at.row || next.column <= r.at.column || next.column > sheetColumns {
		return fmt.Errorf("the cell %.20q cannot follow %s", name, r.at)
	}
	r.at = next
	return nil
}

func (r *sheetReader) text(element string, text []byte) {
	switch element {
	case "v", "t":
		r.value = append(r.value, text...)
	case "f":
		r.formula = append(r.formula, text...)
	}
}

func (r *sheetReader) end(element string) error {
	if element != "c" || !r.within.hasRow(r.at.row) || !r.within.hasColumn(r.at.column) {
		return nil
	}
	c, err := r.cell()
	if err != nil {
		return text.ErrMalformed.Errorf("the cell %s is damaged: %v", r.at, err)
	}
	if r.hasFormula {
		// Programs that write formulas without computing them leave no result, or 0.
		lacksResult := !r.hasValue || len(r.value) == 0 && r.storedAs != "str"
		c.isUncomputed = lacksResult || r.isUncomputed && string(r.value) == "0" && r.storedAs != "b" && r.storedAs != "s"
		c.isSum = addsUpColumn(r.formula, r.at)
	}
	if c.kind == blank && !c.isUncomputed {
		return nil
	}
	c.column = int32(r.at.column)
	r.add(c)
	return r.count()
}

func (r *sheetReader) add(c cell) {
	if len(r.rows) == 0 || r.rows[len(r.rows)-1].number != r.at.row {
		r.rows = append(r.rows, row{number: r.at.row, isHidden: r.isHidden})
	}
	last := &r.rows[len(r.rows)-1]
	last.cells = append(last.cells, c)
}

func (r *sheetReader) count() error {
	r.kept++
	if r.kept > mostCells {
		return errTooLarge()
	}
	return nil
}

func (r *sheetReader) cell() (cell, error) {
	if r.storedAs == "str" || r.storedAs == "inlineStr" {
		return textCell(r.value), nil
	}
	stored := strings.TrimSpace(string(r.value))
	if stored == "" {
		return cell{}, nil
	}
	switch r.storedAs {
	case "s":
		at, err := strconv.Atoi(stored)
		if err != nil || at < 0 || at >= len(r.strings.all) {
			return cell{}, fmt.Errorf("there is no shared string %.20q", stored)
		}
		return r.strings.all[at], nil
	case "b":
		return cell{kind: boolean, text: strconv.FormatBool(isTrue(stored))}, nil
	case "e":
		return cell{kind: failed, text: stored}, nil
	case "d":
		return isoCell(stored, r.numberFormat())
	}
	return numberCell(stored, r.numberFormat(), r.epoch)
}

func (r *sheetReader) numberFormat() numberFormat {
	style, _ := strconv.Atoi(r.style) // a cell without one has the first
	if style < 0 || style >= len(r.formats) {
		return numberFormat{}
	}
	return r.formats[style]
}

func textCell(stored []byte) cell {
	if len(bytes.TrimSpace(stored)) == 0 {
		return cell{}
	}
	return cell{kind: freeText, text: unescape(stored)}
}

// sumFormula is a sum over some cells, or the total of a column in one of Excel's named tables.
var sumFormula = lazy.Regexp(`^(?:SUM\(|SUBTOTAL\(\d+,)([$A-Z0-9]+:[$A-Z0-9]+)\)$|^SUBTOTAL\(\d+,[^\[]*\[`)

// addsUpColumn reports whether the formula at a place sums cells above it.
func addsUpColumn(formula []byte, at place) bool {
	match := sumFormula().FindSubmatch(formula)
	if match == nil || match[1] == nil {
		return match != nil
	}
	summed, ok := parseArea(string(match[1]))
	return ok && summed.first.column == at.column && summed.last.column == at.column && summed.last.row < at.row
}
