package unresolved

// The statements in this file look after tables that have versions. A path in place of a name is read as delta.`path`.

// AsOf chooses a version of a table. Exactly one field is set.
type AsOf struct{ Version, Timestamp Expr }

// Optimize is OPTIMIZE, which rewrites small files as large ones.
type Optimize struct {
	Table []string
	// Where, if set, chooses partitions.
	Where    Expr
	ZOrderBy []string
}

// Vacuum is VACUUM, which deletes the files that no version of the last Hours needs.
type Vacuum struct {
	Table []string
	// Hours is nil for the table's own period.
	Hours  *float64
	DryRun bool
}

// Restore is RESTORE, which makes a new version like an old one.
type Restore struct {
	Table []string
	To    AsOf
}

// Convert is CONVERT TO DELTA. Table may be parquet.`path`.
type Convert struct {
	Table        []string
	NoStatistics bool
	PartitionBy  []ColumnDefinition
}

// History is DESCRIBE HISTORY.
type History struct {
	Table []string
	// Limit is 0 for every version.
	Limit int
}

// Detail is DESCRIBE DETAIL.
type Detail struct{ Table []string }

func (*Optimize) isStatement() {}
func (*Vacuum) isStatement()   {}
func (*Restore) isStatement()  {}
func (*Convert) isStatement()  {}
func (*History) isStatement()  {}
func (*Detail) isStatement()   {}
