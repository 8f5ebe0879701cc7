package analyzer

import (
	"slices"

	"github.com/flint/flint/builtin/aggregate"
	"github.com/flint/flint/catalog"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
)

// withColumns computes some columns, each in the place of the one with its name or else at the end.
func (a *analyzer) withColumns(n *unresolved.WithColumns, in surroundings) *relation {
	input := a.plan(n.Input, in)
	b := newBlock(input)
	s := &scope{surroundings: in, input: input, clause: selectList, block: b, takesWindows: true}
	if n.MustExist {
		s.clause = pipeSet
	}
	position := map[string]int{}
	for i, name := range n.Names {
		if _, repeated := position[a.names.key(name)]; repeated {
			return a.failPlan("COLUMN_ALREADY_EXISTS", "the column %s is given twice", quoted(name))
		} else if n.MustExist {
			a.column(input, name)
		}
		position[a.names.key(name)] = i
	}
	placed := make([]bool, len(n.Names))
	place := func(i int) {
		placed[i] = true
		a.selectItem(&unresolved.Alias{Input: n.Exprs[i], Names: []string{n.Names[i]}, Metadata: n.Metadata[n.Names[i]]}, s)
	}
	for _, t := range input.visible() {
		if i, ok := position[a.names.key(t.name)]; ok {
			place(i)
		} else {
			b.pass(t)
		}
	}
	for i := range n.Names {
		if !placed[i] {
			place(i)
		}
	}
	if n.MustExist {
		b.keepQualified()
	} else if a.readsMetadata {
		b.keepFileMetadata()
	}
	if a.err != nil {
		return noColumns()
	}
	return a.finish(b, clauses{}, false)
}

const pipeSet = "|> SET"

// keepFileMetadata leaves the metadata of the input's files in reach.
func (b *block) keepFileMetadata() {
	for _, t := range b.input.attributes {
		if t.implied && t.name == catalog.MetadataColumn {
			b.output.attributes = append(b.output.attributes, t)
		}
	}
}

// keepQualified leaves the columns of the input that are no items in reach, by their qualified names.
func (b *block) keepQualified() {
	selected := logical.SetOf(columnsOf(b.output.attributes))
	for _, t := range b.input.attributes {
		if t.qualifier != nil && (t.hidden || !selected.Has(t.column.ID)) {
			t.hidden = true
			b.output.attributes = append(b.output.attributes, t)
		}
	}
}

func (a *analyzer) rename(n *unresolved.Rename, in surroundings) *relation {
	r := a.plan(n.Input, in)
	attributes := slices.Clone(r.attributes)
	for i, from := range n.From {
		for j, t := range attributes {
			if !t.hidden && a.names.same(t.name, from) {
				attributes[j] = attribute{name: n.To[i], column: t.column}
			}
		}
	}
	return r.with(r.plan, attributes)
}

func (a *analyzer) drop(n *unresolved.Drop, in surroundings) *relation {
	r := a.plan(n.Input, in)
	attributes := r.visible()
	for _, name := range n.Columns {
		source := r
		if name.Origin != nil {
			if source = a.originIn(name.Origin, r); source == nil {
				continue
			}
		}
		if found, fields := source.find(name.Parts, a.names); len(fields) == 0 {
			if n.Strict && slices.ContainsFunc(found, func(t attribute) bool { return t.column.ID != found[0].column.ID }) {
				return a.failPlan("AMBIGUOUS_REFERENCE", "%s", choices(name.Parts, found))
			}
			dropped := logical.SetOf(columnsOf(found))
			attributes = slices.DeleteFunc(attributes, func(t attribute) bool {
				return dropped.Has(t.column.ID) && (name.Origin != nil || a.names.same(t.name, found[0].name))
			})
		}
	}
	return r.with(r.plan, attributes)
}

// dropDuplicates takes the other columns from the first row of each group.
func (a *analyzer) dropDuplicates(n *unresolved.DropDuplicates, in surroundings) *relation {
	r := a.plan(n.Input, in)
	if len(n.Columns) == 0 {
		return a.distinct(r)
	}
	var named []attribute
	for _, name := range n.Columns {
		found, _ := r.find([]string{name}, a.names)
		if named = append(named, found...); len(found) == 0 {
			a.unknownColumn([]string{name}, r.attributes)
		}
	}
	keys, attributes := columnsOf(named), r.visible()
	a.checkSetTypes(keys)
	node := &logical.Aggregate{Keys: logical.Refs(keys), Columns: keys, Input: r.plan}
	for i, t := range attributes {
		if logical.IndexOf(keys, t.column.ID) < 0 {
			attributes[i].column = a.IDs.Copy(t.name, t.column)
			node.Calls = append(node.Calls, logical.AggregateCall{Function: aggregate.First, Args: []logical.Expr{t.expr()}})
			node.Columns = append(node.Columns, attributes[i].column)
		}
	}
	return r.with(node, attributes)
}
