package excel

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"unicode/utf16"

	"github.com/flint/flint/internal/lazy"
)

// These are far more than any workbook needs. The decoder holds the whole of a token, and each element that is open.
const (
	mostTokenBytes = 4 << 20
	mostDepth      = 100
)

// visitor is told of a large part, piece by piece. Elements go by their local names, which serves both of the standard's
// sets of namespaces.
type visitor interface {
	start(element xml.StartElement) error
	// text is given the name of the element that the text is in.
	text(element string, text []byte)
	end(element string) error
}

// visit walks a large part.
func (a *archive) visit(name string, v visitor) error {
	return a.read(name, mostUnpackedBytes, func(d *xml.Decoder) error { return a.walk(d, v) })
}

func (a *archive) walk(d *xml.Decoder, v visitor) error {
	open := []string{""}
	for {
		a.allow(mostTokenBytes)
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch t := token.(type) {
		case xml.StartElement:
			open = append(open, t.Name.Local)
			if len(open) > mostDepth {
				return errors.New("the XML of the workbook is nested too deeply")
			}
			err = v.start(t)
		case xml.CharData:
			isPhonetic := len(open) > 1 && open[len(open)-2] == "rPh" // a guide to saying Japanese text
			if !isPhonetic {
				v.text(open[len(open)-1], t)
			}
		case xml.EndElement:
			open = open[:len(open)-1]
			err = v.end(t.Name.Local)
		}
		if err != nil {
			return err
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func isTrue(value string) bool { return value == "1" || value == "true" }

var escapes = lazy.Regexp(`(_x[[:xdigit:]]{4}_)+`)

// unescape restores the characters that a workbook writes as _x000D_.
func unescape(text []byte) string {
	if !bytes.Contains(text, []byte("_x")) {
		return string(text)
	}
	return escapes().ReplaceAllStringFunc(string(text), func(run string) string {
		var units []uint16
		for ; run != ""; run = run[len("_x000D_"):] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16) // the pattern allows only digits
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
