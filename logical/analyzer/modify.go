package analyzer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// Modification is an UPDATE, a DELETE or a MERGE with its names resolved. Its expressions are over Rows.
type Modification struct {
	// Rows are those of the table that the statement may change, each with any row of the source that it matches, and
	// those of the source that it may insert.
	Rows logical.Plan
	// Columns are the table's. File and Position tell where its row is, and are NULL for a row of the source alone.
	Columns        []logical.Column
	File, Position logical.Column
	IsMatched      logical.Expr
	Clauses        []Clause
	// Candidates gives the rows of the table that the statement could depend on, whatever the source and subqueries give.
	Candidates logical.Plan
}

// Clause is an unresolved.Clause.
type Clause struct {
	Action unresolved.Action
	// Applies is true of the rows that are of the clause's kind, and meet its condition.
	Applies logical.Expr
	// Set has, for a Star, each column of the source.
	Star bool
	Set  []Assignment
}

// Assignment is an unresolved.Assignment, whose Path starts with a column that the table may lack.
type Assignment struct {
	Path []string
	// Value is nil for DEFAULT.
	Value logical.Expr
}

// Modify resolves a statement over its target, whose Source ends with the columns for File and Position. It returns what
// build makes of it, under the statement's WITH.
func Modify(ctx context.Context, n *unresolved.Modify, target Relation, query *Query,
	build func(*Modification) (logical.Plan, error)) (logical.Plan, error) {
	a, top := newAnalyzer(ctx, query)
	built := a.modify(n, target, top, build)
	if a.missedMetadata { // as in Analyze
		a, top = newAnalyzer(ctx, query)
		a.readsMetadata = true
		built = a.modify(n, target, top, build)
	}
	return built.plan, a.err
}

func (a *analyzer) modify(n *unresolved.Modify, target Relation, top surroundings,
	build func(*Modification) (logical.Plan, error)) *relation {
	a.checkClauses(n.Clauses)
	with := cmp.Or(n.With, &unresolved.With{})
	return a.with(with, top, func(_ unresolved.Plan, in surroundings) *relation {
		m := a.modification(n, target, in)
		if a.err != nil || a.missedMetadata && !a.readsMetadata {
			return noColumns()
		}
		plan, err := build(m)
		if !a.ok(err) {
			return noColumns()
		}
		return relationOf(plan)
	})
}

// checkClauses refuses one that can never be reached.
func (a *analyzer) checkClauses(clauses []unresolved.Clause) {
	names := []string{"MATCHED", "NOT_MATCHED_BY_TARGET", "NOT_MATCHED_BY_SOURCE"}
	if len(clauses) == 0 {
		a.fail("MERGE_WITHOUT_WHEN", "a MERGE needs at least one WHEN clause")
	}
	for i, clause := range clauses {
		if clause.Condition == nil && hasClause(clauses[i+1:], clause.Match) {
			a.fail(types.ErrorClass("NON_LAST_"+names[clause.Match]+"_CLAUSE_OMIT_CONDITION"),
				"of several clauses for the same rows, only the last may have no condition")
		}
	}
}

func hasClause(clauses []unresolved.Clause, match unresolved.Match) bool {
	return slices.ContainsFunc(clauses, func(c unresolved.Clause) bool { return c.Match == match })
}

