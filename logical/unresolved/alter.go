package unresolved

import (
	"github.com/flint/flint/catalog"
	"github.com/flint/flint/types"
)

// Alter is ALTER TABLE, or with View, ALTER VIEW.
type Alter struct {
	Name   []string
	View   bool
	Change Change
}

// Change is a pointer to one of the things that an Alter can do.
type Change interface{ isChange() }

// RenameTable is RENAME TO.
type RenameTable struct{ To []string }

// A column in a Change is a path: its name, and then those of any fields inside it.

// AddColumns is ADD COLUMNS.
type AddColumns struct{ Columns []NewColumn }

// NewColumn is a column, or a field of the struct at the path Parent.
type NewColumn struct {
	Parent []string
	ColumnDefinition
	Position Position
}

// Position is FIRST, or AFTER a name. The zero Position is neither.
type Position struct {
	First bool
	After string
}

// DropColumns is DROP COLUMNS.
type DropColumns struct {
	Columns  [][]string
	IfExists bool
}

// RenameColumn is RENAME COLUMN.
type RenameColumn struct {
	From []string
	To   string
}

// AlterColumn is ALTER COLUMN, with one of the fields after Column.
type AlterColumn struct {
	Column   []string
	Comment  *string
	Type     *types.Type
	Chars    *catalog.Chars
	NotNull  *bool
	Position Position
}

// AddConstraint is ADD CONSTRAINT.
type AddConstraint struct{ Constraint }

// DropConstraint is DROP CONSTRAINT.
type DropConstraint struct {
	Name     string
	IfExists bool
}

// SetProperties is SET TBLPROPERTIES.
type SetProperties struct{ Properties Options }

// UnsetProperties is UNSET TBLPROPERTIES.
type UnsetProperties struct {
	Keys     []string
	IfExists bool
}

// SetLocation is SET LOCATION.
type SetLocation struct{ Location string }

// AddPartitions is ADD PARTITION.
type AddPartitions struct {
	Partitions  [][]PartitionValue
	IfNotExists bool
}

// DropPartitions is DROP PARTITION.
type DropPartitions struct {
	Partitions [][]PartitionValue
	IfExists   bool
}

// RenamePartition is PARTITION (...) RENAME TO PARTITION (...).
type RenamePartition struct{ From, To []PartitionValue }

// SetComment is COMMENT ON TABLE.
type SetComment struct{ Comment string }

// RecoverPartitions is RECOVER PARTITIONS.
type RecoverPartitions struct{}

// SetSchemaMode is ALTER VIEW ... WITH SCHEMA.
type SetSchemaMode struct{ Mode SchemaMode }

// ReplaceQuery is ALTER VIEW ... AS. Text is the query as it was written.
type ReplaceQuery struct {
	Plan Plan
	Text string
}

func (*RenameTable) isChange()       {}
func (*AddColumns) isChange()        {}
func (*DropColumns) isChange()       {}
func (*RenameColumn) isChange()      {}
func (*AlterColumn) isChange()       {}
func (*SetProperties) isChange()     {}
func (*UnsetProperties) isChange()   {}
func (*SetLocation) isChange()       {}
func (*AddPartitions) isChange()     {}
func (*DropPartitions) isChange()    {}
func (*RenamePartition) isChange()   {}
func (*SetComment) isChange()        {}
func (*RecoverPartitions) isChange() {}
func (*ReplaceQuery) isChange()      {}
func (*AddConstraint) isChange()     {}
func (*DropConstraint) isChange()    {}
func (*SetSchemaMode) isChange()     {}
