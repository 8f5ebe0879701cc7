package sql

import (
	"slices"
	"strings"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/sqlstate"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

const (
	invalidVariable  types.ErrorClass = "INVALID_VARIABLE_DECLARATION"
	invalidCondition types.ErrorClass = "INVALID_ERROR_CONDITION_DECLARATION"
	invalidHandler   types.ErrorClass = "INVALID_HANDLER_DECLARATION"
)

func (p *parser) isHandler() bool { return p.is("DECLARE") && p.peek(2).key == "HANDLER" }

func (p *parser) isCondition() bool {
	end := 2
	for p.peek(end).key == "." {
		end += 2
	}
	return p.is("DECLARE") && p.peek(end).key == "CONDITION"
}

// declarations reads those that a block starts with: its variables and conditions, and then its handlers.
func (p *parser) declarations(block *unresolved.Block) {
	for p.is("DECLARE") && !p.isHandler() {
		if p.isCondition() {
			p.conditionDeclaration()
		} else {
			offset := p.peek(0).start
			block.Steps = append(block.Steps, unresolved.Step{Offset: offset, Statement: p.perhapsLate("", p.localDeclaration)})
		}
		p.expect(";")
	}
	taken := map[string]bool{}
	for p.isHandler() {
		block.Handlers = append(block.Handlers, p.handler(taken))
		p.expect(";")
	}
}

func (p *parser) localDeclaration() unresolved.Statement {
	first := p.advance()
	n := p.declare()
	if n.Replace {
		p.failAt(first, invalidVariable+".REPLACE_LOCAL_VARIABLE", "a variable of a script cannot be declared with OR REPLACE")
	}
	if slices.ContainsFunc(n.Names, func(name []string) bool { return len(name) > 1 }) {
		p.failAt(first, invalidVariable+".QUALIFIED_LOCAL_VARIABLE", "the name of a script's variable has only one part")
	}
	return n
}

func (p *parser) misplacedDeclaration() {
	class := invalidVariable + ".ONLY_AT_BEGINNING"
	if p.isHandler() {
		class = invalidHandler + ".WRONG_PLACE_OF_DECLARATION"
	} else if p.isCondition() {
		class = invalidCondition + ".NOT_AT_START_OF_COMPOUND_STATEMENT"
	}
	p.failWith(class, "variables and conditions are declared just after a BEGIN, and handlers after those")
}

var (
	conditionName = lazy.Regexp(`^\w+$`)
	validState    = lazy.Regexp(`^[A-Za-z0-9]{5}$`)
)

func (p *parser) conditionDeclaration() {
	const userState = "45000"
	first := p.advance()
	parts := p.qualifiedName()
	p.expect("CONDITION")
	name, state := strings.ToUpper(parts[0]), userState
	if p.accept("FOR", "SQLSTATE") {
		state = p.sqlState()
	}
	declared := p.blocks[len(p.blocks)-1].conditions
	switch {
	case len(parts) > 1:
		p.failAt(first, invalidCondition+".QUALIFIED_CONDITION_NAME", "the name of a condition has only one part")
	case !conditionName().MatchString(name):
		p.failAt(first, invalidCondition+".SPECIAL_CHARACTER_FOUND", "the name of a condition has only letters, digits and _")
	case declared[name] != "":
		p.failAt(first, "DUPLICATE_CONDITION_IN_SCOPE", "the condition %s is declared twice", name)
	}
	declared[name] = state
}

func (p *parser) sqlState() string {
	p.accept("VALUE")
	first := p.peek(0)
	state := strings.ToUpper(p.string())
	if !validState().MatchString(state) || slices.Contains([]string{"00", "01", "XX"}, state[:2]) {
		p.failAt(first, "INVALID_SQLSTATE", "a SQLSTATE has five letters or digits, and does not start with 00, 01 or XX")
	}
	return state
}

// handler reads one, which may name nothing that another of its block has taken.
func (p *parser) handler(taken map[string]bool) unresolved.Handler {
	first := p.advance()
	if p.is("CONTINUE") {
		p.failWith(types.UnsupportedFeature+".CONTINUE_EXCEPTION_HANDLER", "a handler ends its block, so it is declared with EXIT")
	}
	p.expect("EXIT", "HANDLER", "FOR")
	var h unresolved.Handler
	own := map[string]bool{}
	for more := true; more; more = p.accept(",") {
		kind, name := p.handled(&h)
		if own[name] {
			p.failAt(first, invalidHandler+types.ErrorClass(".DUPLICATE_"+kind+"_IN_HANDLER_DECLARATION"), "%s is named twice", name)
		} else if taken[name] {
			p.failAt(first, types.ErrorClass("DUPLICATE_EXCEPTION_HANDLER."+kind), "the block has a handler for %s already", name)
		}
		own[name] = true
		taken[name] = true
	}
	if (h.AnyError || h.NotFound) && len(h.Classes)+len(h.States) > 0 {
		p.failAt(first, invalidHandler+".INVALID_CONDITION_COMBINATION", "SQLEXCEPTION and NOT FOUND go with no other condition")
	}
	h.Body = p.step()
	return h
}

// handled reads one of the things that a handler is for, and adds it.
func (p *parser) handled(h *unresolved.Handler) (kind, name string) {
	first := p.peek(0)
	switch {
	case p.accept("SQLSTATE"):
		h.States = append(h.States, p.sqlState())
		return "SQLSTATE", h.States[len(h.States)-1]
	case p.accept("SQLEXCEPTION"):
		h.AnyError = true
		return "CONDITION", "SQLEXCEPTION"
	case p.accept("NOT", "FOUND"):
		h.NotFound = true
		return "CONDITION", "NOT FOUND"
	}
	name = strings.ToUpper(strings.Join(p.qualifiedName(), "."))
	h.Classes = append(h.Classes, name)
	isDeclared := slices.ContainsFunc(p.blocks, func(block *openBlock) bool { return block.conditions[name] != "" })
	if _, isKnown := sqlstate.Of(types.ErrorClass(name)); !isKnown && !isDeclared {
		p.failAt(first, invalidHandler+".CONDITION_NOT_FOUND", "%s is neither a class of errors nor a condition that is declared", name)
	}
	return "CONDITION", name
}
