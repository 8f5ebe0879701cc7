package regex

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// class is a set of characters.
type class func(r rune) bool

func oneOf(characters string) class {
	return func(r rune) bool { return strings.ContainsRune(characters, r) }
}

func between(first, last rune) class { return func(r rune) bool { return first <= r && r <= last } }

func inTables(tables ...*unicode.RangeTable) class {
	return func(r rune) bool { return unicode.In(r, tables...) }
}

func union(classes ...class) class {
	return func(r rune) bool { return slices.ContainsFunc(classes, func(c class) bool { return c(r) }) }
}

func (c class) negatedIf(negated bool) class {
	if !negated {
		return c
	}
	return func(r rune) bool { return !c(r) }
}

func (c class) and(other class) class { return func(r rune) bool { return c(r) && other(r) } }

// folded adds the other cases of what is in the class, as the flags ask.
func (c class) folded(f flags) class {
	if f&anyCase == 0 {
		return c
	}
	return func(r rune) bool {
		if f&(unicodeCase|unicodeClasses) != 0 {
			return c(r) || c(unicode.ToUpper(r)) || c(unicode.ToLower(unicode.ToUpper(r)))
		}
		return c(r) || letter(r) && c(r^0x20)
	}
}

var (
	digit, lower, upper = between('0', '9'), between('a', 'z'), between('A', 'Z')
	letter              = union(lower, upper)
	space               = oneOf(" \t\n\v\f\r")
	lineEnd             = oneOf("\n\r\u0085\u2028\u2029")
	vertical            = union(lineEnd, oneOf("\v\f"))
	alphabetic          = inTables(unicode.L, unicode.Nl, unicode.Other_Alphabetic)
	unicodeWord         = union(alphabetic, inTables(unicode.M, unicode.Nd, unicode.Pc, unicode.Join_Control))
	blank               = union(oneOf("\t"), inTables(unicode.Zs))
	graphic             = inTables(unicode.L, unicode.M, unicode.N, unicode.P, unicode.S, unicode.Cf, unicode.Co)
)

// shorthands holds the classes such as \d.
var shorthands = map[rune]class{
	'd': digit, 's': space, 'w': union(letter, digit, oneOf("_")), 'v': vertical,
	'h': union(oneOf("\t\u180e"), inTables(unicode.Zs)),
}

var unicodeShorthands = map[rune]class{'d': unicode.IsDigit, 's': unicode.IsSpace, 'w': unicodeWord}

var asciiClasses = map[string]class{
	"Lower": lower, "Upper": upper, "ASCII": between(0, 0x7F), "Alpha": letter, "Digit": digit, "Alnum": union(letter, digit),
	"Punct": between('!', '~').and(union(letter, digit).negatedIf(true)), "Graph": between('!', '~'), "Print": between(' ', '~'),
	"Blank": oneOf(" \t"), "Cntrl": union(between(0, 0x1F), oneOf("\x7f")), "XDigit": oneOf("0123456789abcdefABCDEF"), "Space": space,
}

var properties = map[string]class{
	"alphabetic": alphabetic, "alpha": alphabetic, "letter": unicode.IsLetter, "digit": unicode.IsDigit,
	"alnum": union(alphabetic, unicode.IsDigit), "letterordigit": inTables(unicode.L, unicode.Nd),
	"lowercase": inTables(unicode.Ll, unicode.Other_Lowercase), "lower": inTables(unicode.Ll, unicode.Other_Lowercase),
	"uppercase": inTables(unicode.Lu, unicode.Other_Uppercase), "upper": inTables(unicode.Lu, unicode.Other_Uppercase),
	"titlecase": unicode.IsTitle, "punctuation": unicode.IsPunct, "punct": unicode.IsPunct, "control": unicode.IsControl,
	"cntrl": unicode.IsControl, "white_space": unicode.IsSpace, "whitespace": unicode.IsSpace, "space": unicode.IsSpace,
	"ideographic": inTables(unicode.Ideographic), "word": unicodeWord, "assigned": inTables(unicode.Cn).negatedIf(true),
	"xdigit": inTables(unicode.Nd, unicode.Hex_Digit), "blank": blank, "graph": graphic, "print": union(graphic, inTables(unicode.Zs)),
}

