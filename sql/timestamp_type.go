package sql

import (
	"slices"
	"strings"
	"time"

	"github.com/flint/flint/internal/calendar"
)

// SpellTimestampsNTZ returns a statement, a type or a list of columns with TIMESTAMP_NTZ wherever it has the type
// TIMESTAMP. What is stored of that text then keeps its meaning under any setting. Invalid text comes back as it is.
func SpellTimestampsNTZ(text string) string {
	for _, read := range []func(*parser){
		func(p *parser) { p.wholeStatement() }, func(p *parser) { p.dataType() }, func(p *parser) { p.fields() },
	} {
		ends, err := parseAll(text, func(p *parser) []int {
			read(p)
			return p.timestampEnds
		})
		if err == nil {
			return insertAt(text, ends, "_NTZ")
		}
	}
	return text
}

func insertAt(text string, positions []int, insertion string) string {
	slices.Sort(positions)
	var changed strings.Builder
	start := 0
	for _, at := range slices.Compact(positions) {
		changed.WriteString(text[start:at] + insertion)
		start = at
	}
	return changed.String() + text[start:]
}

// namesZone reports whether the text of a timestamp has a zone, and so is an instant whatever TIMESTAMP stands for.
func namesZone(text string) bool {
	written, _ := calendar.NewZone(time.UTC).Scan([]byte(text))
	return written.Zone != nil
}
