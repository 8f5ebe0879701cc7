package csv

import (
	"strings"

	"github.com/flint/flint/format"
)

// dialect is how records and fields are marked.
type dialect struct {
	delimiter string
	// Each of these is 0 if there is none. The escape is the quote itself where quotes are doubled.
	quote, escape, comment byte
	// inCell is set where the scanner is given one record at a time, whose line ends are like any other character.
	multiLine, inCell   bool
	trimLeft, trimRight bool
	// closeAtLastQuote keeps a stray quote in its field, which goes on to a quote that can end it.
	closeAtLastQuote bool
}

var delimiterEscapes = strings.NewReplacer(`\t`, "\t", `\b`, "\b", `\f`, "\f", `\"`, `"`, `\'`, "'", `\\`, `\`)

// readDialect applies the options to some defaults.
func readDialect(o *format.Options, d dialect) dialect {
	d.delimiter = delimiterEscapes.Replace(o.Text("sep", o.Text("delimiter", d.delimiter)))
	if d.delimiter == "" || strings.ContainsAny(d.delimiter, "\r\n") {
		o.Fail("sep", "some characters other than line ends")
		d.delimiter = ","
	}
	d.quote, d.escape = character(o, "quote", d.quote), character(o, "escape", d.escape)
	d.comment, d.multiLine = character(o, "comment", 0), o.Bool("multiLine", d.multiLine)
	d.trimLeft = o.Bool("ignoreLeadingWhiteSpace", d.trimLeft)
	d.trimRight = o.Bool("ignoreTrailingWhiteSpace", d.trimRight)
	d.closeAtLastQuote = o.Choice("unescapedQuoteHandling", "stop_at_delimiter", "stop_at_delimiter", "stop_at_closing_quote",
		"back_to_delimiter", "skip_value", "raise_error") == "stop_at_closing_quote"
	if !d.closeAtLastQuote {
		o.Refuse("unescapedQuoteHandling", "STOP_AT_DELIMITER")
	}
	return d
}

func character(o *format.Options, name string, fallback byte) byte {
	value := o.Text(name, string([]byte{fallback}))
	if len(value) > 1 {
		o.Fail(name, "one ASCII character")
	}
	return (value + "\x00")[0]
}
