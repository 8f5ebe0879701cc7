package server

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// binaryOperators has the operator of SQL for each that a client sends as a function.
var binaryOperators = map[string]string{
	"==": "=", "=": "=", "!=": "<>", "<=>": "<=>", "<": "<", "<=": "<=", ">": ">", ">=": ">=",
	"+": "+", "-": "-", "*": "*", "/": "/", "%": "%", "&": "&", "|": "|", "^": "^",
}

func (t *translator) call(c *wire.Call) expr {
	name, args := strings.ToLower(c.Name), t.exprs(c.Args)
	if form := syntaxOf(name, args); form != nil && !c.Distinct && !c.IsUsers {
		return form
	}
	call := &unresolved.Call{Name: c.Name, Args: args, Distinct: c.Distinct}
	switch name {
	case "count":
		if star, isStar := cmp.Or(args...).(*unresolved.Star); isStar && len(args) == 1 && star.Qualifier == nil && !c.Distinct {
			call.Args = []expr{integer(1)}
		}
	case "first", "first_value", "last", "last_value", "any_value":
		takeNullsFlag(call, 1)
	case "nth_value":
		takeNullsFlag(call, 2)
	case "lag", "lead":
		takeNullsFlag(call, 3)
	case "uuid":
		if len(args) == 1 {
			call.Name = "seeded_uuid"
		}
	case "from_json":
		t.spellSchema(call)
	}
	return call
}

// syntaxOf returns what is no call in SQL, and nil for any other function.
func syntaxOf(name string, args []expr) expr {
	switch op := binaryOperators[name]; {
	case op != "" && len(args) == 2:
		return &unresolved.Binary{Op: op, Left: args[0], Right: args[1]}
	case name == "and" && len(args) == 2:
		return &unresolved.And{Terms: args}
	case name == "or" && len(args) == 2:
		return &unresolved.Or{Terms: args}
	case (name == "not" || name == "!") && len(args) == 1:
		return &unresolved.Not{Input: args[0]}
	case (name == "~" || name == "-") && len(args) == 1:
		return &unresolved.Unary{Op: name, Input: args[0]}
	case name == "in" && len(args) == 1:
		return unresolved.Bool(false)
	case name == "in" && len(args) > 1:
		return &unresolved.In{Input: args[0], List: args[1:]}
	case name == "when" && len(args) > 1:
		return caseOf(args)
	}
	return nil
}

// caseOf reads pairs of a condition and a result, and perhaps a last result.
func caseOf(args []expr) expr {
	choice := &unresolved.Case{}
	for ; len(args) > 1; args = args[2:] {
		choice.Conditions = append(choice.Conditions, args[0])
		choice.Results = append(choice.Results, args[1])
	}
	choice.Else = cmp.Or(args...)
	return choice
}

// takeNullsFlag makes a last argument, at a position, the call's IGNORE NULLS.
func takeNullsFlag(call *unresolved.Call, at int) {
	if len(call.Args) != at+1 {
		return
	}
	if flag, ok := call.Args[at].(*unresolved.Literal); ok && flag.Value.Type == types.Boolean && !flag.Value.IsNull(0) {
		call.Args = call.Args[:at]
		if flag.Value.Bool(0) {
			call.Nulls = unresolved.IgnoreNulls
		}
	}
}

// spellSchema puts SQL in place of a schema that is given as JSON.
func (t *translator) spellSchema(call *unresolved.Call) {
	if len(call.Args) < 2 {
		return
	}
	if text, ok := call.Args[1].(*unresolved.Literal); ok && text.Value.Type == types.String && !text.Value.IsNull(0) && json.Valid(text.Value.Bytes(0)) {
		schema, err := t.typeOf(&wire.Type{Unparsed: &wire.Text{Text: string(text.Value.Bytes(0))}})
		if call.Args[1] = unresolved.Text(sql.TypeText(schema)); err != nil {
			call.Args[1] = failed(err)
		}
	}
}
