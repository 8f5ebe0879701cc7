package sql

import (
	"slices"
	"strings"

	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// openBlock is a part of a script that has begun, and not ended.
type openBlock struct {
	// label is empty if there is none. The row of a FOR is a block of its own, which cannot be jumped to.
	label         string
	isLoop, isRow bool
	// conditions has the SQLSTATE of each that the block declares, by name in upper case.
	conditions map[string]string
}

// PointAt gives the line and the column of a step in a script's text, and shows that line.
func PointAt(script *unresolved.Script, step unresolved.Step) string {
	return pointAt(script.Text, step.Offset)
}

var startsLabelled = setOf("BEGIN WHILE REPEAT LOOP FOR")

// steps reads one or more, up to one of some keywords.
func (p *parser) steps(ends ...string) (steps []unresolved.Step) {
	for more := true; more && p.err == nil; more = !p.isOneOf(ends...) || p.peek(1).key == ":" {
		steps = append(steps, p.step())
		p.expect(";")
	}
	return steps
}

func (p *parser) step() unresolved.Step {
	defer p.restoreDepth(p.depth)
	p.descend()
	offset := p.peek(0).start
	return unresolved.Step{Offset: offset, Statement: p.scriptStatement()}
}

func (p *parser) scriptStatement() unresolved.Statement {
	label := p.optionalLabel()
	switch {
	case p.is("BEGIN"):
		return p.block(label)
	case p.isOneOf("WHILE", "REPEAT", "LOOP"):
		return p.loop(label)
	case p.accept("FOR"):
		return p.forLoop(label)
	case p.accept("IF"):
		return p.ifStatement()
	case p.accept("CASE"):
		return p.caseStatement()
	case p.isOneOf("LEAVE", "ITERATE"):
		return p.jump()
	case p.is("DECLARE"):
		p.misplacedDeclaration()
	case p.is("SET") && !p.is("SET", "TIME", "ZONE"):
		return p.setInScript()
	case p.is("DROP") && (p.peek(2).key == "VAR" || p.peek(2).key == "VARIABLE") && strings.HasPrefix(p.peek(1).key, "TEMP"):
		p.failWith(types.UnsupportedFeature+".SQL_SCRIPTING_DROP_TEMPORARY_VARIABLE", "a script cannot drop a variable")
	}
	return p.perhapsLate("", p.statement)
}

func (p *parser) setInScript() unresolved.Statement {
	p.expect("SET")
	if p.peek(1).key == "(" {
		p.acceptOneOf("VAR", "VARIABLE")
	} else {
		p.acceptVariable()
	}
	return p.perhapsLate("SET VAR ", p.setVariables)
}

func (p *parser) optionalLabel() string {
	end := 1
	for p.peek(end).key == "." {
		end += 2
	}
	if !p.peek(0).isName() || p.peek(end).key != ":" || !startsLabelled[p.peek(end+1).key] {
		return ""
	}
	label := p.label()
	p.expect(":")
	return label
}

func (p *parser) label() string {
	first := p.peek(0)
	parts := p.qualifiedName()
	if len(parts) > 1 {
		p.failAt(first, "INVALID_LABEL_USAGE.QUALIFIED_LABEL_NAME", "a label has only one part")
	}
	return strings.ToLower(parts[0])
}

// enter begins a block, whose label has to differ from those around it, and from the qualifiers of session variables.
func (p *parser) enter(block *openBlock) {
	label := block.label
	if label == "session" || label == "builtin" || strings.HasPrefix(label, "sys") {
		p.failWith("LABEL_OR_FOR_VARIABLE_NAME_FORBIDDEN", "%s cannot be a label, or the row of a FOR", label)
	}
	if label != "" && slices.ContainsFunc(p.blocks, func(outer *openBlock) bool { return outer.label == label }) {
		p.failWith("LABEL_OR_FOR_VARIABLE_ALREADY_EXISTS", "%s is in use here already", label)
	}
	p.blocks = append(p.blocks, block)
}

// leave ends the innermost block, and reads its label if that is repeated.
func (p *parser) leave() {
	label := p.blocks[len(p.blocks)-1].label
	p.blocks = p.blocks[:len(p.blocks)-1]
	first := p.peek(0)
	if !first.isName() {
		return
	}
	if repeated := p.label(); label == "" {
		p.failAt(first, "END_LABEL_WITHOUT_BEGIN_LABEL", "nothing has begun with the label %s", repeated)
	} else if repeated != label {
		p.failAt(first, "LABELS_MISMATCH", "what began as %s ends as %s", label, repeated)
	}
}

func (p *parser) block(label string) *unresolved.Block {
	p.expect("BEGIN")
	if p.is("ATOMIC") {
		p.fail("NOT ATOMIC, as each statement is a commit of its own")
	}
	p.accept("NOT", "ATOMIC")
	p.enter(&openBlock{label: label, conditions: map[string]string{}})
	n := &unresolved.Block{Label: label}
	p.declarations(n)
	if !p.is("END") {
		n.Steps = append(n.Steps, p.steps("END")...)
	}
	p.expect("END")
	p.leave()
	return n
}

// test reads an expression, and returns the query of its value.
func (p *parser) test() unresolved.Plan {
	return p.perhapsLate("SELECT ", func() unresolved.Statement {
		return &unresolved.Query{Plan: &unresolved.Select{Items: []unresolved.Expr{unresolved.Named(p.expr(), "value")}}}
	}).(*unresolved.Query).Plan
}

func (p *parser) branch(ends ...string) unresolved.Branch {
	test := p.test()
	p.expect("THEN")
	return unresolved.Branch{Test: test, Steps: p.steps(ends...)}
}

func (p *parser) ifStatement() unresolved.Statement {
	n := &unresolved.Branches{}
	for more := true; more; more = p.accept("ELSEIF") {
		n.Branches = append(n.Branches, p.branch("ELSEIF", "ELSE", "END"))
	}
	if p.accept("ELSE") {
		n.Else = p.steps("END")
	}
	p.expect("END", "IF")
	return n
}

func (p *parser) caseStatement() unresolved.Statement {
	n := &unresolved.Branches{}
	if !p.is("WHEN") {
		n.Value = p.test()
	}
	p.expect("WHEN")
	for more := true; more; more = p.accept("WHEN") {
		n.Branches = append(n.Branches, p.branch("WHEN", "ELSE", "END"))
	}
	if p.accept("ELSE") {
		n.Else = p.steps("END")
	}
	p.expect("END", "CASE")
	return n
}

func (p *parser) loop(label string) unresolved.Statement {
	n := &unresolved.Loop{Label: label}
	keyword := p.advance().key
	if keyword == "WHILE" {
		n.While = p.test()
		p.expect("DO")
	}
	p.enter(&openBlock{label: label, isLoop: true})
	n.Steps = p.steps("END", "UNTIL")
	if keyword == "REPEAT" {
		p.expect("UNTIL")
		n.Until = p.test()
	}
	p.expect("END", keyword)
	p.leave()
	return n
}

func (p *parser) forLoop(label string) unresolved.Statement {
	n := &unresolved.For{Label: label}
	if p.peek(1).key == "AS" {
		n.Row = p.label()
		p.advance()
	}
	p.enter(&openBlock{label: label, isLoop: true})
	p.enter(&openBlock{label: n.Row, isRow: true})
	p.markEndOfQuery()
	n.Query = p.perhapsLate("", func() unresolved.Statement { return &unresolved.Query{Plan: p.query()} }).(*unresolved.Query).Plan
	if !p.accept(";") {
		p.fail("'DO'")
	}
	n.Steps = p.steps("END")
	p.blocks = p.blocks[:len(p.blocks)-1]
	p.expect("END", "FOR")
	p.leave()
	return n
}

// markEndOfQuery makes a semicolon of the DO that ends the query of a FOR, which would be taken for an alias.
func (p *parser) markEndOfQuery() {
	depth := 0
	for at := p.at; p.tokens[at].kind != endOfInput && p.tokens[at].key != ";"; at++ {
		switch key, before := p.tokens[at].key, p.tokens[at-1].key; {
		case key == "(":
			depth++
		case key == ")":
			depth--
		case key == "DO" && depth == 0 && before != "AS" && before != "." && !followsName[p.tokens[at+1].key]:
			p.tokens[at].kind = symbol
			p.tokens[at].key = ";"
			return
		}
	}
	p.fail("a query, and then DO")
}

func (p *parser) jump() unresolved.Statement {
	n := &unresolved.Jump{Iterates: p.advance().key == "ITERATE"}
	first := p.peek(0)
	n.Label = p.label()
	at := slices.IndexFunc(p.blocks, func(block *openBlock) bool { return block.label == n.Label && !block.isRow })
	if at < 0 {
		p.failAt(first, "INVALID_LABEL_USAGE.DOES_NOT_EXIST", "nothing around this statement has the label %s", n.Label)
	} else if n.Iterates && !p.blocks[at].isLoop {
		p.failAt(first, "INVALID_LABEL_USAGE.ITERATE_IN_COMPOUND", "%s is not a loop", n.Label)
	}
	return n
}
