package server

import (
	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/arrowio"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// statementOf parses SQL. The references are DataFrames, which it knows by their aliases.
func (t *translator) statementOf(s *wire.SQL, references []*wire.Relation) (engine.Request, error) {
	statement, err := t.session.engine.Parse(s.Text)
	if err != nil {
		return engine.Request{}, err
	}
	parameters := unresolved.Parameters{Positional: t.exprs(s.Positional), Named: map[string]expr{}}
	for name, value := range s.Named {
		parameters.Named[name] = t.expr(value)
	}
	query, isQuery := statement.(*unresolved.Query)
	if !isQuery && references != nil {
		return engine.Request{}, refuse("DataFrames as the arguments of a statement that is no query; make views of them")
	} else if !isQuery {
		return engine.Request{Statement: statement, Parameters: parameters, Text: s.Text}, nil
	}
	body := query.Plan
	if len(s.Positional)+len(s.Named) > 0 {
		body = &unresolved.Bind{Parameters: parameters, Input: body}
	}
	if references != nil {
		body = &unresolved.With{Body: body, CTEs: mapped(references, func(r *wire.Relation) unresolved.CTE {
			return unresolved.CTE{Name: r.GetAlias().GetName(), Plan: t.relation(r)}
		})}
	}
	return engine.Request{Statement: &unresolved.Query{Plan: body}}, nil
}

// sqlRelation runs a statement that is no query at once, as Spark does.
func (t *translator) sqlRelation(s *wire.SQL, references []*wire.Relation) plan {
	request, err := t.statementOf(s, references)
	if err != nil {
		return failed(err)
	}
	if query, isQuery := request.Statement.(*unresolved.Query); isQuery {
		return query.Plan
	}
	return planOf(t.collect(request, -1))
}

// runSQL answers with the relation that the client is to build on: a query itself, or the rows of any other statement.
func (t *translator) runSQL(input *wire.Relation) error {
	text, references := input.GetSql(), input.GetWithRelations().GetReferences()
	if text == nil {
		text = input.GetWithRelations().GetRoot().GetSql()
	}
	if text == nil {
		return malformed("SQL").Err
	}
	request, err := t.statementOf(text, references)
	if err != nil {
		return err
	}
	if query, isQuery := request.Statement.(*unresolved.Query); isQuery {
		_, _, err = t.describe(query.Plan)
	} else {
		input, err = t.rowsAsRelation(request)
	}
	if err != nil {
		return err
	}
	return t.emit(&wire.ExecuteResponse{SqlResult: &wire.Input{Input: input}})
}

func (t *translator) rowsAsRelation(request engine.Request) (*wire.Relation, error) {
	result, err := t.collect(request, -1)
	if err != nil {
		return nil, err
	}
	local := &wire.Local{}
	if len(result.schema) > 0 {
		local.Schema = sql.TypeText(types.Struct(result.schema...))
	}
	local.Arrow, err = arrowio.Encode(result.schema, result.rows)
	return &wire.Relation{Local: local}, err
}
