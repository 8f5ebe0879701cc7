package parquet

import (
	"encoding/json"
	"slices"
	"strings"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/types"
)

// sparkSchemaKey holds the schema in Spark's JSON form. Only there can an interval be told from an integer.
const sparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata"

// The keys that tell which calendar old dates are in. Without a version, Spark may refuse to guess.
const (
	sparkVersionKey   = "org.apache.spark.version"
	legacyDatetimeKey = "org.apache.spark.legacyDateTime"
	legacyInt96Key    = "org.apache.spark.legacyINT96"
	timeZoneKey       = "org.apache.spark.timeZone"
)

// typeOptions leaves out the options that only guess at what a file with Spark's schema states.
func (f *footer) typeOptions() Options {
	options := f.options
	if _, stated := f.keyValue(sparkSchemaKey); stated {
		options.binaryAsString = false
		options.inferTimestampNTZ = true
	}
	if f.CreatedBy == writerName {
		options.inferTime = true
	}
	return options
}

// calendarOf returns the calendar that a file names, or else the fallback. Spark changed its own in a version.
func (f *footer) calendarOf(changedIn, legacyKey string, fallback rebaseMode) rebaseMode {
	version, bySpark := f.keyValue(sparkVersionKey)
	_, isLegacy := f.keyValue(legacyKey)
	switch {
	case !bySpark:
		return fallback
	case isLegacy || version < changedIn: // Spark too compares them as text
		return legacy
	}
	return corrected
}

// applyCalendar has a leaf rebased if it needs to be. TIMESTAMP_NTZ is younger than the change of calendar.
func (f *footer) applyCalendar(n *node) {
	if n.typ != types.Date && n.typ != types.Timestamp {
		return
	}
	r := rebase{mode: f.calendarOf("3.0.0", legacyDatetimeKey, f.options.datetimeRebase), setting: conf.DatetimeRebaseInRead.Name}
	if n.stored == pq.Int96 {
		r = rebase{mode: f.calendarOf("3.1.0", legacyInt96Key, f.options.int96Rebase), setting: conf.Int96RebaseInRead.Name}
	}
	if r.isNeeded() {
		r.zone, _ = f.keyValue(timeZoneKey)
		n.rebase = r
		n.convert = r.reading(n.convert)
	}
}

func (f *footer) applySparkMetadata() {
	text, _ := f.keyValue(sparkSchemaKey)
	var declared format.JSONType
	tellsMore := strings.Contains(text, `"interval `) || strings.Contains(text, `"variant"`) ||
		strings.Contains(text, `"time(`)
	if tellsMore && json.Unmarshal([]byte(text), &declared) == nil {
		f.root.takeDeclared(declared.Type)
	}
}

// collatedType returns the file's columns with the collations that Spark's schema states. The nodes stay plain, as
// scans are.
func (f *footer) collatedType() types.Type {
	text, _ := f.keyValue(sparkSchemaKey)
	var declared format.JSONType
	if !strings.Contains(text, format.CollationsKey) || json.Unmarshal([]byte(text), &declared) != nil {
		return f.root.typ
	}
	return collatedLike(f.root.typ, declared.Type)
}

func collatedLike(t, declared types.Type) types.Type {
	switch {
	case t.Kind() != declared.Kind() || !declared.HasCollation() || len(t.Fields()) != len(declared.Fields()):
		return t
	case !t.IsNested():
		return declared
	}
	fields := slices.Clone(t.Fields())
	for i, field := range declared.Fields() {
		fields[i].Type = collatedLike(fields[i].Type, field.Type)
	}
	return format.WithFields(t, fields)
}

func (n *node) takeDeclared(declared types.Type) {
	switch kind := declared.Kind(); {
	case kind == types.KindYearMonthInterval && n.typ == types.Int,
		kind == types.KindDayTimeInterval && n.typ == types.BigInt,
		kind == types.KindTime && n.typ.Kind() == kind,
		kind == types.KindVariant && n.storesVariant():
		n.typ = declared
	case declared.IsNested() && kind == n.typ.Kind() && len(declared.Fields()) == len(n.children):
		for i, child := range n.children {
			child.takeDeclared(declared.Fields()[i].Type)
		}
		n.typ = format.WithFields(n.typ, structOf(n.children).Fields())
	}
}
