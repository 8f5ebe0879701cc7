package parquet

import (
	"encoding/binary"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// timeStorage is how a file that is written holds DATE and TIMESTAMP.
type timeStorage struct {
	dates, timestamps rebase
	zone              *time.Location
	int96, millis     bool
}

func newTimeStorage(session conf.Settings) timeStorage {
	rebaseBy := func(key *conf.Key[string]) rebase {
		return rebase{mode: rebaseMode(key.Get(session)), setting: key.Name}
	}
	s := timeStorage{
		dates:      rebaseBy(conf.DatetimeRebaseInWrite),
		timestamps: rebaseBy(conf.DatetimeRebaseInWrite),
		zone:       conf.TimeZone.GetOr(session, time.Local),
		int96:      conf.OutputTimestampType.Get(session) == "int96",
		millis:     conf.OutputTimestampType.Get(session) == "timestamp_millis",
	}
	if s.int96 {
		s.timestamps = rebaseBy(conf.Int96RebaseInWrite)
	}
	return s
}

// keyValues returns what tells a reader of the calendar.
func (s *timeStorage) keyValues() []pq.KeyValue {
	pairs := []pq.KeyValue{{Key: sparkVersionKey, Value: "4.1.0"}}
	if s.dates.mode == legacy {
		pairs = append(pairs, pq.KeyValue{Key: legacyDatetimeKey})
	}
	if s.int96 && s.timestamps.mode == legacy {
		pairs = append(pairs, pq.KeyValue{Key: legacyInt96Key})
	}
	// Go does not know the name of the system's zone, which is the one that a reader takes when none is named.
	if len(pairs) > 1 && s.zone != time.Local {
		pairs = append(pairs, pq.KeyValue{Key: timeZoneKey, Value: s.zone.String()})
	}
	return pairs
}

func (s *timeStorage) describeTimestamp(e *pq.SchemaElement) {
	switch {
	case s.int96:
		e.Type.V = pq.Int96
	case s.millis:
		unit := pq.TimeUnit{Value: &pq.MilliSeconds{}}
		annotate(e, &pq.TimestampType{IsAdjustedToUTC: true, Unit: unit}, deprecated.TimestampMillis)
	default:
		unit := pq.TimeUnit{Value: &pq.MicroSeconds{}}
		annotate(e, &pq.TimestampType{IsAdjustedToUTC: true, Unit: unit}, deprecated.TimestampMicros)
	}
}

// convert returns the values of any leaf, none of them NULL, in the file's calendar and unit.
func (s *timeStorage) convert(values *vector.Vector) (*vector.Vector, error) {
	if values.Type == types.Date {
		return s.dates.writing(values, s.zone)
	} else if values.Type != types.Timestamp {
		return values, nil
	}
	micros, err := s.timestamps.writing(values, s.zone)
	if err != nil || !s.millis {
		return micros, err
	}
	millis := vector.New(values.Type)
	mapValues[int64](millis, micros, func(instant int64) int64 { return calendar.FloorDiv(instant, calendar.Millisecond) })
	return millis, nil
}

// appendInt96 appends the nanoseconds of an instant's day, and then its Julian day number.
func appendInt96(dst []byte, instant int64) []byte {
	date, timeOfDay := calendar.Split(instant)
	dst = binary.LittleEndian.AppendUint64(dst, uint64(timeOfDay*1000))
	return binary.LittleEndian.AppendUint32(dst, uint32(date+epochJulianDay))
}
