package command

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/delta"
	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

func (s *Statement) convert(ctx context.Context, n *unresolved.Convert) error {
	if len(n.Table) == 2 && strings.EqualFold(n.Table[0], "parquet") && s.storedNamed(ctx, n.Table) == nil {
		return s.convertPath(ctx, n)
	}
	t, err := s.findTable(ctx, n.Table)
	if err != nil || t.Format == warehouse.DeltaFormat {
		return err
	}
	if t.Format != "parquet" {
		return types.ErrorClass("DELTA_CONVERT_NON_PARQUET_TABLE").Errorf("%s is stored as %s, and only Parquet can stay as it is", t.Name, t.Format)
	}
	if n.PartitionBy != nil {
		return errTableOperation.Errorf("%s has its partition columns already", t.Name)
	}
	if t.Kind == warehouse.Managed {
		return s.convertManaged(ctx, t, n)
	}
	// The log may be there from an earlier try, which ended before the definition was changed.
	existing, err := s.existingDelta(ctx, entryOf(t))
	if existing == nil && err == nil {
		err = s.convertFolder(ctx, t, n)
	}
	if err != nil {
		return err
	}
	return s.warehouse.Alter(context.WithoutCancel(ctx), t.Name, func(stored *warehouse.Table) error {
		becomeDelta(stored)
		return nil
	})
}

func becomeDelta(stored *warehouse.Table) {
	version := stored.Version
	*stored = *entryOf(stored)
	stored.Version = version
}

func (s *Statement) convertPath(ctx context.Context, n *unresolved.Convert) error {
	t, err := s.storedAt(n.Table[1])
	if err != nil {
		return err
	}
	if existing, err := s.existingDelta(ctx, t); existing != nil || err != nil {
		return err
	}
	source, err := s.formats.Open(ctx, s.requestFor(&unresolved.Files{
		Format: "parquet", Paths: []string{t.Location}, Options: unresolved.Options{"mergeschema": "true"},
	}))
	if err != nil {
		return err
	}
	t.Format = "parquet"
	t.Columns = warehouse.ColumnsOf(source.Schema())
	declared, err := s.declaredColumns(ctx, n.PartitionBy)
	if err := cmp.Or(err, arrange(t, source.PartitionColumns())); err != nil {
		return err
	}
	if declared != nil && !slices.EqualFunc(namesOf(declared), t.PartitionBy, strings.EqualFold) {
		return types.ErrorClass("DELTA_UNEXPECTED_PARTITION_COLUMN_FROM_FILE_NAME").Errorf("the folders in %s name the partition columns %v",
			t.Location, t.PartitionBy)
	}
	copy(t.Columns[len(t.Columns)-len(declared):], declared)
	return s.convertFolder(ctx, t, n)
}

// prepareConversion returns the first commit for a Parquet table.
func (s *Statement) prepareConversion(ctx context.Context, t *warehouse.Table, n *unresolved.Convert) (*delta.Conversion, error) {
	for key := range t.Options {
		if key != "compression" && key != "mergeschema" && key != "maxrecordsperfile" {
			return nil, errTableOperation.Errorf("%s is read with the option %s, which a Delta table cannot have", t.Name, key)
		}
	}
	converted, err := s.newDelta(t)
	if err != nil {
		return nil, err
	}
	absolute := *t
	absolute.Location = converted.Path()
	source, err := s.folderTable(&absolute).Scan(ctx)
	if err != nil {
		return nil, err
	}
	change := s.newUpkeep("CONVERT")
	change.Parameters["partitionedBy"] = jsonList(t.PartitionBy)
	return converted.Adopt(ctx, source.Files, !n.NoStatistics, change)
}

func (s *Statement) convertFolder(ctx context.Context, t *warehouse.Table, n *unresolved.Convert) error {
	conversion, err := s.prepareConversion(ctx, t, n)
	if err != nil {
		return err
	}
	return conversion.Commit(ctx)
}

// convertManaged makes the log appear together with the new definition, unless a write has come in between.
func (s *Statement) convertManaged(ctx context.Context, t *warehouse.Table, n *unresolved.Convert) error {
	place := write.Local(s.warehouse.Location(t))
	before, _, err := place.Contents(ctx, "")
	if err != nil {
		return err
	}
	conversion, err := s.prepareConversion(ctx, t, n)
	if err != nil {
		return err
	}
	return s.warehouse.AlterWith(ctx, t.Name, func(stored *warehouse.Table, stage *commit.Stage, files *commit.Change) error {
		now, _, err := place.Contents(ctx, "")
		if err := cmp.Or(err, s.warehouse.CheckUnchanged(t)); err != nil {
			return err
		}
		if !slices.Equal(before, now) {
			return warehouse.ErrConflict.Errorf("%s was written to during the statement, which changed nothing", t.Name)
		}
		becomeDelta(stored)
		return conversion.CommitWith(ctx, stage, files)
	})
}
