package delta

import (
	"context"
	"encoding/json"
	"time"
	"unicode/utf8"

	"github.com/flint/flint/format/parquet"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// members is a JSON object.
type members = map[string]json.RawMessage

// writtenStats is the statistics of a file, or of a struct in it.
type writtenStats struct {
	Rows   int64   `json:"numRecords"`
	Minima members `json:"minValues"`
	Maxima members `json:"maxValues"`
	Nulls  members `json:"nullCount"`
}

// statsOf returns the statistics of a file, from its footer.
func (d *definition) statsOf(ctx context.Context, decoding *parquet.Format, file storage.File) (string, error) {
	data := d.data()
	rows, columns, err := decoding.Summarize(ctx, file, data.sqlType().Fields())
	if err != nil {
		return "", err
	}
	leaves := d.number(indexedColumns)
	stats := d.statsOfFields(data.fields, columns, &leaves)
	stats.Rows = rows
	text, err := json.Marshal(stats)
	return string(text), err
}

// statsOfFields counts down the leaves that may still have any, of which there is no limit below 0.
func (d *definition) statsOfFields(fields []*field, summaries []parquet.Summary, leaves *int64) writtenStats {
	s := writtenStats{Minima: members{}, Maxima: members{}, Nulls: members{}}
	for i, summary := range summaries {
		if *leaves == 0 {
			break
		}
		name := d.storedName(fields[i])
		if fields[i].isStruct() {
			inner := d.statsOfFields(fields[i].fields, summary.Fields, leaves)
			setUnlessEmpty(s.Minima, name, inner.Minima)
			setUnlessEmpty(s.Maxima, name, inner.Maxima)
			setUnlessEmpty(s.Nulls, name, inner.Nulls)
			continue
		}
		*leaves--
		if summary.Nulls >= 0 {
			setInfo(s.Nulls, name, summary.Nulls)
		}
		if low := boundJSON(summary.Min, false); low != nil {
			s.Minima[name] = low
		}
		if high := boundJSON(summary.Max, true); high != nil {
			s.Maxima[name] = high
		}
	}
	return s
}

func setUnlessEmpty(object members, name string, value members) {
	if len(value) > 0 {
		setInfo(object, name, value)
	}
}

// boundJSON returns nil for a bound that is not known, or that not every reader would take rightly.
func boundJSON(bound *vector.Vector, isUpper bool) json.RawMessage {
	if bound == nil {
		return nil
	}
	var text string
	var ok bool
	switch t := bound.Type; {
	case t.IsFloating():
		number, _ := json.Marshal(bound.Floating(0)) // which is nil for an infinity
		return number
	case t.IsNumeric():
		return cast.AppendText(nil, time.UTC, bound, 0)
	case t == types.String:
		text, ok = stringBound(string(bound.Bytes(0)), isUpper)
	case t == types.Date:
		text, ok = timeBound(time.Unix(bound.Integer(0)*24*60*60, 0), time.DateOnly, false)
	case t == types.Timestamp:
		text, ok = timeBound(time.UnixMicro(bound.Integer(0)), "2006-01-02T15:04:05.000Z", isUpper)
	case t == types.TimestampNTZ:
		text, ok = timeBound(time.UnixMicro(bound.Integer(0)), "2006-01-02T15:04:05.000", isUpper)
	}
	if !ok {
		return nil
	}
	quoted, _ := json.Marshal(text)
	return quoted
}

// boundChars is how much of a string is kept.
const boundChars = 32

func stringBound(text string, isUpper bool) (string, bool) {
	if !utf8.ValidString(text) {
		return "", false
	}
	chars := []rune(text)
	if len(chars) <= boundChars {
		return text, true
	}
	if !isUpper {
		return string(chars[:boundChars]), true
	}
	return string(chars[:boundChars]) + string(utf8.MaxRune), chars[boundChars] < utf8.MaxRune
}

func timeBound(at time.Time, layout string, roundsUp bool) (string, bool) {
	if roundsUp {
		at = at.Add(time.Millisecond - time.Microsecond)
	}
	at = at.UTC()
	return at.Format(layout), at.Year() >= 1 && at.Year() <= 9999
}
