package parquet

import (
	"bytes"
	"errors"
	"slices"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// entryBytes is about what an entry takes once it is decoded: its levels, its place and its value.
const entryBytes = 24

var errBadLevels = errors.New("the levels of a nested column contradict each other")

// leafColumn reads the levels and values of one leaf of a nested column, in whole rows.
type leafColumn struct {
	pages
	row int // the next to be read

	// The levels of the present page that are not yet read, and their buffers.
	pageRepetitions, pageDefinitions   []byte
	repetitionBuffer, definitionBuffer []byte

	// Those of the run, and its values that are not NULL.
	repetitions, definitions []byte
	values                   *vector.Vector
	// codes has the values that are still to be looked up, which come before any that are added later.
	codes []int32
	// joined holds the values unless they all lie in the present page.
	joined, lookedUp *vector.Vector
}

func (c *leafColumn) open(group *rowGroup) {
	c.pages.open(group)
	c.row, c.pageRepetitions = 0, nil
}

func (c *leafColumn) loadPage(entries int) (err error) {
	if err := c.load(); err != nil {
		return err
	}
	c.pageRepetitions, err = c.input.room(&c.repetitionBuffer, entries)
	if err != nil {
		return err
	}
	c.pageDefinitions, err = c.input.room(&c.definitionBuffer, entries)
	if err != nil {
		return err
	}
	if err := readBytes(&c.page.repetitions, c.pageRepetitions); err != nil {
		return err
	}
	if err := readBytes(&c.page.definitions, c.pageDefinitions); err != nil {
		return err
	}
	return c.startValues(c.present(c.pageDefinitions))
}

func (c *leafColumn) present(definitions []byte) int {
	return bytes.Count(definitions, []byte{c.leaf.defined})
}

func (c *leafColumn) readRun(start, n int) error {
	c.repetitions, c.definitions = c.repetitions[:0], c.definitions[:0]
	c.codes = c.codes[:0]
	c.joined.Reset(0)
	c.values = c.joined
	if err := c.walk(start-c.row, false); err != nil {
		return err
	}
	c.row = start + n
	if err := c.walk(n, true); err != nil {
		return err
	}
	if len(c.codes) > 0 && c.values.Len() == 0 {
		c.lookedUp.Gather(c.entries, c.codes)
		c.values = c.lookedUp
		return nil
	}
	return c.joinCodes()
}

// entriesOf returns how many of the present page's entries belong to its next so many rows, and to a row that goes on
// there; and how many of those rows start among them.
func (c *leafColumn) entriesOf(rows int) (entries, started int) {
	levels := c.pageRepetitions
	if c.leaf.repetition == 0 {
		return min(rows, len(levels)), min(rows, len(levels))
	}
	const fewRows = 16
	for rows-started > fewRows && entries < len(levels) { // so many entries cannot start more rows than that
		end := min(entries+rows-started, len(levels))
		started += bytes.Count(levels[entries:end], []byte{0})
		entries = end
	}
	for ; entries < len(levels) && (started < rows || levels[entries] != 0); entries++ {
		started += vector.OneIf(levels[entries] == 0)
	}
	return entries, started
}

// walk keeps or skips some rows. A row may go on in the next page, so it ends only where another starts.
func (c *leafColumn) walk(rows int, keep bool) error {
	for {
		if len(c.pageRepetitions) == 0 {
			if rows == 0 && (c.unseen == 0 || c.leaf.repetition == 0) {
				return nil
			}
			entries, err := c.advance()
			if err != nil {
				return err
			}
			if !keep && c.leaf.repetition == 0 && entries <= rows {
				rows -= entries
			} else if err := c.loadPage(entries); err != nil {
				return err
			}
			continue
		}
		n, started := c.entriesOf(rows)
		rows -= started
		if err := c.consume(n, keep); err != nil || len(c.pageRepetitions) > 0 {
			return err
		}
	}
}

func (c *leafColumn) consume(entries int, keep bool) error {
	repetitions, definitions := c.pageRepetitions[:entries], c.pageDefinitions[:entries]
	c.pageRepetitions, c.pageDefinitions = c.pageRepetitions[entries:], c.pageDefinitions[entries:]
	n := c.present(definitions)
	if !keep {
		return c.skipValues(n)
	}
	// A few bytes of levels can stand for any number of entries, each of which takes room in the run.
	if err := c.input.count(int64(entries) * entryBytes); err != nil {
		return err
	}
	if err := c.input.arena.Reserve(int64(len(c.definitions)+entries) * entryBytes); err != nil {
		return err
	}
	c.repetitions = append(c.repetitions, repetitions...)
	c.definitions = append(c.definitions, definitions...)
	if c.coded {
		codes, err := c.readCodes(n)
		c.codes = append(c.codes, codes...)
		return err
	}
	values, err := c.readPlain(n)
	if err == nil {
		err = c.joinCodes()
	}
	if err != nil {
		return err
	}
	if c.joined.Len() == 0 && len(c.pageRepetitions) > 0 { // so the run ends here
		c.values = values
		return nil
	}
	return c.join(values)
}

func (c *leafColumn) joinCodes() error {
	if len(c.codes) == 0 {
		return nil
	}
	c.lookedUp.Gather(c.entries, c.codes)
	c.codes = c.codes[:0]
	return c.join(c.lookedUp)
}

func (c *leafColumn) join(values *vector.Vector) error {
	if values.Layout() == vector.Views {
		if err := c.input.countCopy(values); err != nil {
			return err
		}
	}
	c.joined.AppendRange(values, 0, values.Len())
	return nil
}

// part builds one node of a nested value.
type part struct {
	node            *node // nil for a field that the file lacks, or has as the null type
	leaf            *leafColumn
	children        []*part
	places, scratch []int32
	variant         *variantPart
	// implied, if set, is the value of a field that the file lacks.
	implied *vector.Vector
}

// nestedColumn reads an array, map, struct or variant, from only the leaves that its wanted type has.
type nestedColumn struct {
	input      *input
	root       *part
	leaves     []*leafColumn
	decoded    int
	whole, out *vector.Vector
}

func newNestedColumn(in *input, n *node, wanted types.Type) (_ *nestedColumn, err error) {
	c := &nestedColumn{input: in, whole: vector.NewIn(in.arena, wanted), out: vector.NewIn(in.arena, wanted)}
	c.root, err = c.plan(n, wanted)
	return c, err
}

func (c *nestedColumn) addLeaf(n *node, wanted types.Type, widen widener) *leafColumn {
	leaf := &leafColumn{pages: newPages(c.input, n, wanted, widen), joined: vector.NewIn(c.input.arena, wanted)}
	leaf.lookedUp = vector.NewIn(c.input.arena, wanted)
	c.leaves = append(c.leaves, leaf)
	return leaf
}

func (c *nestedColumn) plan(n *node, wanted types.Type) (*part, error) {
	p := &part{node: n}
	if n == nil {
		return p, nil
	}
	if n.typ == types.Null { // any type can be NULL, but the parts above may need the leaf's levels
		return &part{leaf: c.addLeaf(n, n.typ, nil)}, nil
	}
	if wanted == types.Variant && n.storesVariant() {
		return c.planVariant(n)
	}
	if !wanted.IsNested() || wanted.Kind() != n.typ.Kind() {
		widen, err := widenerFor(n, wanted)
		p.leaf = c.addLeaf(n, wanted, widen)
		return p, err
	}
	for i, field := range wanted.Fields() {
		var stored *node
		if wanted.Kind() == types.KindStruct {
			stored = n.child(field.Name)
		} else {
			stored = n.children[i]
		}
		child, err := c.plan(stored, field.Type)
		if _, isImplied := n.implied[field.Name]; isImplied && stored == nil {
			child.implied, err = n.absentValue(field)
		}
		if err != nil {
			return nil, err
		}
		p.children = append(p.children, child)
		if p.leaf == nil {
			p.leaf = child.leaf
		}
	}
	if p.leaf == nil { // none of its fields is read, but whether it is NULL still has to be
		p.leaf = c.addLeaf(n.firstLeaf(), n.firstLeaf().typ, nil)
	}
	return p, nil
}

func (c *nestedColumn) open(group *rowGroup) {
	c.decoded = -1
	for _, leaf := range c.leaves {
		leaf.open(group)
	}
}

func (c *nestedColumn) read(start, n int, rows []int32, _ bool) (*vector.Vector, error) {
	if c.decoded != start {
		for _, leaf := range c.leaves {
			if err := leaf.readRun(start, n); err != nil {
				return nil, err
			}
		}
		c.input.arena.Settle()
		if err := c.root.assemble(c.whole, n); err != nil {
			return nil, err
		}
		c.decoded = start
	}
	if rows == nil {
		return c.whole, nil
	}
	c.out.Gather(c.whole, rows)
	return c.out, nil
}

// assemble makes out the node's n values in the run.
func (p *part) assemble(out *vector.Vector, n int) error {
	if p.implied != nil {
		out.Reset(0)
		out.Append(p.implied, vector.Zeros(n))
		return nil
	}
	if p.node == nil {
		out.Reset(0)
		out.AppendNulls(n)
		return nil
	}
	if p.variant != nil {
		return p.variant.assemble(out, n)
	}
	definitions := p.leaf.definitions
	hasGaps := p.leaf.values.Len() < len(definitions)
	places := p.findPlaces(hasGaps)
	if len(places) != n {
		return errBadLevels
	}
	if !out.Type.IsNested() {
		p.placeValues(out, places)
		return nil
	}
	out.Reset(n)
	if hasGaps && p.node.defined > p.node.exists {
		for i, entry := range places {
			if definitions[entry] < p.node.defined {
				out.SetNull(i)
			}
		}
	}
	if out.Layout() == vector.Spans {
		n = p.measureSpans(vector.Values[vector.Span](out), places, hasGaps)
	}
	for i, child := range p.children {
		if err := child.assemble(out.Children[i], n); err != nil {
			return err
		}
	}
	return nil
}

// findPlaces returns, for each of the node's values, the position of its first entry. Unless there are gaps, every entry
// of the leaf has a value.
func (p *part) findPlaces(hasGaps bool) []int32 {
	definitions := p.leaf.definitions
	if p.node.repetition == p.leaf.leaf.repetition && (!hasGaps || p.node.exists == 0) {
		return vector.Sequence(len(definitions))
	}
	repetitions := p.leaf.repetitions[:len(definitions)]
	p.places = vector.Sized(p.places, len(definitions))
	places, repetition, exists := p.places, p.node.repetition, p.node.exists
	n := 0
	for i, definition := range definitions {
		places[n] = int32(i)
		n += vector.OneIf(repetitions[i] <= repetition) & vector.OneIf(definition >= exists)
	}
	return places[:n]
}

func (p *part) placeValues(out *vector.Vector, places []int32) {
	values := p.leaf.values
	if values.Len() == len(places) {
		out.Reference(values)
		return
	}
	p.scratch = vector.Sized(p.scratch, len(places))
	next := int32(0)
	for i, entry := range places {
		p.scratch[i] = -1
		if p.leaf.definitions[entry] == p.node.defined && int(next) < values.Len() {
			p.scratch[i] = next
			next++
		}
	}
	out.GatherOrNull(values, p.scratch)
}

// measureSpans counts the items of each array or map, and returns their sum.
func (p *part) measureSpans(spans []vector.Span, places []int32, hasGaps bool) int {
	item, definitions := p.node.repeated(), p.leaf.definitions
	before := vector.Sequence(len(definitions) + 1) // the items before each entry, if every entry is one
	if hasGaps || item.repetition < p.leaf.leaf.repetition {
		p.scratch = vector.Sized(p.scratch, len(definitions)+1)
		before = p.scratch
		before[0] = 0
		items := 0
		for i, repetition := range p.leaf.repetitions[:len(definitions)] {
			items += vector.OneIf(repetition <= item.repetition) & vector.OneIf(definitions[i] >= item.exists)
			before[i+1] = int32(items)
		}
	}
	end := before[len(definitions)]
	for i, entry := range slices.Backward(places) {
		spans[i] = vector.Span{Offset: before[entry], Len: end - before[entry]}
		end = before[entry]
	}
	return int(before[len(definitions)])
}
