package parquet

import (
	"errors"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

var errTimeOfDay = errors.New("a TIME is not between 00:00:00 and 23:59:59.999999")

// interpretTime makes a leaf of times a STRING, which keeps nanoseconds too, unless the options ask for TIME.
func (n *node) interpretTime(unit pq.TimeUnit, options Options) {
	n.timeUnits = unitsPerSecond(unit)
	asTime, asText := microsOfDay[int64](n.timeUnits), timesOfDay[int64](n.timeUnits)
	if n.stored == pq.Int32 {
		asTime, asText = microsOfDay[int32](n.timeUnits), timesOfDay[int32](n.timeUnits)
	}
	if options.inferTime {
		n.readAs(types.Time(types.MaxTimePrecision), asTime, signedOrder)
	} else {
		n.readAs(types.String, asText, unordered)
	}
}

func microsOfDay[T int32 | int64](perSecond int64) converter {
	const secondsPerDay = calendar.Day / calendar.Second
	nanosPerUnit := 1e9 / perSecond
	return func(out *vector.Vector, data []byte, n int) ([]byte, error) {
		values, rest := split[T](data, n)
		out.Reset(n)
		micros := vector.Values[int64](out)
		for i, value := range values {
			if value < 0 || int64(value) >= secondsPerDay*perSecond {
				return nil, errTimeOfDay
			}
			micros[i] = int64(value) * nanosPerUnit / calendar.NanosPerMicro
		}
		return rest, nil
	}
}

// textsToTimes is for a schema that asks for TIME where the file alone would give a STRING.
func textsToTimes(out, in *vector.Vector) error {
	out.Reset(in.Len())
	for row := range in.Len() {
		timeOfDay, ok := calendar.ParseTime(in.Bytes(row))
		if !ok {
			return errTimeOfDay
		}
		vector.Values[int64](out)[row] = timeOfDay
	}
	return nil
}

func timesToTexts(out, in *vector.Vector) error {
	out.Reset(in.Len())
	var text [len("00:00:00.000000")]byte
	for row := range in.Len() {
		out.SetBytes(row, calendar.AppendTime(text[:0], in.Integer(row)))
	}
	return nil
}
