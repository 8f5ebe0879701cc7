package excel

import (
	"fmt"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/types"
)

// settings are the options of a read. A choice is empty unless the user has made it.
type settings struct {
	options *format.Options
	// given is all the columns, which then go by position, and hints only some, by name.
	given, hints types.Schema

	sheetName string
	area      area
	// header is "true" or "false".
	header                                                 string
	totalsRow, mergedCells, hiddenRows, uncomputedFormulas string

	// typed reads cells that hold text, and plain the other cells' values as this package writes them.
	typed, plain *text.Settings
	hasTimeType  bool
}

func newSettings(r format.Request) *settings {
	o := r.Options
	s := &settings{
		options:            o,
		given:              r.Schema,
		hints:              o.Hints(),
		sheetName:          o.Text("sheet", ""),
		header:             o.Choice("header", "", "true", "false"),
		totalsRow:          o.Choice("totalsRow", "", "skip", "keep"),
		mergedCells:        o.Choice("mergedCells", "", "fill", "first"),
		hiddenRows:         o.Choice("hiddenRows", "", "skip", "keep"),
		uncomputedFormulas: o.Choice("uncomputedFormulas", "", "null", "keep"),
		typed:              text.NewSettings(formatName, o, r.Settings),
		plain:              text.NewSettings(formatName, format.NewOptions(nil), r.Settings),
		hasTimeType:        conf.TimeType.Get(r.Settings),
	}
	if o.Has("range") {
		var ok bool
		s.area, ok = parseArea(o.Text("range", ""))
		if !ok {
			o.Fail("range", "cells such as B3:F20, B3:F or B:F, or only the first, such as B3")
		}
	}
	return s
}

// call returns the read_files that has one more option.
func (s *settings) call(option string, args ...any) string {
	return s.options.Call(formatName, fmt.Sprintf(option, args...))
}

// isTyped reports whether the user has given the type of a column.
func (s *settings) isTyped(name string) bool { return s.given != nil || s.hints.Index(name) >= 0 }
