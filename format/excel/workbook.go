package excel

import (
	"context"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint/format"
)

// workbook is what the sheets share.
type workbook struct {
	*archive
	sheets  []sheetEntry
	strings sharedStrings
	// formats has the number format of each style.
	formats []numberFormat
	epoch   epoch
	// isUncomputed is set if the writer has asked for all formulas to be computed when the workbook is opened.
	isUncomputed bool
}

type sheetEntry struct {
	name, part string
	isHidden   bool
}

func openWorkbook(ctx context.Context, input *io.SectionReader) (*workbook, error) {
	a, err := openArchive(ctx, input)
	if err != nil {
		return nil, err
	}
	roots, err := a.links("")
	if err != nil {
		return nil, err
	}
	main := partOfKind(roots, "officeDocument")
	links, err := a.links(main)
	if err != nil {
		return nil, err
	}
	w := &workbook{archive: a}
	if err := w.readMain(main, links); err != nil {
		return nil, err
	}
	if part := partOfKind(links, "styles"); part != "" {
		if err := w.readStyles(part); err != nil {
			return nil, err
		}
	}
	if part := partOfKind(links, "sharedStrings"); part != "" {
		err = a.visit(part, &w.strings)
	}
	return w, err
}

func (w *workbook) readMain(part string, links map[string]link) error {
	var main struct {
		Writer struct {
			Name string `xml:"appName,attr"`
		} `xml:"fileVersion"`
		Properties struct {
			Is1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			IsDue bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			Link  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := w.readIndex(part, &main); err != nil {
		return err
	}
	w.isUncomputed = main.Calculation.IsDue
	if main.Properties.Is1904 {
		w.epoch = from1904
	} else if main.Writer.Name == "Calc" {
		w.epoch = from1899
	}
	for _, sheet := range main.Sheets {
		if l := links[sheet.Link]; l.kind == "worksheet" { // and not a chart
			w.sheets = append(w.sheets, sheetEntry{sheet.Name, l.part, sheet.State == "hidden" || sheet.State == "veryHidden"})
		}
	}
	if len(w.sheets) == 0 {
		return errors.New("the file has no worksheet")
	}
	return nil
}

func (w *workbook) readStyles(part string) error {
	type entry struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var index struct {
		Formats []entry `xml:"numFmts>numFmt"`
		Styles  []entry `xml:"cellXfs>xf"`
	}
	if err := w.readIndex(part, &index); err != nil {
		return err
	}
	custom := map[int]numberFormat{}
	for _, f := range index.Formats {
		custom[f.ID] = parseNumberFormat(f.Code)
	}
	for _, style := range index.Styles {
		f, isCustom := custom[style.ID]
		if !isCustom {
			f = builtInFormat(style.ID)
		}
		w.formats = append(w.formats, f)
	}
	return nil
}

// sharedStrings is the table that cells of text refer to. The runs of rich text are joined.
type sharedStrings struct {
	all     []cell
	current []byte
}

func (s *sharedStrings) start(xml.StartElement) error { return nil }

func (s *sharedStrings) text(element string, text []byte) {
	if element == "t" {
		s.current = append(s.current, text...)
	}
}

func (s *sharedStrings) end(element string) error {
	if element != "si" {
		return nil
	} else if len(s.all) == mostCells {
		return errTooLarge()
	}
	s.all = append(s.all, textCell(s.current))
	s.current = s.current[:0]
	return nil
}

// findSheet returns the sheet with a name or, failing that, with a number from 1.
func (w *workbook) findSheet(name string) (sheetEntry, error) {
	if at := slices.IndexFunc(w.sheets, func(s sheetEntry) bool { return strings.EqualFold(s.name, name) }); at >= 0 {
		return w.sheets[at], nil
	}
	if number, err := strconv.Atoi(name); err == nil && number >= 1 && number <= len(w.sheets) {
		return w.sheets[number-1], nil
	}
	return sheetEntry{}, format.ErrOption.Errorf("there is no sheet %q, only %s", name, listSheets(w.sheets))
}

// filledSheets returns those that have any cell, the visible ones first.
func (w *workbook) filledSheets() (filled []sheetEntry, _ error) {
	var hidden []sheetEntry
	for _, sheet := range w.sheets {
		isFilled, err := w.hasCells(sheet)
		if err != nil {
			return nil, err
		}
		if isFilled && sheet.isHidden {
			hidden = append(hidden, sheet)
		} else if isFilled {
			filled = append(filled, sheet)
		}
	}
	return append(filled, hidden...), nil
}

func listSheets(sheets []sheetEntry) string {
	const most = 30
	var names []string
	for _, sheet := range sheets[:min(len(sheets), most)] {
		name := strconv.Quote(sheet.name)
		if sheet.isHidden {
			name += " (hidden)"
		}
		names = append(names, name)
	}
	if len(sheets) > most {
		names = append(names, "and more")
	}
	return strings.Join(names, ", ")
}
