package text

import (
	"bytes"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/types"
)

// WiderType returns the type that Spark infers for a column with values of two types, neither of them nested.
func WiderType(a, b types.Type) types.Type {
	if a.Kind() > b.Kind() {
		a, b = b, a
	}
	switch {
	case a == b, a == types.Null, a == types.Date && coerce.IsTimestamp(b):
		return b
	case coerce.IsTimestamp(a) && coerce.IsTimestamp(b):
		return types.Timestamp
	case !a.IsNumeric() || !b.IsNumeric():
		return types.String
	case b.Kind() != types.KindDecimal:
		return b
	case a == types.Double:
		return a
	case a == types.Int:
		a = types.Decimal(10, 0)
	case a == types.BigInt:
		a = types.Decimal(20, 0)
	}
	whole, scale := max(a.Precision()-a.Scale(), b.Precision()-b.Scale()), max(a.Scale(), b.Scale())
	if whole+scale > types.MaxPrecision {
		return types.Double
	}
	return types.Decimal(whole+scale, scale)
}

// TimestampFinder returns a function that tells whether a text is a timestamp, and the type that Spark infers for it.
func (s *Settings) TimestampFinder() func([]byte) (types.Type, bool) {
	zone := calendar.NewZone(s.Zone)
	instant, wall := s.TimestampParser(types.Timestamp, zone), s.TimestampParser(types.TimestampNTZ, zone)
	return func(text []byte) (types.Type, bool) {
		if s.infersWalls {
			if _, ok := wall(text); ok {
				return types.TimestampNTZ, true
			}
		}
		_, ok := instant(text)
		return types.Timestamp, ok
	}
}

// CheckPlainText names some things that are often taken for a text table.
func CheckPlainText(head *Chunk) error {
	start := bytes.TrimSpace(head.Data[head.At:])
	if bytes.HasPrefix(start, []byte("```")) {
		return head.Errorf(ErrMalformed, head.At,
			"the file starts with a Markdown code fence; remove it, and the one at the end")
	}
	if what := format.Foreign(format.ParseFileName(head.Doc.Path), start); what != "" {
		return head.Errorf(ErrMalformed, head.At, "the file is %s", what)
	}
	if bytes.Count(start[:min(len(start), 64)], []byte{0}) > min(len(start), 64)/3 {
		return head.Errorf(ErrMalformed, head.At, "the file is not UTF-8 text; %s",
			head.Doc.Advice("encoding => 'UTF-16LE'", "another encoding"))
	}
	return nil
}
