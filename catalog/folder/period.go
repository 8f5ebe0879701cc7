package folder

import (
	"math"
	"slices"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/storage"
)

// period is the times, in microseconds, strictly between which a file was last changed if it is to be read.
type period struct{ after, before int64 }

var always = period{after: math.MinInt64, before: math.MaxInt64}

// periodOf follows modifiedAfter and modifiedBefore. A table refuses them, since its writes need all its files.
func periodOf(r Request, options *format.Options) period {
	bound := func(name string, open int64) int64 {
		if !options.Has(name) {
			return open
		}
		if r.Partitions != nil {
			options.Refuse(name, "")
			return open
		}
		zone := calendar.NewZone(kernel.NewEnv(r.Settings).Zone)
		instant, ok := zone.ParseTimestamp([]byte(options.Text(name, "")))
		if !ok {
			options.Fail(name, "a time, such as 2024-01-31T18:00:00")
		}
		return instant
	}
	return period{after: bound("modifiedAfter", always.after), before: bound("modifiedBefore", always.before)}
}

// filter returns the files that were changed within the period.
func (p period) filter(files []storage.File) []storage.File {
	if p == always {
		return files
	}
	return slices.DeleteFunc(slices.Clone(files), func(file storage.File) bool {
		return modifiedAt(file) <= p.after || modifiedAt(file) >= p.before
	})
}

// modifiedAt returns a file's time as a TIMESTAMP, in whole milliseconds as Spark has it.
func modifiedAt(file storage.File) int64 { return file.Modified.UnixMilli() * 1000 }
