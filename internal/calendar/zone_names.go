package calendar

import (
	"cmp"
	_ "embed" // the table of names
	"strings"
	"sync"
	"time"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/types"
)

//go:generate sh -c "java zone_names.java > zone_names.txt"
//go:embed zone_names.txt
var zoneNamesText string

// zoneNameTable holds Java's English names of zones, for the pattern letter z.
type zoneNameTable struct {
	written map[string]zoneLabels
	// regions, short and long give the zone that a text in lower case is read as.
	regions, short, long map[string][]byte
}

// zoneLabels are the names of one zone.
type zoneLabels struct{ short, shortInSummer, long, longInSummer string }

var zoneNames = sync.OnceValue(func() *zoneNameTable {
	t := &zoneNameTable{
		written: map[string]zoneLabels{}, regions: map[string][]byte{}, short: map[string][]byte{}, long: map[string][]byte{},
	}
	for line := range strings.Lines(zoneNamesText) {
		switch fields := strings.Split(strings.TrimSpace(line), "|"); fields[0] {
		case "write":
			for _, id := range fields[5:] {
				t.written[id] = zoneLabels{fields[1], fields[2], fields[3], fields[4]}
				t.regions[strings.ToLower(id)] = []byte(id)
			}
		case "short":
			addNames(t.short, fields[1], fields[2:])
		case "long":
			addNames(t.long, fields[1], fields[2:])
		}
	}
	return t
})

func addNames(zones map[string][]byte, id string, names []string) {
	for _, name := range names {
		zones[strings.ToLower(name)] = []byte(id)
	}
}

// longestName returns the zone of the longest name that a text starts with, in any case, and that name's size.
func longestName(zones map[string][]byte, text []byte) (id []byte, size int) {
	var lower [48]byte // no name is longer
	size = copy(lower[:], text)
	for i, c := range lower[:size] {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c | 0x20
		}
	}
	for ; size > 0; size-- {
		if id := zones[string(lower[:size])]; id != nil {
			return id, size
		}
	}
	return nil, 0
}

// zoneID matches an offset, and any region, since the system may know of later ones than the table does.
var zoneID = lazy.Regexp(`^(?:(?:UTC|GMT|UT)?[+-]\d\d:\d\d(?::\d\d)?|[A-Z]\w*(?:/[\w+-]+)+|UT|Z)`)

// readZone reads the letter V or z. As in Java, a name stands for a region and not an offset: EST in July is EDT.
func (r *reading) readZone(it *item, zone *Zone) {
	table := zoneNames()
	id := zoneID().Find(r.rest)
	size := len(id)
	preferLonger := func(zones map[string][]byte) {
		if found, foundSize := longestName(zones, r.rest); foundSize > size {
			id, size = found, foundSize
		}
	}
	preferLonger(table.regions)
	if it.letter == 'z' && it.count == 4 {
		preferLonger(table.long)
	} else if it.letter == 'z' {
		preferLonger(table.short)
	}
	r.rest = r.rest[size:]
	r.zone, _ = zone.Named(id)
	r.require(r.zone != nil)
}

// appendZoneID appends a region's name, or an offset in its full form: GMT+8 is GMT+08:00.
func (m *moment) appendZoneID(dst []byte) []byte {
	id := m.zone.location.String()
	sign := strings.IndexAny(id, "+-")
	if sign < 0 || !offsetName().MatchString(id) {
		return append(dst, id...)
	}
	offset := m.zone.Offset(m.instant)
	if offset == 0 && sign > 0 {
		return append(dst, id[:sign]...)
	}
	return offsetForm{zero: "Z", colon: true, least: 2, most: 3}.append(append(dst, id[:sign]...), offset)
}

func (m *moment) appendZoneName(dst []byte, long bool) ([]byte, error) {
	id := m.zone.location.String()
	t := time.UnixMicro(m.instant).In(m.zone.location)
	labels, known := zoneNames().written[id]
	if !known && offsetName().MatchString(id) {
		return m.appendZoneID(dst), nil
	} else if !known {
		labels = m.labelsByAbbreviation(t)
	}
	short, full := labels.short, labels.long
	if isSummer(t) {
		short, full = labels.shortInSummer, labels.longInSummer
	}
	name := short
	if long {
		name = full
	}
	if name == "" {
		return nil, types.UnsupportedFeature.Errorf("the name of the zone %s is not known; write VV or XXX in place of z", id)
	}
	return append(dst, name...), nil
}

// labelsByAbbreviation serves a zone whose region is not known, such as the system's. It has long names only if its
// abbreviation is read as a region whose clocks show the same.
func (m *moment) labelsByAbbreviation(t time.Time) zoneLabels {
	abbreviation, _ := t.Zone()
	if abbreviation == "" || abbreviation[0] < 'A' {
		return zoneLabels{}
	}
	table := zoneNames()
	id := table.short[strings.ToLower(abbreviation)]
	if id == nil {
		id = []byte(abbreviation)
	}
	var labels zoneLabels
	if region, err := m.zone.Named(id); err == nil && region.Offset(m.instant) == m.zone.Offset(m.instant) {
		labels = table.written[string(id)]
	}
	labels.short, labels.shortInSummer = abbreviation, abbreviation
	return labels
}

// isSummer reports whether the clocks have been put forward. The zone database may say instead that Ireland and Morocco
// put theirs back from a standard time, which Java does not.
func isSummer(t time.Time) bool {
	compareOffset := func(other time.Time) int {
		_, offset := t.Zone()
		_, otherOffset := other.Zone()
		return cmp.Compare(offset, otherOffset)
	}
	if t.IsDST() {
		return compareOffset(t.AddDate(0, -6, 0)) >= 0 || compareOffset(t.AddDate(0, 6, 0)) >= 0
	}
	start, end := t.ZoneBounds()
	return !start.IsZero() && !end.IsZero() && end.IsDST() && compareOffset(end) > 0 && compareOffset(start.Add(-time.Second)) > 0
}
