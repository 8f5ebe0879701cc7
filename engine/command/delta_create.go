package command

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/delta"
	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

func (s *Statement) createAtPath(ctx context.Context, n *unresolved.CreateTable) error {
	stored, err := s.storedAt(n.Name[1])
	if err != nil {
		return err
	}
	if cmp.Or(n.Format, warehouse.DeltaFormat) != warehouse.DeltaFormat || n.Location != "" {
		return errPath.Errorf("delta.`path` gives both the format and the location of a table")
	}
	existing, err := s.existingDelta(ctx, stored)
	if err != nil {
		return err
	}
	exists := warehouse.ErrTableExists.Errorf("there already is a Delta table in %s", stored.Location)
	if existing != nil && !n.Replace {
		return exists
	}
	stored.Comment = n.Comment
	stored.Properties = n.Properties
	err = s.createInPlace(ctx, n, stored, existing)
	if errors.Is(err, delta.ErrCreated) && existing == nil && !n.Replace {
		clear(s.deltas)
		return exists
	}
	return err
}

// existingDelta returns nil if the folder of a definition has no table.
func (s *Statement) existingDelta(ctx context.Context, stored *warehouse.Table) (*delta.Table, error) {
	existing, err := s.openDelta(ctx, stored)
	return existing, forgiving(true, delta.ErrNoTable, err)
}

// createDelta makes a table with a name. The definition has all but the columns.
func (s *Statement) createDelta(ctx context.Context, n *unresolved.CreateTable, t *warehouse.Table, replace func(*warehouse.Table) error) error {
	old := s.storedNamed(ctx, n.Name)
	if old != nil && old.Format == warehouse.DeltaFormat && t.Kind == warehouse.Managed {
		t.Kind = old.Kind // so that the history goes on
		t.Location = old.Location
	} else if t.Kind == warehouse.Managed {
		return s.createManaged(ctx, n, t, replace)
	}
	existing, err := s.existingDelta(ctx, t)
	switch {
	case err != nil:
	case existing != nil && (!n.Replace || n.Columns == nil && n.Query == nil && n.Like == nil):
		err = s.checkAdoptable(ctx, n, existing.Definition())
		t.Columns = existing.Definition().Columns
	default:
		err = s.createInPlace(ctx, n, t, existing)
	}
	if err != nil || old != nil && old.Format == t.Format && old.Location == t.Location {
		return err
	}
	return s.warehouse.Create(context.WithoutCancel(ctx), entryOf(t), replace) // the log is committed
}

// entryOf returns what the warehouse keeps of a Delta table.
func entryOf(t *warehouse.Table) *warehouse.Table {
	return &warehouse.Table{Name: t.Name, Kind: t.Kind, Format: warehouse.DeltaFormat, Location: t.Location, Columns: warehouse.ColumnsOf(t.Schema())}
}

// checkAdoptable returns an error unless a table that is there already is what a statement describes.
func (s *Statement) checkAdoptable(ctx context.Context, n *unresolved.CreateTable, found *warehouse.Table) error {
	if n.Query != nil || n.Like != nil {
		return delta.ErrOccupied.Errorf("%s already holds a Delta table; CREATE OR REPLACE gives it other rows", found.Location)
	}
	declared, err := s.declaredColumns(ctx, n.Columns)
	if err != nil {
		return err
	}
	isSame := func(a, b warehouse.Column) bool {
		return strings.EqualFold(a.Name, b.Name) && a.Type.Equal(b.Type.Type)
	}
	if declared != nil && !slices.EqualFunc(declared, found.Columns, isSame) || n.Constraints != nil {
		return types.ErrorClass("DELTA_CREATE_TABLE_SCHEME_MISMATCH").Errorf("the table in %s has the columns %s; leave yours out",
			found.Location, found.Schema())
	}
	if n.PartitionBy != nil && !slices.EqualFunc(n.PartitionBy, found.PartitionBy, strings.EqualFold) {
		return types.ErrorClass("DELTA_CREATE_TABLE_WITH_DIFFERENT_PARTITIONING").Errorf("the table in %s is partitioned by %v",
			found.Location, found.PartitionBy)
	}
	for key, value := range n.Properties {
		if found.Properties[key] != value {
			return types.ErrorClass("DELTA_CREATE_TABLE_WITH_DIFFERENT_PROPERTY").Errorf("the table in %s differs in %s", found.Location, key)
		}
	}
	return nil
}

// creation is a commit that gives a table a new definition, and perhaps rows.
type creation struct {
	table *delta.Table
	// rows is nil if there are none.
	rows   logical.Plan
	change *table.Change
}

