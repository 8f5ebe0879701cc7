package text

import (
	"cmp"
	"fmt"

	"github.com/flint/flint/types"
)

// Habits is what the columns of files with one delimiter prove about how they were written, which settles the doubts
// about other columns.
type Habits struct {
	// Delimiter is that of a CSV file.
	Delimiter string
	shown     readings // the styles that some column proves
}

// Learn adds what a column proves.
func (h *Habits) Learn(g Guess) {
	if !g.IsTyped() {
		return
	}
	open := anyReading &^ g.ruledOut
	only := func(style, opposite readings) bool { return open&style != 0 && open&opposite == 0 }
	h.shown |= when(only(withPoint, withComma), withPoint) |
		when(only(withComma, withPoint) && h.isDecimalComma(g.clues), withComma) |
		when(only(dayFirst, monthFirst), dayFirst) |
		when(only(monthFirst, dayFirst), monthFirst)
}

// isDecimalComma takes semicolons for evidence, since spreadsheets choose them just where the comma is taken.
func (h *Habits) isDecimalComma(c clues) bool {
	return c&provesDecimalComma != 0 || c&hasDecimalComma != 0 && h.Delimiter == ";"
}

// prefer narrows open readings to whichever of two styles the file has shown alone.
func (h *Habits) prefer(open, a, b readings) readings {
	if shown := h.shown & (a | b); open&a != 0 && open&b != 0 && (shown == a || shown == b) {
		return open &^ ((a | b) &^ shown)
	}
	return open
}

var (
	doubtfulComma = &doubt{"may have a decimal comma or a comma between thousands", "decimalSeparator => ','", "'.'"}
	doubtfulOrder = &doubt{"may start with the day or with the month",
		"dateFormat => 'd/M/yyyy'", "'M/d/yyyy', or timestampFormat if it has a time"}
	mixedStyles = &doubt{"is written in another style than in the other files, which are best read apart",
		"decimalSeparator => ','", "dateFormat"}
)

// Finding is what the evidence allows a column to be. The zero Finding is that of a column with no values.
type Finding struct {
	// Remark says why values that look typed are kept as text, if they are. It follows the column's name.
	Remark string

	seen  bool
	open  readings
	clues clues
	doubt *doubt
}

// Settle keeps the readings for which there is evidence: in the column, in the habits, or in the options.
func (g *Guess) Settle(habits Habits, s *Settings) Finding {
	f := Finding{seen: g.typed > 0 || g.IsText(), clues: g.clues}
	if g.IsText() {
		if g.clues&(hasShortYear|hasOtherStray) == hasShortYear {
			f.Remark = "is text, as its years have two digits; an option such as dateFormat => 'd/M/yy' in read_files " +
				"reads them as 2000 to 2099"
		} else if !g.isFreeText && g.strays > 0 && g.typed >= g.strays {
			f.Remark = StrayRemark(g.stray)
		}
		return f
	}
	f.open = anyReading &^ g.ruledOut
	f.open &^= when(s.DecimalSeparator == '.', withComma) | when(s.DecimalSeparator == ',', withPoint)
	f.open = habits.prefer(f.open, withPoint, withComma)
	f.open = habits.prefer(f.open, dayFirst, monthFirst)
	switch {
	case f.open&dayFirst != 0 && f.open&monthFirst != 0 && f.has(orderMatters):
		f.doubt = doubtfulOrder
	case f.open&asTime != 0:
	case f.has(mayBeCode) && !f.has(isAmount):
		f.open = 0
	case f.open&asNumber != 0 && s.DecimalSeparator == 0:
		f.settleSeparator(habits)
	}
	return f
}

// StrayRemark is the remark on a column that would be typed but for one value.
func StrayRemark(value string) string {
	return fmt.Sprintf("is text because of the value %.60q", value)
}

func (f *Finding) has(c clues) bool { return f.clues&c != 0 }

func (f *Finding) settleSeparator(habits Habits) {
	point, comma := f.open&withPoint != 0, f.open&withComma != 0
	switch {
	case point && comma && f.has(commaMatters) && (f.has(pointMatters) || habits.Delimiter != ","):
		f.doubt = doubtfulComma
	case point && f.has(mayBeList) && !f.has(isGrouped):
		f.open = 0
		f.Remark = "is text, as its digits may be lists or codes; decimalSeparator '.' reads them as thousands"
	case point && f.has(commaMatters|pointMatters):
		f.open &^= withComma
	case !point && !habits.isDecimalComma(f.clues) && habits.shown&asNumber != withComma:
		f.open = 0
		f.Remark = "is text, as nothing shows its values to be numbers; decimalSeparator ',' reads them so"
	}
}

// Combine adds what was found in files with another delimiter, which say nothing about each other's style.
func (f *Finding) Combine(other Finding) {
	if !f.seen {
		*f = other
		return
	} else if !other.seen {
		return
	}
	f.Remark = cmp.Or(f.Remark, other.Remark)
	f.doubt = cmp.Or(f.doubt, other.doubt)
	f.clues |= other.clues
	for _, kind := range [...]readings{asNumber, asTime} {
		if f.open&kind != 0 && other.open&kind != 0 && f.open&other.open == 0 {
			f.doubt = mixedStyles
			return
		}
	}
	f.open &= other.open
}

// Result returns the column's type, and how its values are written.
func (f Finding) Result() (types.Type, Spelling) {
	spelling := Spelling{detected: true, doubt: f.doubt}
	switch {
	case !f.seen || f.open == 0:
		return types.String, Spelling{}
	case f.open&asBoolean != 0:
		return types.Boolean, spelling
	case f.open&asTime != 0:
		spelling.monthFirst = f.open&dayFirst == 0
		if f.open&(asDayFirstDate|asMonthFirstDate) != 0 {
			return types.Date, spelling
		}
		return types.Timestamp, spelling
	}
	spelling.decimalComma = f.open&withPoint == 0
	spelling.unproven = when(!f.has(isAmount), mayBeCode) | when(!f.has(isGrouped|mayBeList) && !spelling.decimalComma, mayBeList)
	if f.open&asPointInteger != 0 || spelling.decimalComma && f.open&asCommaInteger != 0 {
		return types.BigInt, spelling
	}
	return types.Double, spelling
}
