package parquet

import (
	"slices"
	"sync"
	"time"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// rebaseMode says which calendar the dates or timestamps of a file are in.
type rebaseMode string

const (
	corrected rebaseMode = "corrected" // the Gregorian, as in memory
	legacy    rebaseMode = "legacy"    // the hybrid one of Spark 2 and Hive
	exception rebaseMode = "exception" // either, so a value on which they differ is refused
)

const (
	errReadAncient  types.ErrorClass = "INCONSISTENT_BEHAVIOR_CROSS_VERSION.READ_ANCIENT_DATETIME"
	errWriteAncient types.ErrorClass = "INCONSISTENT_BEHAVIOR_CROSS_VERSION.WRITE_ANCIENT_DATETIME"

	ancientValues = "dates before 1582-10-15 and timestamps before 1900 differ between the calendars of Spark 2 and 3"
)

// rebase is how a leaf's values move between calendars. The zero rebase leaves them alone.
type rebase struct {
	mode rebaseMode
	// zone names where timestamps keep their wall time. Empty is the system's zone, as in Spark.
	zone string
	// setting is the key that chooses the mode, for errors.
	setting string
}

func (r rebase) isNeeded() bool { return r.mode == legacy || r.mode == exception }

func (r rebase) location() (*time.Location, error) {
	if r.zone == "" {
		return time.Local, nil
	}
	return calendar.LoadLocation(r.zone)
}

// isAncient reports whether any of some dates or timestamps, none of them NULL, differs between the calendars.
func isAncient(v *vector.Vector) bool {
	switch {
	case v.Len() == 0:
		return false
	case v.Type == types.Date:
		return slices.Min(vector.Values[int32](v)) < calendar.FirstCommonDate
	}
	return slices.Min(vector.Values[int64](v)) < calendar.FirstCommonInstant
}

// keepsOrder reports whether a rebased bound is so late that it still bounds every rebased value. Rebasing can swap
// two early values, and moves none of the last of them by as much as the margin.
func keepsOrder(bound *vector.Vector) bool {
	const marginDays = 3
	if bound.Type == types.Date {
		return bound.Integer(0) > calendar.FirstCommonDate
	}
	return bound.Integer(0) > calendar.FirstCommonInstant+marginDays*calendar.Day
}

// mapValues makes out the result of a function on each value of in. They may be one vector, and it may be on loan.
func mapValues[T int32 | int64](out, in *vector.Vector, f func(int64) int64) {
	values := slices.Clone(vector.Values[T](in))
	out.Reset(len(values))
	mapped := vector.Values[T](out)
	for i, value := range values {
		mapped[i] = T(f(int64(value)))
	}
}

// reading returns a converter that rebases what another gives.
func (r rebase) reading(convert converter) converter {
	location := sync.OnceValues(r.location)
	return func(out *vector.Vector, data []byte, n int) ([]byte, error) {
		rest, err := convert(out, data, n)
		switch {
		case err != nil || !isAncient(out):
			return rest, err
		case r.mode == exception:
			return nil, errReadAncient.Errorf("%s; set %s to LEGACY or CORRECTED", ancientValues, r.setting)
		case out.Type == types.Date:
			mapValues[int32](out, out, calendar.DateFromHybrid)
			return rest, nil
		}
		zone, err := location()
		if err != nil {
			return nil, err
		}
		mapValues[int64](out, out, calendar.NewHybridZone(zone).FromHybrid)
		return rest, nil
	}
}

// writing returns some dates or timestamps, none of them NULL, in the calendar of the file.
func (r rebase) writing(values *vector.Vector, zone *time.Location) (*vector.Vector, error) {
	if !r.isNeeded() || !isAncient(values) {
		return values, nil
	} else if r.mode == exception {
		return nil, errWriteAncient.Errorf("%s; set %s to LEGACY or CORRECTED", ancientValues, r.setting)
	}
	out := vector.New(values.Type)
	if values.Type == types.Date {
		mapValues[int32](out, values, calendar.DateToHybrid)
	} else {
		mapValues[int64](out, values, calendar.NewHybridZone(zone).ToHybrid)
	}
	return out, nil
}
