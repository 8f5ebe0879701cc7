package calendar

import (
	"math"
	"strconv"
	"time"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/types"
)

// InvalidZone is raised for a name that is no time zone.
const InvalidZone types.ErrorClass = "INVALID_TIMEZONE"

// Zone converts between instants and wall times. It remembers its last lookup, so it serves one goroutine.
type Zone struct {
	location *time.Location
	// offset holds for the instants from first to last.
	first, last, offset int64
	named               map[string]*Zone
}

// NewZone returns the zone of a location.
func NewZone(location *time.Location) *Zone { return &Zone{location: location, first: 1} }

// Location returns the zone's rules.
func (z *Zone) Location() *time.Location { return z.location }

// Offset returns how far the zone's clocks are ahead of UTC at an instant.
func (z *Zone) Offset(instant int64) int64 {
	if instant < z.first || instant > z.last {
		z.lookUp(instant)
	}
	return z.offset
}

func (z *Zone) lookUp(instant int64) {
	t := time.UnixMicro(instant).In(z.location)
	_, seconds := t.Zone()
	z.first, z.last, z.offset = math.MinInt64, math.MaxInt64, int64(seconds)*Second
	start, end := t.ZoneBounds()
	if !start.IsZero() {
		z.first = start.UnixMicro()
	}
	if !end.IsZero() {
		z.last = end.UnixMicro() - 1
	}
}

// Wall returns what the zone's clocks show at an instant.
func (z *Zone) Wall(instant int64) int64 { return instant + z.Offset(instant) }

// Instant returns when the zone's clocks show a wall time: the first time if they do twice. A time that they skip is
// read as if they had not yet changed.
func (z *Zone) Instant(wall int64) int64 {
	if z.first <= wall-Day && wall-Day < wall+Day && wall+Day <= z.last {
		return wall - z.offset
	}
	before, after := z.Offset(wall-Day), z.Offset(wall+Day)
	if before != after && z.Offset(wall-before) != before && z.Offset(wall-after) == after {
		return wall - after
	}
	return wall - before
}

// InstantNear is Instant, except that a wall time that occurs twice keeps the offset of another instant if it can.
func (z *Zone) InstantNear(wall, other int64) int64 {
	if offset := z.Offset(other); z.Offset(wall-offset) == offset {
		return wall - offset
	}
	return z.Instant(wall)
}

// Date returns the zone's date at an instant.
func (z *Zone) Date(instant int64) int32 { return int32(FloorDiv(z.Wall(instant), Day)) }

// Dates is Date for many instants.
func (z *Zone) Dates(instants []int64, nulls []bool, dates []int32) {
	for i, instant := range instants[:len(dates)] {
		if (instant < z.first || instant > z.last) && (nulls == nil || !nulls[i]) {
			z.lookUp(instant)
		}
		dates[i] = int32(FloorDiv(instant+z.offset, Day))
	}
}

// IsAlwaysUTC reports whether wall times and instants are the same numbers.
func (z *Zone) IsAlwaysUTC() bool {
	return z.Offset(0) == 0 && z.first == math.MinInt64 && z.last == math.MaxInt64
}

// Midnight returns the instant at which a date starts, and whether it fits.
func (z *Zone) Midnight(date int32) (int64, bool) {
	wall, ok := Join(date, 0)
	return z.Instant(wall), ok
}

// Named returns another zone, which z keeps for the next call.
func (z *Zone) Named(name []byte) (*Zone, error) {
	if zone := z.named[string(name)]; zone != nil {
		return zone, nil
	}
	location, err := LoadLocation(string(name))
	if err != nil {
		return nil, err
	}
	if z.named == nil {
		z.named = map[string]*Zone{}
	}
	z.named[string(name)] = NewZone(location)
	return z.named[string(name)], nil
}

var (
	offsetName = lazy.Regexp(`^(?:UTC|GMT|UT)?([+-])(?:(\d\d?)(?::(\d\d?)(?::(\d\d))?)?|(\d\d)(\d\d)(\d\d)?)$`)
	regionName = lazy.Regexp(`^[A-Z][\w/+-]+$`)
)

// shortNames are the abbreviations that Java takes for zones.
var shortNames = map[string]string{
	"Z": "UTC", "UT": "UTC", "EST": "-05:00", "MST": "-07:00", "HST": "-10:00", "ACT": "Australia/Darwin",
	"AET": "Australia/Sydney", "AGT": "America/Argentina/Buenos_Aires", "ART": "Africa/Cairo",
	"AST": "America/Anchorage", "BET": "America/Sao_Paulo", "BST": "Asia/Dhaka", "CAT": "Africa/Harare",
	"CNT": "America/St_Johns", "CST": "America/Chicago", "CTT": "Asia/Shanghai", "EAT": "Africa/Addis_Ababa",
	"ECT": "Europe/Paris", "IET": "America/Indiana/Indianapolis", "IST": "Asia/Kolkata", "JST": "Asia/Tokyo", //nolint:misspell // ECT is a zone
	"MIT": "Pacific/Apia", "NET": "Asia/Yerevan", "NST": "Pacific/Auckland", "PLT": "Asia/Karachi",
	"PNT": "America/Phoenix", "PRT": "America/Puerto_Rico", "PST": "America/Los_Angeles",
	"SST": "Pacific/Guadalcanal", "VST": "Asia/Ho_Chi_Minh",
}

// LoadLocation returns the zone with a name such as Europe/Oslo, PST, +05:30 or GMT-8.
func LoadLocation(name string) (*time.Location, error) {
	if long, ok := shortNames[name]; ok {
		name = long
	}
	if parts := offsetName().FindStringSubmatch(name); parts != nil {
		hours, _ := strconv.Atoi(parts[2] + parts[5])
		minutes, _ := strconv.Atoi(parts[3] + parts[6])
		seconds, _ := strconv.Atoi(parts[4] + parts[7])
		if offset := hours*3600 + minutes*60 + seconds; minutes < 60 && seconds < 60 && offset <= 18*3600 {
			if parts[1] == "-" {
				offset = -offset
			}
			return time.FixedZone(name, offset), nil
		}
	} else if regionName().MatchString(name) && name != "Local" {
		if location, err := time.LoadLocation(name); err == nil {
			return location, nil
		}
	}
	return nil, InvalidZone.Errorf("%q is not a time zone; write a region such as Europe/Oslo or an offset such as +01:00",
		name)
}
