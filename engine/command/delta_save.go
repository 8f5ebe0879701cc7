package command

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/delta"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/logical/unresolved"
)

// savesDelta reports whether a write by a table's name is to a Delta table, or makes one.
func (s *Statement) savesDelta(ctx context.Context, n *unresolved.Save) bool {
	if n.Format != "" {
		return n.Format == warehouse.DeltaFormat
	}
	if s.isDeltaPath(n.Table) {
		return true
	}
	if stored := s.storedNamed(ctx, n.Table); stored != nil {
		return stored.Format == warehouse.DeltaFormat
	}
	return conf.DefaultSource.Get(s.host.Query.Env.Settings) == warehouse.DeltaFormat
}

// storedNamed returns nil if the warehouse has no such table, or cannot tell.
func (s *Statement) storedNamed(ctx context.Context, parts []string) *warehouse.Table {
	name, err := qualify(parts, s.host.Query.Database)
	if err != nil {
		return nil
	}
	stored, _ := s.warehouse.Table(ctx, name)
	return stored
}

// saveDelta is a DataFrame's write. Unlike CREATE OR REPLACE, an overwrite keeps the table's definition.
func (s *Statement) saveDelta(ctx context.Context, n *unresolved.Save) error {
	create := &unresolved.CreateTable{
		Name: n.Table, Format: warehouse.DeltaFormat, Options: n.Options, PartitionBy: n.PartitionBy, Query: n.Query,
		IfNotExists: n.Mode == unresolved.Ignore,
	}
	if n.Table == nil {
		path, err := s.fixedPath(n.Path)
		if err != nil {
			return err
		}
		create.Name = []string{warehouse.DeltaFormat, path}
	} else if stored := s.storedNamed(ctx, n.Table); stored != nil && stored.Format != warehouse.DeltaFormat {
		if n.Mode == unresolved.Append {
			return errIncompatible.Errorf("%s is stored as %s, which the writer contradicts", stored.Name, stored.Format)
		}
		create.Replace = n.Mode == unresolved.Overwrite
	} else if stored != nil {
		create.Name = partsOf(stored.Name) // and not a temporary view
	}
	err := s.createTable(ctx, create)
	if !errors.Is(err, warehouse.ErrTableExists) {
		return err
	}
	if n.Mode == unresolved.ErrorIfExists && n.Table == nil {
		return table.FolderExists(create.Name[1])
	}
	if n.Mode == unresolved.ErrorIfExists {
		return err
	}
	return s.saveInto(ctx, create.Name, n)
}

func (s *Statement) saveInto(ctx context.Context, name []string, n *unresolved.Save) error {
	t, err := s.findDelta(ctx, name, "this write")
	if err != nil {
		return err
	}
	options := format.NewOptions(n.Options)
	overwrite := n.Mode == unresolved.Overwrite
	if options.Bool("overwriteSchema", false) && overwrite {
		return s.overwriteSchema(ctx, t, n)
	}
	if own := t.Definition().PartitionBy; n.PartitionBy != nil && !slices.EqualFunc(n.PartitionBy, own, strings.EqualFold) {
		return errIncompatible.Errorf("the table is partitioned by %v, which the writer contradicts", own)
	}
	if err := options.Err(); err != nil {
		return err
	}
	return s.insert(ctx, &unresolved.Insert{Table: name, Overwrite: overwrite, ByName: true, Options: n.Options, Query: n.Query})
}

func (s *Statement) overwriteSchema(ctx context.Context, t *delta.Table, n *unresolved.Save) error {
	options := format.NewOptions(n.Options)
	if options.Has("replaceWhere") || strings.EqualFold(options.Text("partitionOverwriteMode", ""), "dynamic") {
		return format.ErrOption.Errorf("overwriteSchema replaces all rows, so it does not go with replacing some")
	}
	plan, err := s.analyze(ctx, n.Query)
	if err != nil {
		return err
	}
	wanted := &warehouse.Table{Columns: s.columnsOf(plan)}
	if err := partitionBy(wanted, n.PartitionBy); err != nil {
		return err
	}
	redefined, err := t.Edited(func(d *delta.Draft) error {
		d.ReplaceColumns(wanted)
		return nil
	})
	if err != nil {
		return err
	}
	change, err := s.newChange("WRITE", n.Options)
	if err != nil || s.isApplied(t, change) {
		return err
	}
	change.Replaces = table.ReplaceAll
	return s.fillDelta(ctx, redefined, plan, change)
}
