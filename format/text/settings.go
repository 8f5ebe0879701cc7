package text

import (
	"bytes"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/types"
)

// Mode says what becomes of a malformed record.
type Mode string

// The modes, as the option spells them.
const (
	Permissive    Mode = "permissive"
	DropMalformed Mode = "dropmalformed"
	FailFast      Mode = "failfast"
)

// Settings are the options that all text formats take.
type Settings struct {
	// options are all that were given, and hints the columns whose types they name.
	options *format.Options
	hints   types.Schema

	// Detect finds the dialect and the spelling of values from the files, rather than from Spark's defaults.
	Detect   bool
	Mode     Mode
	Encoding encoding.Encoding
	Zone     *time.Location
	// CorruptColumn names the column that gets the text of a malformed record, if the schema has it.
	CorruptColumn string
	// The patterns are nil where no option gives one.
	DatePattern, TimestampPattern, WallPattern *calendar.Pattern
	// DecimalSeparator is 0 unless an option gives it.
	DecimalSeparator byte
	// NameKey returns what the names of one column have in common.
	NameKey func(name string) string
	// LineEnd is all that ends a record, or is nil if LF, CR and CRLF do.
	LineEnd []byte

	// infersWalls makes a timestamp without a zone a TIMESTAMP_NTZ.
	infersWalls           bool
	format                string
	splitSize, sampleSize int64
}

// NewSettings reads the options for the format with a name.
func NewSettings(name string, o *format.Options, session conf.Settings) *Settings {
	s := &Settings{
		Detect:        o.Bool("detect", false),
		CorruptColumn: o.Text("columnNameOfCorruptRecord", conf.CorruptRecordColumn.Get(session)),
		infersWalls:   conf.TimestampType(session) == types.TimestampNTZ,
		options:       o, hints: o.Hints(),
		NameKey: format.NameKey(session),
		format:  name, splitSize: max(16, conf.TextSplitSize.Get(session)), sampleSize: -1,
	}
	s.readPatterns(o, calendar.CompileParser)
	s.readLocale(o, session)
	mode := Permissive
	if s.Detect {
		mode, s.sampleSize = FailFast, conf.SampleSize.Get(session)
	}
	s.Mode = Mode(o.Choice("mode", string(mode), string(Permissive), string(DropMalformed), string(FailFast)))
	if s.Detect && s.Mode == FailFast { // no record is set aside, so a column of that name is the file's own
		s.CorruptColumn = "\x00"
	}
	if separator := o.Choice("decimalSeparator", "", ".", ","); separator != "" {
		s.DecimalSeparator = separator[0]
	}
	s.readLineEnd(o)
	return s
}

func (s *Settings) readLineEnd(o *format.Options) {
	switch end := o.Text("lineSep", "\n"); {
	case !o.Has("lineSep"):
	case end == "":
		o.Fail("lineSep", "at least one character")
	case !s.Detect && !o.Bool("multiLine", false):
		s.LineEnd = []byte(end)
	case end == "\n" || end == "\r" || end == "\r\n":
		o.Ignore("lineSep", "with multiLine or detect, each of LF, CR and CRLF ends a line")
	default:
		o.Refuse("lineSep", "\n")
	}
}

// CutAtLineEnd is the Cut of a document whose records end with LineEnd.
func (s *Settings) CutAtLineEnd(text []byte) int {
	if at := bytes.LastIndex(text, s.LineEnd); at >= 0 {
		return at + len(s.LineEnd)
	}
	return 0
}

// NextLine returns, if LineEnd is set, where the record at a position ends, and where the next starts.
func (s *Settings) NextLine(text []byte, at int) (end, next int) {
	if length := bytes.Index(text[at:], s.LineEnd); length >= 0 {
		return at + length, at + length + len(s.LineEnd)
	}
	return len(text), len(text)
}

func (s *Settings) readPatterns(o *format.Options, compile func(string) (*calendar.Pattern, error)) {
	read := func(name string) *calendar.Pattern {
		if !o.Has(name) {
			return nil
		}
		pattern, err := compile(o.Text(name, ""))
		if err != nil {
			o.Fail(name, "a pattern such as yyyy-MM-dd: "+err.Error())
		}
		return pattern
	}
	s.DatePattern, s.TimestampPattern, s.WallPattern = read("dateFormat"), read("timestampFormat"), read("timestampNTZFormat")
}

func (s *Settings) readLocale(o *format.Options, session conf.Settings) {
	s.Zone = conf.TimeZone.GetOr(session, time.Local)
	if s.Encoding = findEncoding(o.Text("encoding", o.Text("charset", "UTF-8"))); s.Encoding == nil {
		o.Fail("encoding", "the name of an encoding, such as UTF-8 or windows-1252")
		s.Encoding = unicode.UTF8
	}
	if zone, err := calendar.LoadLocation(o.Text("timeZone", "UTC")); err != nil {
		o.Fail("timeZone", "a time zone, such as Europe/Oslo")
	} else if o.Has("timeZone") {
		s.Zone = zone
	}
	o.Refuse("locale", "en-US")
}

// findEncoding asks the standard registry first, since to browsers ISO-8859-1 means windows-1252.
func findEncoding(name string) encoding.Encoding {
	found, _ := ianaindex.IANA.Encoding(name)
	if found == nil {
		found, _ = htmlindex.Get(name)
	}
	return found
}
