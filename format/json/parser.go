package json

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strconv"

	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/jsonstring"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// node is a column, or a part of one. It has no Vector if it is not needed.
type node struct {
	*text.Column
	children []*node
	// byName finds a struct's fields. expected holds, for each position in an object, the field last seen there.
	byName   map[string]*node
	expected []*node
	// keys are its names in the files, and quotedName the first as JSON writes it. lastObject is the number of the last
	// object that had it.
	keys       []string
	quotedName []byte
	lastObject int
}

// parser makes rows of records.
type parser struct {
	records
	rows    *text.Rows
	root    *node
	objects int
	// rewrites makes a string of any other value as appendCompact does, and not as it is written.
	rewrites bool
	// misfit is the first column of the record that could not take its value, and unknown a name that has no column.
	misfit          *node
	misfitAt, until int
	unknown         string
	// clash names a column of which one object had several spellings.
	clash string
	// variants is made when it is first needed.
	variants *VariantParser
}

func (f *decoding) newParser(doc *text.Document, rows *text.Rows) *parser {
	p := &parser{records: f.newRecords(doc), rows: rows, root: &node{}}
	for _, column := range rows.Columns {
		p.root.add(f.newNode(column, column.Name))
	}
	return p
}

const pathSeparator = text.PathSeparator

func childPath(path, name string) string { return path + pathSeparator + name }

func (f *decoding) newNode(column *text.Column, path string) *node {
	n := &node{Column: column, keys: f.keys[path]}
	if n.keys == nil {
		n.keys = []string{column.Name}
	}
	n.quotedName = jsonstring.Append(nil, []byte(n.keys[0]))
	for i := 0; column.Vector != nil && i < len(column.Type.Fields()); i++ {
		field := column.Type.Fields()[i]
		path := childPath(path, field.Name)
		n.add(f.newNode(f.NewColumn(field, path, column.Vector.Children[i]), path))
	}
	return n
}

func (n *node) add(child *node) {
	if n.byName == nil {
		n.byName = map[string]*node{}
	}
	n.children = append(n.children, child)
	for _, key := range child.keys {
		n.byName[key] = child
	}
}

