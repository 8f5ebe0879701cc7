package parquet

import (
	"errors"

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
	values, lookedUp         *vector.Vector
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
	n := 0
	for _, level := range definitions {
		n += vector.OneIf(level == c.leaf.defined)
	}
	return n
}

func (c *leafColumn) readRun(start, n int) error {
	c.repetitions, c.definitions = c.repetitions[:0], c.definitions[:0]
	c.values.Reset(0)
	if err := c.walk(start-c.row, false); err != nil {
		return err
	}
	c.row = start + n
	return c.walk(n, true)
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
		n := 0
		for ; n < len(c.pageRepetitions) && (rows > 0 || c.pageRepetitions[n] != 0); n++ {
			rows -= vector.OneIf(c.pageRepetitions[n] == 0)
		}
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
	values, err := c.readValues(n)
	if err == nil && values.Layout() == vector.Views {
		err = c.input.countCopy(values)
	}
	if err == nil {
		c.values.AppendRange(values, 0, n)
	}
	return err
}

// readValues returns the next n values of the page, on loan until the next call.
func (c *leafColumn) readValues(n int) (*vector.Vector, error) {
	if !c.coded {
		return c.readPlain(n)
	}
	codes, err := c.readCodes(n)
	if err != nil {
		return nil, err
	}
	c.lookedUp.Gather(c.entries, codes)
	return c.lookedUp, nil
}

// part builds one node of a nested value.
type part struct {
	node     *node // nil for a field that the file lacks, or has as the null type
	leaf     *leafColumn
	children []*part
	places   []int32
}

// nestedColumn reads an array, map or struct, from only the leaves that its wanted type has.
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
	leaf := &leafColumn{pages: newPages(c.input, n, wanted, widen), values: vector.NewIn(c.input.arena, wanted)}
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
	if p.node == nil {
		out.Reset(0)
		out.AppendNulls(n)
		return nil
	}
	// places holds, for each value, the position of its first entry.
	repetitions, definitions := p.leaf.repetitions, p.leaf.definitions
	p.places = p.places[:0]
	for i, definition := range definitions {
		if repetitions[i] <= p.node.repetition && definition >= p.node.exists {
			p.places = append(p.places, int32(i))
		}
	}
	if len(p.places) != n {
		return errBadLevels
	}
	if !out.Type.IsNested() {
		p.placeValues(out)
		return nil
	}
	out.Reset(n)
	for i, entry := range p.places {
		if definitions[entry] < p.node.defined {
			out.SetNull(i)
		}
	}
	if out.Layout() == vector.Spans {
		n = p.measureSpans(vector.Values[vector.Span](out))
	}
	for i, child := range p.children {
		if err := child.assemble(out.Children[i], n); err != nil {
			return err
		}
	}
	return nil
}

func (p *part) placeValues(out *vector.Vector) {
	if p.leaf.values.Len() == len(p.places) {
		out.Reference(p.leaf.values)
		return
	}
	next := int32(0)
	for i, entry := range p.places {
		p.places[i] = -1
		if p.leaf.definitions[entry] == p.node.defined && int(next) < p.leaf.values.Len() {
			p.places[i] = next
			next++
		}
	}
	out.GatherOrNull(p.leaf.values, p.places)
}

// measureSpans counts the items of each array or map, and returns their sum.
func (p *part) measureSpans(spans []vector.Span) int {
	item, total := p.node.repeated(), int32(0)
	for i, entry := range p.places {
		end := len(p.leaf.definitions)
		if i+1 < len(p.places) {
			end = int(p.places[i+1])
		}
		spans[i].Offset = total
		for at := int(entry); at < end; at++ {
			if p.leaf.repetitions[at] <= item.repetition && p.leaf.definitions[at] >= item.exists {
				total++
			}
		}
		spans[i].Len = total - spans[i].Offset
	}
	return int(total)
}
