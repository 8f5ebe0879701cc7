package server

import (
	"cmp"
	"maps"
	"strings"

	"github.com/flint/flint/builtin/transform"
	"github.com/flint/flint/catalog/jdbc"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

func (t *translator) command(c *wire.Command) error {
	switch {
	case c.Sql != nil:
		return t.runSQL(c.Sql.Input)
	case c.CreateView != nil:
		name, err := sql.ParseName(c.CreateView.Name)
		if err != nil {
			return err
		}
		view := &unresolved.CreateView{Name: name, Temporary: true, Global: c.CreateView.Global, Replace: c.CreateView.Replace}
		view.Plan = t.relation(c.CreateView.Input)
		return t.do(view)
	case c.Write != nil:
		return t.write(c.Write)
	case c.WriteTo != nil:
		return t.writeTo(c.WriteTo)
	case c.Merge != nil:
		return t.merge(c.Merge)
	case c.RegisterFunction != nil:
		return t.register(c.RegisterFunction.Name, c.RegisterFunction.Deterministic, c.RegisterFunction.Python)
	case c.RegisterTableFunction != nil:
		return t.register(c.RegisterTableFunction.Name, c.RegisterTableFunction.Deterministic, c.RegisterTableFunction.Python)
	case c.Checkpoint != nil:
		return t.checkpoint(c.Checkpoint)
	case c.RemoveCheckpoint != nil:
		t.session.removeCheckpoint(c.RemoveCheckpoint.GetId().GetText())
		return nil
	}
	return malformed("command").Err
}

var saveModes = map[wire.Write_Mode]unresolved.SaveMode{
	wire.Write_APPEND: unresolved.Append, wire.Write_OVERWRITE: unresolved.Overwrite, wire.Write_IGNORE: unresolved.Ignore,
}

func (t *translator) write(w *wire.Write) error {
	save := &unresolved.Save{
		Query: t.relation(w.Input), Mode: saveModes[w.Mode], Format: strings.ToLower(w.Format), Options: optionsOf(w.Options), PartitionBy: w.PartitionBy,
	}
	t.warnOfLayout(len(w.Buckets)+len(w.SortBy)+len(w.ClusterBy) > 0)
	if w.Table == nil {
		save.Format, save.Path = t.formatOr(w.Format), cmp.Or(w.GetPath(), save.Options["path"])
		delete(save.Options, "path")
		if save.Format == "noop" { // it computes the rows, and writes none
			return t.do(&unresolved.Query{Plan: save.Query})
		} else if save.Path == "" && save.Format != jdbc.Format {
			return errArgument.Errorf("there is no path to write to")
		}
		return t.store(save)
	}
	name, err := sql.ParseName(w.Table.Name)
	if err != nil {
		return err
	}
	save.Table = name
	if w.Table.Method != wire.Write_INSERT_INTO {
		return t.store(save)
	} else if w.PartitionBy != nil {
		return errArgument.Errorf("insertInto takes its partitions from the table")
	}
	return t.store(&unresolved.Insert{Table: name, Overwrite: save.Mode == unresolved.Overwrite, Options: save.Options, Query: save.Query})
}

// store runs a write. Its rows are observed first, as it may change what they are read from.
func (t *translator) store(statement unresolved.Statement) error {
	if save, isSave := statement.(*unresolved.Save); !isSave || save.Mode != unresolved.Ignore {
		if err := t.observe(true); err != nil {
			return err
		}
	}
	return t.do(statement)
}

func (t *translator) warnOfLayout(isAskedFor bool) {
	if isAskedFor {
		t.warn("bucketBy, sortBy and clusterBy are ignored; the rows are written without that layout")
	}
}

func (t *translator) writeTo(w *wire.WriteTo) error {
	name, err := sql.ParseName(w.Table)
	if err != nil {
		return err
	}
	insert := &unresolved.Insert{Table: name, ByName: true, Options: optionsOf(w.Options), Query: t.relation(w.Input)}
	switch w.Mode {
	case wire.WriteTo_APPEND:
	case wire.WriteTo_OVERWRITE:
		insert.Overwrite, insert.ReplaceWhere = true, t.expr(w.Condition)
	case wire.WriteTo_OVERWRITE_PARTITIONS:
		insert.Overwrite, insert.Options = true, unresolved.Options{"partitionoverwritemode": "dynamic"}
		maps.Copy(insert.Options, optionsOf(w.Options))
	default:
		return t.createAs(w, insert)
	}
	return t.store(insert)
}

func (t *translator) createAs(w *wire.WriteTo, rows *unresolved.Insert) error {
	create := &unresolved.CreateTable{
		Name: rows.Table, Replace: w.Mode == wire.WriteTo_REPLACE || w.Mode == wire.WriteTo_CREATE_OR_REPLACE,
		Format: t.formatOr(w.Format), Options: rows.Options, Properties: w.Properties, Query: rows.Query,
	}
	t.warnOfLayout(len(w.ClusterBy) > 0)
	var fields []transform.Field
	for _, key := range t.exprs(w.PartitionBy) {
		call, isCall := key.(*unresolved.Call)
		if !isCall {
			call = unresolved.Apply(string(transform.Identity), key)
		}
		field, ok := unresolved.PartitionTransform(call.Name, call.Args)
		if !ok {
			return refuse("partitions by anything but columns and their transforms")
		}
		fields = append(fields, field)
	}
	create.PartitionBy, create.Transforms = unresolved.Partitioning(fields)
	if w.Mode == wire.WriteTo_REPLACE {
		if _, _, err := t.describe(&unresolved.Table{Name: rows.Table}); err != nil {
			return err
		}
	}
	return t.store(create)
}

func (t *translator) merge(m *wire.Merge) error {
	name, err := sql.ParseName(m.Table)
	if err != nil {
		return err
	}
	node := &unresolved.Modify{Table: name, Source: t.relation(m.Source), On: t.expr(m.On), EvolvesSchema: m.EvolvesSchema}
	for match, actions := range [...][]*wire.Expr{
		unresolved.Matched: m.Matched, unresolved.NotMatched: m.NotMatched, unresolved.NotMatchedBySource: m.NotMatchedBySource,
	} {
		for _, action := range actions {
			clause, err := t.clause(unresolved.Match(match), action.GetMergeAction())
			if err != nil {
				return err
			}
			node.Clauses = append(node.Clauses, clause)
		}
	}
	if node.Clauses == nil {
		return types.ErrorClass("NO_MERGE_ACTION_SPECIFIED").Errorf("a merge needs at least one clause")
	}
	return t.store(node)
}

var mergeActions = map[wire.MergeAction_Kind]unresolved.Clause{
	wire.MergeAction_DELETE: {Action: unresolved.DeleteRow},
	wire.MergeAction_INSERT: {Action: unresolved.InsertRow}, wire.MergeAction_INSERT_STAR: {Action: unresolved.InsertRow, Star: true},
	wire.MergeAction_UPDATE: {Action: unresolved.UpdateRow}, wire.MergeAction_UPDATE_STAR: {Action: unresolved.UpdateRow, Star: true},
}

func (t *translator) clause(match unresolved.Match, action *wire.MergeAction) (unresolved.Clause, error) {
	clause, isKnown := mergeActions[action.GetKind()]
	if !isKnown || (match == unresolved.NotMatched) != (clause.Action == unresolved.InsertRow) {
		return clause, malformed("action for a merge").Err
	}
	clause.Match = match
	if action.Condition != nil {
		clause.Condition = t.expr(action.Condition)
	}
	for _, assignment := range action.Assignments {
		column, isColumn := t.expr(assignment.Column).(*unresolved.Name)
		if !isColumn {
			return clause, errArgument.Errorf("a merge assigns only to columns")
		}
		clause.Set = append(clause.Set, unresolved.Assignment{Column: column.Parts, Value: t.expr(assignment.Value)})
	}
	return clause, nil
}
