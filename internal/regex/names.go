package regex

import (
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/runenames"
)

// runesByName is built for the first pattern that has a \N.
var runesByName = sync.OnceValue(func() map[string]rune {
	// Unicode gives the control characters no names, and Java knows them by their former ones.
	runes := map[string]rune{
		"NULL": 0, "BEL": '\a', "BACKSPACE": '\b', "CHARACTER TABULATION": '\t', "LINE FEED (LF)": '\n', "LINE TABULATION": '\v',
		"FORM FEED (FF)": '\f', "CARRIAGE RETURN (CR)": '\r', "ESCAPE": 0x1B, "DELETE": 0x7F, "NEXT LINE (NEL)": 0x85,
	}
	for r := range unicode.MaxRune {
		if name := runenames.Name(r); name != "" && name[0] != '<' {
			runes[name] = r
		}
	}
	return runes
})

// namedRune reads what follows \N.
func (p *parser) namedRune() rune {
	p.failIf(!p.take("{"), `\N needs a name between { and }`)
	name := p.through("}")
	r, known := runesByName()[strings.ToUpper(strings.TrimSpace(name))]
	p.failIf(!known, "no character is named "+name)
	return r
}
