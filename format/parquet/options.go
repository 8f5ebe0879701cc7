package parquet

import (
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
)

// NarrowingOption is for the tables of a log, whose writers may store a decimal in a wider type than the table has.
const NarrowingOption = "narrowDecimals"

// Options holds all that decides, besides a file itself, which types and values are read from it.
type Options struct {
	// The modes are for files that do not name their calendar.
	datetimeRebase, int96Rebase rebaseMode

	binaryAsString, inferTimestampNTZ, inferTime, nanosAsLong bool
	// narrowsDecimals reads a number as a decimal with fewer digits than its type, if the values fit.
	narrowsDecimals bool
	// mapping is a format.Mapping as text, or empty.
	mapping string
}

// NewPlainFormat returns a reader of files that are read once, whatever the session's settings.
func NewPlainFormat(options map[string]string) *Format {
	return NewFormat(&Footers{}, NewOptions(format.NewOptions(options), conf.Settings{}))
}

// NewOptions takes each from the options of a read, or else from the session.
func NewOptions(o *format.Options, session conf.Settings) Options {
	mode := func(option string, key *conf.Key[string]) rebaseMode {
		return rebaseMode(o.Choice(option, key.Get(session), string(corrected), string(legacy), string(exception)))
	}
	return Options{
		datetimeRebase:    mode("datetimeRebaseMode", conf.DatetimeRebaseInRead),
		int96Rebase:       mode("int96RebaseMode", conf.Int96RebaseInRead),
		binaryAsString:    conf.BinaryAsString.Get(session),
		inferTimestampNTZ: conf.InferTimestampNTZ.Get(session),
		mapping:           o.Text(format.MappingOption, ""),
		narrowsDecimals:   o.Bool(NarrowingOption, false),
		inferTime:         conf.TimeType.Get(session),
		nanosAsLong:       conf.NanosAsLong.Get(session),
	}
}
