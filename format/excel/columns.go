package excel

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/types"
)

// column is what is known of a column, in one workbook or in several.
type column struct {
	name string
	// values is the kind of its cells that are not text, and spelled that of the rest, if they are read as numbers.
	values, spelled kind
	hasText         bool
}

type columns []column

// plainNumber is text that a number gives back: it has no leading zero, and no zero at the end of a fraction.
var plainNumber = lazy.Regexp(`^-?(0|[1-9][0-9]*)(\.[0-9]*[1-9])?$`)

// asNumber returns the number that a cell of text spells, or else the cell.
func (c cell) asNumber() cell {
	if c.kind != freeText || len(c.text) > excelDigits || !plainNumber().MatchString(c.text) {
		return c
	}
	c.kind = integer
	if strings.Contains(c.text, ".") {
		c.kind = fraction
	}
	return c
}

func (c *column) addCell(value cell) {
	if value.kind.isValue() {
		c.values = widest(c.values, value.kind)
	} else if value.kind == freeText {
		c.hasText = true
		if c.spelled != freeText && !value.isMissing() {
			c.spelled = widest(c.spelled, value.asNumber().kind)
		}
	}
}

// kind returns the one that holds all the cells. Text counts as a number, or as NULL, only among values.
func (c column) kind() kind {
	if c.values == blank && c.hasText {
		return freeText
	}
	return widest(c.values, c.spelled)
}

// add matches the columns of a table with those of others, by name.
func (all *columns) add(t *table) {
	known := map[string]int{}
	for at, c := range *all {
		known[strings.ToLower(c.name)] = at
	}
	for _, own := range t.columns {
		at, isKnown := known[strings.ToLower(own.name)]
		if !isKnown {
			*all = append(*all, own)
			continue
		}
		c := &(*all)[at]
		before := c.kind()
		c.values = widest(c.values, own.values)
		c.spelled = widest(c.spelled, own.spelled)
		c.hasText = c.hasText || own.hasText
		if c.kind() == freeText && (before.isValue() || own.kind().isValue()) && !t.isTyped(c.name) {
			t.remark("the column %s holds other values than in the files before, so it is read as text", c.name)
		}
	}
}

func (all columns) schema(s *settings) (schema types.Schema) {
	for _, c := range all {
		schema = append(schema, types.Field{Name: c.name, Type: s.typeOf(c.kind())})
	}
	return schema
}

func (s *settings) typeOf(k kind) types.Type {
	switch k {
	case boolean:
		return types.Boolean
	case integer:
		return types.BigInt
	case fraction:
		return types.Double
	case date:
		return types.Date
	case timestamp:
		return types.TimestampNTZ
	case duration:
		return durationType
	case timeOfDay:
		if s.hasTimeType {
			return types.Time(6)
		}
	case blank, failed, freeText, code:
	}
	return types.String
}

var durationType = types.Interval(types.Day, types.Second)

// findColumns names the columns, and finds what they hold.
func (t *table) findColumns() error {
	used := t.usedColumns()
	if len(used)*len(t.rows) > 5*mostCells { // the blank cells become NULLs
		return errTooLarge()
	}
	if t.given != nil && len(used) != len(t.given) && len(used) > 0 {
		return format.ErrOption.Errorf("the sheet %q has %d columns, and the schema %d; they go by position, so choose some with "+
			"the option range, or give only some types with schemaHints", t.name, len(used), len(t.given))
	}
	t.positions = make([]int, sheetColumns+1)
	names := make([]string, len(used))
	for at, number := range used {
		t.positions[number] = at
		names[at] = "_c" + strconv.Itoa(at)
	}
	var labelBytes int
	for _, label := range t.labels.cells {
		labelBytes += len(label.text)
		if labelBytes > mostIndexBytes { // one long shared string can be the name of every column
			return errTooLarge()
		}
		if label.isUncomputed && t.uncomputedFormulas == "" {
			return t.doubtFormula(t.labels.placeOf(label))
		} else if label.kind != blank {
			names[t.positions[label.column]] = strings.Join(strings.Fields(label.String()), " ")
		}
	}
	if t.given != nil {
		copy(names, format.Names(t.given))
	}
	for _, name := range format.MakeUnique(names) {
		t.columns = append(t.columns, column{name: name})
	}
	for _, r := range t.rows {
		for _, c := range r.cells {
			t.columns[t.positions[c.column]].addCell(c)
		}
	}
	t.remarkOnGaps(used)
	t.remarkOnCells()
	t.remarkOnTypedText()
	return nil
}

// guessText returns, for each column, what the cells of text in some rows could be read as.
func (t *table) guessText(rows []row) []text.Guess {
	guesser := text.NewGuesser(t.typed)
	guesses := make([]text.Guess, len(t.columns))
	for _, r := range rows {
		for _, c := range r.cells {
			if guess := &guesses[t.positions[c.column]]; c.kind == freeText && !guess.IsText() {
				guesser.Add(guess, []byte(c.text))
			}
		}
	}
	return guesses
}

// usedColumns returns the numbers of the sheet's columns that have a cell, or that the range asks for.
func (t *table) usedColumns() (used []int) {
	isUsed := make([]bool, sheetColumns+1)
	for _, r := range append(slices.Clip(t.rows), t.labels) {
		for _, c := range r.cells {
			isUsed[c.column] = true
		}
	}
	for number := 1; number <= sheetColumns; number++ {
		if isUsed[number] || t.area.last.column > 0 && t.area.hasColumn(number) {
			used = append(used, number)
		}
	}
	return used
}
