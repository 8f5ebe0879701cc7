package command

import (
	"cmp"
	"context"
	"slices"

	"github.com/flint/flint/catalog/delta"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// changesLog reports whether a change to a Delta table is to its log, and not to its entry in the warehouse.
func changesLog(change unresolved.Change) bool {
	switch change.(type) {
	case *unresolved.RenameTable, *unresolved.SetLocation:
		return false
	}
	return true
}

func (s *Statement) alterDelta(ctx context.Context, n *unresolved.Alter) error {
	t, err := s.findDelta(ctx, n.Name, "ALTER TABLE")
	if err != nil {
		return err
	}
	change := s.newUpkeep("")
	altered, err := t.Edited(func(d *delta.Draft) (err error) {
		change.Operation, err = s.editDraft(ctx, d, n.Change)
		return err
	})
	if err != nil {
		return err
	}
	if err := s.checkDependents(ctx, t, altered, n.Change); err != nil {
		return err
	}
	if err := s.checkNewRules(ctx, t, altered, change); err != nil {
		return err
	}
	return altered.Commit(ctx, change)
}

// editDraft makes a change, and returns its name in the history.
func (s *Statement) editDraft(ctx context.Context, d *delta.Draft, change unresolved.Change) (operation string, err error) {
	switch n := change.(type) {
	case *unresolved.AddColumns:
		return "ADD COLUMNS", s.addToDraft(ctx, d, n.Columns)
	case *unresolved.DropColumns:
		for _, path := range n.Columns {
			err = cmp.Or(err, forgiving(n.IfExists, delta.ErrNoColumn, d.DropColumn(path)))
		}
		return "DROP COLUMNS", err
	case *unresolved.RenameColumn:
		return "RENAME COLUMN", d.RenameColumn(n.From, n.To)
	case *unresolved.AlterColumn:
		return "CHANGE COLUMN", alterInDraft(d, n)
	case *unresolved.AddConstraint:
		return "ADD CONSTRAINT", d.AddConstraint(n.Name, n.Check)
	case *unresolved.DropConstraint:
		return "DROP CONSTRAINT", forgiving(n.IfExists, delta.ErrNoConstraint, d.DropConstraint(n.Name))
	case *unresolved.SetComment:
		d.SetComment(n.Comment)
		return "SET TBLPROPERTIES", nil
	case *unresolved.SetProperties:
		return "SET TBLPROPERTIES", d.SetProperties(n.Properties)
	case *unresolved.UnsetProperties:
		d.UnsetProperties(n.Keys)
		return "UNSET TBLPROPERTIES", nil
	}
	return "", types.ErrorClass("DELTA_OPERATION_NOT_ALLOWED").Errorf("a Delta table's partitions follow from its rows, and " +
		"one that is known by its path has no name or location to change")
}

func (s *Statement) addToDraft(ctx context.Context, d *delta.Draft, added []unresolved.NewColumn) error {
	for _, column := range added {
		declared, err := s.declaredColumns(ctx, []unresolved.ColumnDefinition{column.ColumnDefinition})
		if err != nil {
			return err
		}
		if err := d.AddColumn(column.Parent, declared[0], delta.Position(column.Position)); err != nil {
			return err
		}
	}
	return nil
}

func alterInDraft(d *delta.Draft, n *unresolved.AlterColumn) error {
	switch {
	case n.Comment != nil:
		return d.CommentOnColumn(n.Column, *n.Comment)
	case n.Type != nil:
		return d.WidenColumn(n.Column, *n.Type, n.Chars)
	case n.NotNull != nil:
		return d.SetNotNull(n.Column, *n.NotNull)
	}
	return d.MoveColumn(n.Column, delta.Position(n.Position))
}

const errDependent types.ErrorClass = "DELTA_CONSTRAINT_DEPENDENT_COLUMN_CHANGE"

// checkDependents refuses a change to a column that would break a constraint or a generated column, or change its meaning.
func (s *Statement) checkDependents(ctx context.Context, before, after *delta.Table, change unresolved.Change) error {
	err := s.checkRules(ctx, after)
	switch n := change.(type) {
	case *unresolved.DropColumns, *unresolved.RenameColumn:
		if err != nil {
			return errDependent.Errorf("a constraint or a generated column needs the column: %v", err)
		}
	case *unresolved.AlterColumn:
		if n.Type != nil && err == nil && !before.Definition().Schema().Equal(after.Definition().Schema()) {
			return s.checkUnread(ctx, before, n.Column[0])
		}
	}
	return err
}

func (s *Statement) checkUnread(ctx context.Context, t *delta.Table, column string) error {
	rules, err := rulesOf(t)
	if err != nil {
		return err
	}
	schema := t.Definition().Schema()
	columns := s.newColumns(schema)
	for _, rule := range rules {
		condition, err := s.conditionOf(ctx, rule, columns)
		if err != nil {
			return err
		}
		if rule.Class != table.ErrNotNull && logical.References(condition).Has(columns[schema.Index(column)].ID) {
			return errDependent.Errorf("%s reads %s, whose type therefore cannot change", rule.Name, column)
		}
	}
	return nil
}

// checkNewRules looks for rows that break a rule which the table did not have. The change then depends on all rows.
func (s *Statement) checkNewRules(ctx context.Context, before, after *delta.Table, change *table.Change) error {
	if change.Operation != "ADD CONSTRAINT" && change.Operation != "CHANGE COLUMN" {
		return nil
	}
	old, oldErr := rulesOf(before)
	rules, err := rulesOf(after)
	if err := cmp.Or(oldErr, err); err != nil {
		return err
	}
	source, err := after.Scan(ctx)
	if err != nil {
		return err
	}
	for _, rule := range slices.DeleteFunc(rules, func(rule table.Constraint) bool { return slices.Contains(old, rule) }) {
		change.Concerns = table.AnyRow
		rows := s.scanOf(source)
		holds, err := s.conditionOf(ctx, rule, rows.Columns)
		if err != nil {
			return err
		}
		isBroken, err := s.hasRows(ctx, logical.Keep(logical.Where(rows, isNotTrue(holds)), nil))
		if err != nil {
			return err
		}
		if isBroken && rule.Class == table.ErrNotNull {
			return types.ErrorClass("DELTA_NEW_NOT_NULL_VIOLATION").Errorf("the table has rows that break %s", rule.Name)
		}
		if isBroken {
			return types.ErrorClass("DELTA_NEW_CHECK_CONSTRAINT_VIOLATION").Errorf("the table has rows that break %s", rule.Name)
		}
	}
	return nil
}
