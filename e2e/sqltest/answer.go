package sqltest

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint"
)

// Answer is a result as text. A NULL is nil.
type Answer struct {
	Columns []struct{ Name, Type string }
	Rows    [][]*string
}

// Ask runs a DataFrame.
func Ask(ctx context.Context, df *flint.DataFrame) (answer Answer, err error) {
	var text bytes.Buffer
	if err := df.Print(ctx, &text, flint.PrintOptions{Format: "json-strings"}); err != nil {
		return answer, err
	}
	return answer, json.Unmarshal(text.Bytes(), &answer)
}

// Lines returns each row as a test file has it.
func (a Answer) Lines() []string {
	lines := make([]string, len(a.Rows))
	for i, row := range a.Rows {
		cells := make([]string, len(row))
		for c, value := range row {
			if cells[c] = "NULL"; value != nil {
				cells[c] = quoted(*value)
			}
		}
		lines[i] = strings.Join(cells, " | ")
	}
	return lines
}

func quoted(text string) string {
	if plain := strconv.Quote(text); text == "" || text == "NULL" || text != strings.TrimSpace(text) ||
		strings.Contains(text, "|") || plain[1:len(plain)-1] != text {
		return plain
	}
	return text
}

// Differs returns how the rows of the answer differ from others with the same columns, or "".
func (a Answer) Differs(want [][]*string, ordered bool) string {
	expected := Answer{a.Columns, want}
	if !ordered {
		a, expected = a.sorted(), expected.sorted()
	}
	if slices.EqualFunc(a.Rows, expected.Rows, a.sameRow) {
		return ""
	}
	return "got\n" + strings.Join(a.Lines(), "\n") + "\nwant\n" + strings.Join(expected.Lines(), "\n")
}

// number returns the value of a cell in a floating-point column.
func (a Answer) number(column int, cell *string) (float64, bool) {
	if cell == nil || column >= len(a.Columns) || a.Columns[column].Type != "double" && a.Columns[column].Type != "float" {
		return 0, false
	}
	value, err := strconv.ParseFloat(*cell, 64)
	return value, err == nil && value != 0 && !math.IsNaN(value-value)
}

func (a Answer) sorted() Answer {
	key := func(row []*string) (text string) {
		for c, cell := range row {
			if value, ok := a.number(c, cell); ok {
				text += strconv.FormatFloat(value, 'e', 6, 64)
			} else if cell != nil {
				text += "=" + *cell
			}
			text += "\x00"
		}
		return text
	}
	a.Rows = slices.SortedFunc(slices.Values(a.Rows), func(x, y []*string) int { return strings.Compare(key(x), key(y)) })
	return a
}

func (a Answer) sameRow(x, y []*string) bool {
	if len(x) != len(y) {
		return false
	}
	for c := range x {
		p, isNumber := a.number(c, x[c])
		if q, ok := a.number(c, y[c]); ok && isNumber && math.Abs(p-q) <= 1e-9*math.Abs(p) {
			continue
		}
		if (x[c] == nil) != (y[c] == nil) || x[c] != nil && *x[c] != *y[c] {
			return false
		}
	}
	return true
}
