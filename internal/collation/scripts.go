package collation

import (
	"math"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/language"
)

const indic = " Devanagari Bengali Gurmukhi Gujarati Oriya Tamil Telugu Kannada Malayalam Sinhala"

// firstScripts holds, by the code of a language or else of its script, the scripts that it sorts before all others.
var firstScripts = map[string]string{
	"Arab": "Arabic", "Armn": "Armenian", "Beng": "Bengali" + indic, "Cher": "Cherokee", "Cyrl": "Cyrillic",
	"Deva": indic,
	"Ethi": "Ethiopic", "Geor": "Georgian", "Grek": "Greek", "Gujr": "Gujarati" + indic, "Hans": "Han", "Hant": "Han",
	"Guru": "Gurmukhi Devanagari Gujarati" + indic + " Arabic", "Hebr": "Hebrew", "Jpan": "Latin Hiragana Han",
	"Khmr": "Khmer", "Knda": "Kannada" + indic, "Kore": "Hangul Han", "Laoo": "Lao", "Mymr": "Myanmar",
	"Mlym": "Malayalam Latin Devanagari Arabic Tamil Kannada Telugu" + indic, "Orya": "Oriya" + indic,
	"Sinh": "Sinhala" + indic, "Taml": "Tamil" + indic, "Telu": "Telugu" + indic, "Thai": "Thai",
	"hr": "Latin Cyrillic", "ne": "Devanagari", "sa": "",
}

// scriptOrder moves some ranges of weights to the start of the letters. Nil moves none.
type scriptOrder struct {
	firstLetter int
	moved       []weightRange
}

type weightRange struct{ least, most int }

// hanWeights are those of the ideographs that a language has put in order, and of the rest, which go by code point.
var hanWeights = []weightRange{{0x160000, math.MaxInt}, {0x10000, 0x4FFFF}}

// scriptOrders keeps each order by its tag, since finding one weighs every letter of a script.
var scriptOrders sync.Map

func (l *locale) scriptOrderOf(tag language.Tag) *scriptOrder {
	base, _ := tag.Base()
	scripts, ok := firstScripts[base.String()]
	if !ok {
		script, _ := tag.Script()
		scripts = firstScripts[script.String()]
	}
	if scripts == "" {
		return nil
	} else if known, ok := scriptOrders.Load(tag.String()); ok {
		return known.(*scriptOrder)
	}
	order := &scriptOrder{firstLetter: l.weightOf('a')}
	for name := range strings.FieldsSeq(scripts) {
		if name == "Han" {
			order.moved = append(order.moved, hanWeights...)
		} else {
			order.moved = append(order.moved, l.weightsOf(unicode.Scripts[name]))
		}
	}
	scriptOrders.Store(tag.String(), order)
	return order
}

func (l *locale) weightOf(r rune) int {
	weight, _ := cutWeight(l.keyOf(l.letters, []byte(string(r))))
	return weight
}

// weightsOf leaves out the letters that weigh as those of another script, or that are newer than the tables.
func (l *locale) weightsOf(script *unicode.RangeTable) weightRange {
	const lastLatin, firstUnassigned = 'ʭ', '\u0378'
	if script == unicode.Latin {
		return weightRange{l.weightOf('a'), l.weightOf(lastLatin)}
	}
	above, below := l.weightOf(lastLatin), l.weightOf(firstUnassigned)
	found := weightRange{least: math.MaxInt}
	add := func(first, last, stride rune) {
		for r := first; r <= last; r += stride {
			if weight := l.weightOf(r); weight > above && weight < below && unicode.In(r, unicode.Lo, unicode.Ll) {
				found = weightRange{min(found.least, weight), max(found.most, weight)}
			}
		}
	}
	for _, run := range script.R16 {
		add(rune(run.Lo), rune(run.Hi), rune(run.Stride))
	}
	for _, run := range script.R32 {
		add(rune(run.Lo), rune(run.Hi), rune(run.Stride))
	}
	return found
}

// appendReordered appends a key, with the rank of its group before each weight of the first level.
func (o *scriptOrder) appendReordered(dst, key []byte) []byte {
	for o != nil {
		weight, rest := cutWeight(key)
		if weight == 0 {
			break
		}
		dst = append(dst, o.rank(weight))
		dst = append(dst, key[:len(key)-len(rest)]...)
		key = rest
	}
	return append(dst, key...)
}

func (o *scriptOrder) rank(weight int) byte {
	if weight < o.firstLetter {
		return 1
	}
	for i, moved := range o.moved {
		if weight >= moved.least && weight <= moved.most {
			return byte(2 + i)
		}
	}
	return math.MaxUint8
}