func (a *analyzer) modification(n *unresolved.Modify, found Relation, in surroundings) *Modification {
	name := found.Name
	if n.Alias != "" {
		name = []string{n.Alias}
	}
	// The table has no metadata column, so that its last two are the positions.
	scan := relationOf(&logical.Scan{Source: found.Source, Columns: a.columnsFor(found.Source.Schema())})
	target := a.withChars(scan, found).qualified(name...)
	all := columnsOf(target.attributes)
	own := len(all) - 2
	target.attributes = target.attributes[:own]
	m := &Modification{Columns: all[:own], File: all[own], Position: all[own+1], IsMatched: logical.True}
	sides := [...]*relation{unresolved.Matched: target, unresolved.NotMatched: noColumns(), unresolved.NotMatchedBySource: target}
	isOfKind := [...]logical.Expr{logical.True, logical.False, logical.False}
	on := logical.True
	if n.Source != nil {
		source := a.plan(n.Source, in)
		sides[unresolved.NotMatched] = source
		sides[unresolved.Matched] = &relation{plan: target.plan, attributes: slices.Concat(target.attributes, source.attributes)}
		on = a.mergeCondition(n.On, in.over(sides[unresolved.Matched], "ON"))
		isOfKind = a.pair(m, n.Clauses, target, source, on)
	} else {
		if n.On != nil {
			on = a.condition(n.On, in.over(target, "WHERE"), "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN")
		}
		m.Rows = logical.Where(target.plan, on)
	}
	for _, c := range n.Clauses {
		s := in.over(sides[c.Match], "a clause that changes rows")
		clause := Clause{Action: c.Action, Applies: isOfKind[c.Match], Star: c.Star}
		if c.Condition != nil {
			clause.Applies = logical.AllOf(clause.Applies, a.condition(c.Condition, s, "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN"))
		}
		clause.Set = a.assignments(c, target, sides[unresolved.NotMatched], s)
		m.Clauses = append(m.Clauses, clause)
	}
	m.Candidates = target.plan
	if !hasClause(n.Clauses, unresolved.NotMatchedBySource) {
		m.Candidates = logical.Where(target.plan, slices.DeleteFunc(logical.Conjuncts(on), func(term logical.Expr) bool {
			return logical.HasSubquery(term) || !logical.IsDeterministic(term) || !logical.References(term).SubsetOf(logical.SetOf(all))
		})...)
	}
	return m
}

func (a *analyzer) mergeCondition(e unresolved.Expr, s *scope) logical.Expr {
	if e == nil {
		return logical.True
	}
	on := a.condition(e, s, "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE")
	if !logical.IsDeterministic(on) {
		a.fail("DELTA_NON_DETERMINISTIC_FUNCTION_NOT_SUPPORTED", "the condition of a MERGE must give the same answer each time")
	}
	return on
}

// pair sets the Rows of a MERGE, by the narrowest join that its clauses allow. It returns the test for each Match.
func (a *analyzer) pair(m *Modification, clauses []unresolved.Clause, target, source *relation, on logical.Expr) [3]logical.Expr {
	inserts := hasClause(clauses, unresolved.NotMatched)
	sweeps := hasClause(clauses, unresolved.NotMatchedBySource)
	if !sweeps && !hasClause(clauses, unresolved.Matched) {
		m.Rows = &logical.Join{Type: logical.LeftAnti, Left: source.plan, Right: target.plan, LeftHint: source.hint, Condition: on}
		m.IsMatched = logical.False
		return [...]logical.Expr{logical.False, logical.True, logical.False}
	}
	mark := a.IDs.Column("_flint_source", types.Boolean)
	join := &logical.Join{
		Left: target.plan, Right: source.extended([]logical.Expr{logical.True}, []logical.Column{mark}), RightHint: source.hint, Condition: on,
	}
	switch {
	case inserts && sweeps:
		join.Type = logical.FullOuter
	case inserts:
		join.Type = logical.RightOuter
	case sweeps:
		join.Type = logical.LeftOuter
	}
	m.Rows = join
	m.IsMatched = logical.AllOf(&logical.IsNull{Input: m.Position.Ref(), Negated: true}, &logical.IsNull{Input: mark.Ref(), Negated: true})
	return [...]logical.Expr{m.IsMatched, &logical.IsNull{Input: m.Position.Ref()}, &logical.IsNull{Input: mark.Ref()}}
}

func (a *analyzer) assignments(c unresolved.Clause, target, source *relation, s *scope) (set []Assignment) {
	if c.Star {
		return mapped(source.visible(), func(t attribute) Assignment { return Assignment{Path: []string{t.name}, Value: t.expr()} })
	}
	for _, given := range c.Set {
		assignment := Assignment{Path: given.Column}
		if found, fields := target.find(given.Column, a.names); len(found) > 0 {
			assignment.Path = append([]string{found[0].name}, fields...)
		} else if len(given.Column) > 1 && target.attributes[0].isIn(given.Column[:1], a.names) {
			assignment.Path = given.Column[1:]
		}
		if !isDefault(given.Value, s) {
			assignment.Value = a.expr(given.Value, s)
		}
		set = append(set, assignment)
	}
	return set
}

func isDefault(e unresolved.Expr, s *scope) bool {
	name, ok := e.(*unresolved.Name)
	return ok && len(name.Parts) == 1 && strings.EqualFold(name.Parts[0], "default") && len(s.input.called("default")) == 0
}