// blocks holds the Unicode blocks that patterns commonly name. Go has no table of them.
var blocks = map[string]class{
	"basiclatin": between(0, 0x7F), "latin1supplement": between(0x80, 0xFF), "latinextendeda": between(0x100, 0x17F),
	"latinextendedb": between(0x180, 0x24F), "combiningdiacriticalmarks": between(0x300, 0x36F), "greek": between(0x370, 0x3FF),
	"cyrillic": between(0x400, 0x4FF), "hebrew": between(0x590, 0x5FF), "arabic": between(0x600, 0x6FF),
	"devanagari": between(0x900, 0x97F), "thai": between(0xE00, 0xE7F), "generalpunctuation": between(0x2000, 0x206F),
	"hiragana": between(0x3040, 0x309F), "katakana": between(0x30A0, 0x30FF), "cjkunifiedideographs": between(0x4E00, 0x9FFF),
	"hangulsyllables": between(0xAC00, 0xD7AF), "emoticons": between(0x1F600, 0x1F64F),
}

// otherCategories are those that Java has beside Unicode's.
var otherCategories = map[string]class{
	"LD": inTables(unicode.L, unicode.Nd), "L1": between(0, 0xFF), "all": between(0, unicode.MaxRune),
}

// namedClass returns the class \p{name}, or nil. Where case is ignored, a class of one case holds the others too.
func namedClass(name string, f flags) class {
	if c := asciiClasses[name]; c != nil && (f&unicodeClasses == 0 || name == "ASCII") {
		return c.folded(f & anyCase)
	} else if c != nil {
		return property(name, f)
	}
	for _, prefix := range []string{"In", "block=", "blk="} {
		if block, ok := strings.CutPrefix(name, prefix); ok {
			return blocks[strings.NewReplacer(" ", "", "_", "", "-", "").Replace(strings.ToLower(block))]
		}
	}
	bare := name
	for _, prefix := range []string{"Is", "java", "script=", "sc=", "general_category=", "gc="} {
		bare = strings.TrimPrefix(bare, prefix)
	}
	if f&anyCase != 0 && (bare == "Lu" || bare == "Ll" || bare == "Lt") {
		return inTables(unicode.Lu, unicode.Ll, unicode.Lt)
	} else if table := unicode.Categories[bare]; table != nil {
		return inTables(table)
	} else if c := otherCategories[bare]; c != nil || bare == name {
		return c
	}
	for script, table := range unicode.Scripts {
		if strings.EqualFold(script, bare) {
			return inTables(table)
		}
	}
	return property(bare, f)
}

func property(name string, f flags) class {
	name = strings.ToLower(name)
	if f&anyCase != 0 && slices.Contains([]string{"lower", "lowercase", "upper", "uppercase", "titlecase"}, name) {
		return union(properties["lower"], properties["upper"], unicode.IsTitle)
	}
	return properties[name]
}

// set is a class with its answers for ASCII worked out.
type set struct {
	// ascii is false for the other bytes.
	ascii [256]bool
	class class
}

func newSet(c class) *set {
	s := &set{class: c}
	for r := range utf8.RuneSelf {
		s.ascii[r] = c(rune(r))
	}
	return s
}

// size returns the bytes of the character at a position if it is in the set, and otherwise 0.
func (s *set) size(text []byte, at int) int {
	if at < len(text) && text[at] < utf8.RuneSelf {
		if s.ascii[text[at]] {
			return 1
		}
		return 0
	}
	if r, size := utf8.DecodeRune(text[at:]); size > 0 && s.class(r) {
		return size
	}
	return 0
}

// anchor tests a position, and takes no text.
type anchor func(text []byte, at int) bool

func atStart(_ []byte, at int) bool  { return at == 0 }
func atEnd(text []byte, at int) bool { return at == len(text) }

func (f flags) lineEnd() class {
	if f&unixLines != 0 {
		return oneOf("\n")
	}
	return lineEnd
}

func (f flags) insideCRLF(text []byte, at int) bool {
	return f&unixLines == 0 && at > 0 && bytes.HasPrefix(text[at-1:], []byte("\r\n"))
}

func (f flags) atLineStart(text []byte, at int) bool {
	before, _ := utf8.DecodeLastRune(text[:at])
	return at < len(text) && (at == 0 || f.lineEnd()(before) && !f.insideCRLF(text, at))
}

// atLineEnd holds at the end, and before the last line break or, in multi-line mode, before any.
func (f flags) atLineEnd(text []byte, at int) bool {
	if at == len(text) {
		return true
	}
	next, size := utf8.DecodeRune(text[at:])
	isLast := at+size == len(text) || at+2 == len(text) && f.insideCRLF(text, at+1)
	return (isLast || f&multiLine != 0) && f.lineEnd()(next) && !f.insideCRLF(text, at)
}

func atBoundary(text []byte, at int) bool {
	isWord := func(r rune, _ int) bool {
		return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.Is(unicode.Mn, r)
	}
	return isWord(utf8.DecodeLastRune(text[:at])) != isWord(utf8.DecodeRune(text[at:]))
}
