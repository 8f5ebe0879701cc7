package analyzer

import (
	"iter"
	"slices"
	"strings"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// aliasRule says when a name means an item of the select list.
type aliasRule uint8

const (
	noAliases aliasRule = iota
	// lateralAliases come after the input's columns: in the select list, GROUP BY, QUALIFY and inside aggregates.
	lateralAliases
	// outputFirst is for ORDER BY.
	outputFirst
	// keysFirst is for HAVING: a grouped column, then an item, then any column.
	keysFirst
)

// scope is what an expression may name and contain.
type scope struct {
	surroundings
	input *relation
	// clause names the place in messages.
	clause string
	// block is the SELECT that takes the aggregates and window functions, if they are allowed.
	block                         *block
	aliases                       aliasRule
	takesAggregates, takesWindows bool
	inAggregate                   bool
	// indexed is the expression whose subscript was last met.
	indexed unresolved.Expr
	// pivot, if set, keeps the rows that the aggregates see.
	pivot logical.Expr
	// variables holds the parameters of the lambdas around the expression, the innermost last.
	variables []logical.Column
}

func (in surroundings) over(input *relation, clause string) *scope {
	return &scope{surroundings: in, input: input, clause: clause}
}

// inside returns the surroundings of a plan that may read the scope's columns.
func (s *scope) inside() surroundings {
	in := s.surroundings
	in.outer, in.hints = s, nil
	return in
}

// inReach yields the scopes whose columns may be named in s, the innermost first. As in Spark, the left side of a
// lateral join is seen by its right side, but not by the subqueries of that.
func (s *scope) inReach() iter.Seq[*scope] {
	return func(yield func(*scope) bool) {
		for owner := s; owner != nil; owner = owner.outer {
			if (owner.clause != lateralJoin || owner == s.outer) && !yield(owner) {
				return
			}
		}
	}
}

// meaning is what a name was found to be.
type meaning struct {
	candidates []attribute
	fields     []string
	isItem     bool
}

// find prefers an item or a column as the clause does, unless only the other has the parts that are read from it.
// isIndexed is set if the name has a subscript.
func (a *analyzer) find(s *scope, parts []string, isIndexed bool) meaning {
	var column, item meaning
	column.candidates, column.fields = s.input.find(parts, a.names)
	found := len(column.candidates) > 0
	if s.aliases == noAliases || s.aliases == lateralAliases && found {
		return column
	}
	item.candidates, item.fields = s.block.output.find(parts, a.names)
	item.isItem = true
	isKey := s.aliases == keysFirst && len(column.candidates) == 1 && s.block.grouped.Has(column.candidates[0].column.ID)
	switch {
	case len(item.candidates) == 0, isKey && (a.hasParts(column, false) || !a.hasParts(item, false)):
		return column
	case s.aliases == outputFirst && !a.hasParts(item, isIndexed) && a.hasParts(column, isIndexed):
		return column
	case len(item.candidates) == 1:
	case s.aliases == outputFirst && found: // of several items with one name, ORDER BY takes none
		return column
	case s.clause == "GROUP BY": // and GROUP BY the first
		item.candidates = item.candidates[:1]
	}
	return item
}

// hasParts reports whether the fields that a name goes on with, and then a subscript, can be read from what it means.
func (a *analyzer) hasParts(m meaning, isIndexed bool) bool {
	if len(m.candidates) == 0 {
		return false
	}
	t := m.candidates[0].column.Type
	for _, name := range m.fields {
		if t.Kind() != types.KindStruct {
			return t.IsNested()
		}
		found := a.fieldsCalled(t, name)
		if len(found) == 0 {
			return false
		}
		t = t.Fields()[found[0]].Type
	}
	return !isIndexed || t.IsNested()
}

// bareFunctions may be called without parentheses.
var bareFunctions = []string{
	"current_date", "current_time", "current_timestamp", "current_user", "user", "session_user", "grouping__id",
}

// name resolves a name. If that is a whole column of the scope's own input, it returns its attribute too.
func (a *analyzer) name(n *unresolved.Name, s *scope) (logical.Expr, *attribute) {
	if n.Origin != nil {
		return a.nameFromOrigin(n, s)
	}
	for _, variable := range slices.Backward(s.variables) {
		if a.names.same(variable.Name, n.Parts[0]) {
			a.texts[n] = strings.Join(append([]string{"namedlambdavariable()"}, n.Parts[1:]...), ".")
			return a.fields(variable.Ref(), n.Parts[1:]), nil
		}
	}
	for owner := range s.inReach() {
		if m := a.find(owner, n.Parts, n == s.indexed); len(m.candidates) > 0 {
			return a.read(n, m, owner, owner != s)
		}
	}
	if function := strings.ToLower(n.Parts[0]); len(n.Parts) == 1 && slices.Contains(bareFunctions, function) {
		call := unresolved.Apply(strings.Replace(function, "__", "_", 1))
		if function != "grouping__id" {
			a.texts[n] = a.text(call)
		}
		return a.expr(call, s), nil
	}
	if value := a.namedVariable(n, s); value != nil {
		return value, nil
	}
	isMetadata := func(part string) bool { return strings.EqualFold(part, catalog.MetadataColumn) }
	a.missedMetadata = a.missedMetadata || slices.ContainsFunc(n.Parts, isMetadata)
	known := s.input.attributes
	if s.aliases == outputFirst || s.aliases == keysFirst {
		known = slices.Concat(s.block.output.attributes, known)
	}
	return a.unknownColumn(n.Parts, known), nil
}

func (a *analyzer) read(n *unresolved.Name, m meaning, owner *scope, isOuter bool) (logical.Expr, *attribute) {
	isLateral := m.isItem && owner.aliases == lateralAliases
	if len(m.candidates) > 1 && isLateral && owner.clause == selectList {
		return a.fail("AMBIGUOUS_LATERAL_COLUMN_ALIAS", "%d items are called %s", len(m.candidates), quoted(n.Parts...)), nil
	} else if len(m.candidates) > 1 && (!m.isItem || !owner.block.allAlike(m.candidates)) {
		if isOuter || m.isItem && owner.aliases == outputFirst {
			return a.fail("UNRESOLVED_COLUMN.WITH_SUGGESTION", "%s", choices(n.Parts, m.candidates)), nil
		}
		return a.ambiguous(n.Parts, m.candidates), nil
	}
	t := &m.candidates[0]
	written := n.Parts[len(n.Parts)-len(m.fields)-1:]
	switch text := strings.Join(written, "."); {
	case isOuter:
		column := strings.Join(append(slices.Clip(t.qualifier), written[0]), ".")
		a.texts[n] = "outer(" + column + ")" + text[len(written[0]):]
	case isLateral:
		a.texts[n] = "lateralAliasReference(" + text + ")"
	case len(n.Parts) > 1:
		a.texts[n] = text
	}
	e := a.fields(t.expr(), m.fields)
	if isOuter || m.isItem || len(m.fields) > 0 || t.value != nil {
		return e, nil
	}
	return e, t
}

func (a *analyzer) ambiguous(parts []string, candidates []attribute) logical.Expr {
	return a.fail("AMBIGUOUS_REFERENCE", "%s", choices(parts, candidates))
}

func choices(parts []string, candidates []attribute) string {
	return quoted(parts...) + " could be " + strings.Join(mapped(candidates, attribute.fullName), " or ")
}

func (a *analyzer) unknownColumn(parts []string, known []attribute) logical.Expr {
	if len(known) == 0 {
		return a.fail("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "there is no column %s", quoted(parts...))
	}
	names := mapped(known, func(t attribute) []string {
		return append(slices.Clone(t.qualifier[max(0, len(t.qualifier)-len(parts)+1):]), t.name)
	})
	return a.fail("UNRESOLVED_COLUMN.WITH_SUGGESTION", "there is no column %s%s", quoted(parts...), suggest(parts, names))
}

// column returns the one attribute of r with a name.
func (a *analyzer) column(r *relation, name string) attribute {
	found, _ := r.find([]string{name}, a.names)
	if len(found) == 1 {
		return found[0]
	} else if len(found) == 0 {
		a.unknownColumn([]string{name}, r.attributes)
	} else {
		a.ambiguous([]string{name}, found)
	}
	return attribute{}
}

func (a *analyzer) fields(e logical.Expr, names []string) logical.Expr {
	for _, name := range names {
		e = a.field(e, name)
	}
	return e
}

// field reads e.name from a struct, an array of structs or a map.
func (a *analyzer) field(e logical.Expr, name string) logical.Expr {
	t := e.Type()
	switch {
	case t.Kind() == types.KindMap:
		if t.Key().IsNumeric() { // as in Spark, a name that is no key fails even if there are no rows
			_, err := cast.Constant(a.Env, vector.ConstantText(types.String, name), t.Key(), cast.Default)
			a.ok(err)
		}
		return a.operator("[]", e, logical.Text(name))
	case t.Kind() == types.KindArray && t.Element().Kind() != types.KindStruct:
		return a.operator("[]", e, logical.Text(name))
	case t.Kind() == types.KindArray:
		t = t.Element()
	case t.Kind() != types.KindStruct:
		return a.fail("INVALID_EXTRACT_BASE_FIELD_TYPE", "a value of the type %s has no field %s", t, quoted(name))
	}
	found := a.fieldsCalled(t, name)
	if len(found) == 0 {
		names := mapped(t.Fields(), func(f types.Field) []string { return []string{f.Name} })
		return a.fail("FIELD_NOT_FOUND", "there is no field %s%s", quoted(name), suggest([]string{name}, names))
	}
	if len(found) > 1 {
		return a.fail("AMBIGUOUS_REFERENCE_TO_FIELDS", "%s has several fields called %s", t, quoted(name))
	}
	return &logical.GetField{Input: e, Index: found[0]}
}

// fieldsCalled returns the positions of the fields of a struct that have a name.
func (a *analyzer) fieldsCalled(t types.Type, name string) []int {
	const fewFields = 64
	if len(t.Fields()) <= fewFields {
		var found []int
		for i, f := range t.Fields() {
			if a.names.same(f.Name, name) {
				found = append(found, i)
			}
		}
		return found
	}
	if a.wideStructs[t] == nil {
		positions := map[string][]int{}
		for i, f := range t.Fields() {
			key := a.names.key(f.Name)
			positions[key] = append(positions[key], i)
		}
		a.wideStructs[t] = positions
	}
	return a.wideStructs[t][a.names.key(name)]
}