// define completes a definition. The table that it returns is new, or else the next version of one that exists.
func (s *Statement) define(ctx context.Context, n *unresolved.CreateTable, t *warehouse.Table, existing *delta.Table) (c creation, err error) {
	if c.rows, err = s.findColumns(ctx, n, t); err != nil {
		return c, err
	}
	t.Properties = propertiesOf(n)
	if existing != nil {
		c.table, err = existing.Edited(func(d *delta.Draft) error { return d.Redefine(t) })
	} else {
		c.table, err = s.newDelta(t)
	}
	if err != nil {
		return c, err
	}
	operation := "CREATE" + when(n.Replace, " OR REPLACE") + " TABLE"
	c.change = s.newUpkeep(operation)
	if c.rows != nil {
		c.change, err = s.newChange(operation+" AS SELECT", n.Options)
	}
	if err != nil {
		return c, err
	}
	c.change.Parameters["partitionBy"] = jsonList(t.PartitionBy)
	if existing != nil {
		c.change.Replaces = table.ReplaceAll
	}
	return c, s.checkRules(ctx, c.table)
}

func (s *Statement) newDelta(t *warehouse.Table) (*delta.Table, error) {
	path, err := storage.Abs(s.warehouse.Location(t))
	if err != nil {
		return nil, err
	}
	return delta.New(s.deltaEnv(), path, t, t)
}

// propertiesOf includes the constraints, and the options that are properties, as those of a DataFrame's writer may be.
func propertiesOf(n *unresolved.CreateTable) map[string]string {
	properties := map[string]string{}
	for key, value := range n.Options {
		if strings.HasPrefix(key, "delta.") {
			properties[key] = value
		}
	}
	maps.Copy(properties, n.Properties)
	for _, c := range n.Constraints {
		properties[delta.ConstraintKey(c.Name)] = c.Check
	}
	return properties
}

func jsonList(texts []string) string {
	list, _ := json.Marshal(append([]string{}, texts...)) // strings are always JSON
	return string(list)
}

// createInPlace commits to the log alone.
func (s *Statement) createInPlace(ctx context.Context, n *unresolved.CreateTable, t *warehouse.Table, existing *delta.Table) error {
	c, err := s.define(ctx, n, t, existing)
	if err != nil || s.isApplied(c.table, c.change) {
		return err
	}
	if existing == nil && t.Kind == warehouse.External {
		if err := c.table.CheckVacant(ctx); err != nil {
			return err
		}
	}
	if c.rows == nil {
		return c.table.Commit(ctx, c.change)
	}
	return s.fillDelta(ctx, c.table, c.rows, c.change)
}

// fillDelta commits a plan that has the table's columns, but for the lengths of their strings.
func (s *Statement) fillDelta(ctx context.Context, t *delta.Table, plan logical.Plan, change *table.Change) error {
	plan, err := s.readyToFill(ctx, t, plan)
	if err := cmp.Or(err, t.CheckWritable(change.Replaces != table.ReplaceNone)); err != nil {
		return err
	}
	return s.commitRows(ctx, t, plan, change)
}

func (s *Statement) readyToFill(ctx context.Context, t *delta.Table, plan logical.Plan) (logical.Plan, error) {
	plan, err := s.allFitted(ctx, t.Definition(), plan)
	if err != nil {
		return nil, err
	}
	plan, err = s.checked(ctx, t, plan, logical.True)
	if err != nil {
		return nil, err
	}
	return forWriting(t.Definition(), plan), nil
}

// createManaged makes the rows, the log and the definition appear in one commit of the table's folder.
func (s *Statement) createManaged(ctx context.Context, n *unresolved.CreateTable, t *warehouse.Table, replace func(*warehouse.Table) error) error {
	c, err := s.define(ctx, n, t, nil)
	if err != nil {
		return err
	}
	spec, err := c.table.Layout(ctx)
	if err != nil {
		return err
	}
	if c.rows == nil {
		c.rows = logical.Empty(s.newColumns(t.Schema()))
		defer func() { s.written = nil }()
	}
	plan, err := s.readyToFill(ctx, c.table, c.rows)
	if err != nil {
		return err
	}
	return s.write(ctx, plan, spec, func(job *write.Job) error {
		c.change.Job = job
		return s.warehouse.CreateWith(ctx, entryOf(t), replace, job.LocalStage(), func(ctx context.Context, amend func(*commit.Change) error) error {
			return job.Commit(ctx, func(files *commit.Change) error {
				if err := cmp.Or(amend(files), table.Reads(s.read).CheckOverwrite(ctx, spec.Folder, files)); err != nil {
					return err
				}
				return c.table.CommitWith(ctx, c.change, job.LocalStage(), files)
			})
		})
	})
}

func (s *Statement) newColumns(schema types.Schema) []logical.Column {
	columns := make([]logical.Column, len(schema))
	for i, field := range schema {
		columns[i] = s.host.Query.IDs.Column(field.Name, field.Type)
	}
	return columns
}