func (p *parser) Parse(chunk *text.Chunk) error {
	for !p.rows.Full() && p.next(chunk) {
		p.misfit, p.unknown = nil, ""
		isRow := p.peek() == '{' || p.format.variantColumn != ""
		switch {
		case p.format.variantColumn != "":
			p.wholeRecord()
		case isRow:
			p.object(p.root, p.rows.Len)
		default:
			p.skip()
		}
		record, err := p.finish(chunk)
		switch {
		case err != nil:
		case p.unknown != "":
			err = text.Misfit(chunk, p.start, "the name %.60q is not among those that were found", p.unknown)
		case p.clash != "":
			err = text.Misfit(chunk, p.start, "the spellings of %.60q in this object were taken for one name", p.clash)
		case p.fault != "" || !isRow:
			p.rows.SetAllNull()
			err = p.rows.Reject(record, func() error { return p.notARow(chunk) })
		case p.misfit != nil:
			err = p.rows.Reject(record, func() error {
				return p.rows.BadValue(chunk, p.misfitAt, p.misfit.Column, bytes.Trim(chunk.Data[p.misfitAt:p.until], `"`))
			})
		default:
			p.rows.Accept()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *records) notARow(chunk *text.Chunk) error {
	if r.fault != "" {
		return r.syntaxError(chunk)
	}
	return chunk.Errorf(text.ErrMalformed, r.start, "a row has to be a JSON object, not %.40q", chunk.Data[r.start:r.end])
}

func (p *parser) object(n *node, row int) {
	p.objects++
	object, found := p.objects, 0
	for i, more := 0, p.enter('}'); more; i, more = i+1, p.more('}') {
		field := p.field(n, i)
		if field == nil || field.Vector == nil {
			p.skip()
		} else {
			p.value(field, row)
		}
		if field != nil && field.lastObject != object {
			field.lastObject, found = object, found+1
		} else if field != nil && len(field.keys) > 1 {
			p.clash = field.Name
		}
	}
	for i := 0; found < len(n.children) && i < len(n.children); i++ {
		if field := n.children[i]; field.lastObject != object && field.Vector != nil {
			field.Vector.SetNull(row)
		}
	}
}

// field reads the name at a position in an object. Most objects repeat the order of the one before.
func (p *parser) field(n *node, position int) *node {
	if p.peek(); position < len(n.expected) {
		if field := n.expected[position]; bytes.HasPrefix(p.data[p.at:], field.quotedName) {
			p.at += len(field.quotedName)
			p.colon()
			return field
		}
	}
	name := p.key()
	field := n.byName[string(name)]
	switch {
	case field == nil && p.format.Spellings != nil && p.fault == "" && !p.format.dropAllNull &&
		string(name) != p.format.Settings.CorruptColumn:
		p.unknown = string(name)
	case field == nil:
	case position < len(n.children):
		for len(n.expected) <= position {
			n.expected = append(n.expected, field)
		}
		n.expected[position] = field
	}
	return field
}

// value reads the next value into a row, and reports whether the column could take it. If not, the row is NULL.
func (p *parser) value(n *node, row int) (fits bool) {
	first := p.peek()
	start, kind := p.at, n.Type.Kind()
	n.Present(row)
	switch {
	case kind == types.KindVariant:
		fits = p.setVariant(n.Vector, row)
	case p.rewrites && kind == types.KindString && !isQuote(first) && first != 'n':
		fits = n.Parse(n.Vector, row, p.appendCompact(nil))
	case isQuote(first):
		fits = p.setString(n, row, p.string())
	case first == '{' && kind == types.KindStruct:
		p.object(n, row)
		return true
	case first == '{' && kind == types.KindMap, first == '[' && kind == types.KindArray:
		fits = p.items(n, row, first+2) // the closing bracket
	case first == '{' || first == '[':
		p.skip()
		fits = n.Type.Kind() == types.KindString && n.Parse(n.Vector, row, p.data[start:p.at])
	default:
		token, written := p.scalar()
		if token == null {
			n.Vector.SetNull(row)
			return true
		}
		wouldRound := kind == types.KindDouble && token == integer && p.format.Spellings != nil && isLongInteger(written)
		fits = !wouldRound && setScalar(n, row, token, written)
	}
	if !fits {
		if n.Vector.SetNull(row); p.misfit == nil {
			p.misfit, p.misfitAt, p.until = n, start, p.at
		}
	}
	return fits
}

func (p *parser) items(n *node, row int, closer byte) bool {
	values, fits := n.children[len(n.children)-1], true
	first := values.Vector.Len()
	for more := p.enter(closer); more; more = p.more(closer) {
		if closer == '}' {
			keys := n.children[0]
			key, at := p.key(), keys.Vector.Grow(1)
			fits = keys.Parse != nil && keys.Parse(keys.Vector, at, key) && fits
		}
		fits = p.value(values, values.Vector.Grow(1)) && fits
	}
	vector.Values[vector.Span](n.Vector)[row] = vector.Span{Offset: int32(first), Len: int32(values.Vector.Len() - first)}
	return fits
}

var nonFinite = []string{"NaN", "+INF", "+Infinity", "Infinity", "-INF", "-Infinity"}

func (p *parser) setString(n *node, row int, value []byte) bool {
	switch kind := n.Type.Kind(); {
	case kind == types.KindBinary:
		decoded, err := base64.StdEncoding.AppendDecode(nil, value)
		return err == nil && n.Parse(n.Vector, row, decoded)
	case n.Spelling.IsDetected() && !n.Type.IsNested(): // a hint may ask for a number that is written as a string
	case n.Type.IsFloating() && (p.noNumberWords || !slices.Contains(nonFinite, string(value))), n.Type.IsInteger(), n.Type.IsNested(),
		kind == types.KindBoolean:
		return false
	}
	return n.Parse(n.Vector, row, value)
}

func setScalar(n *node, row int, token token, written []byte) bool {
	switch t := n.Type; {
	case t.Kind() == types.KindString, t == types.Boolean && token == boolean, t.IsInteger() && token == integer,
		t.IsNumeric() && !t.IsInteger() && token != boolean:
		return n.Parse(n.Vector, row, written)
	case t == types.Timestamp && token == integer && !n.Spelling.IsDetected():
		seconds, err := strconv.ParseInt(string(written), 10, 64)
		micros, fits := calendar.MulAdd(seconds, calendar.Second, 0)
		vector.Values[int64](n.Vector)[row] = micros
		return err == nil && fits
	}
	return false
}
