package flint

import (
	"context"
	"slices"
	"strings"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/logical/frames"
	"github.com/flint/flint/logical/unresolved"
)

// SaveMode says what a write does if its folder or table exists.
type SaveMode uint8

// The modes of a write. The first is the default, except for File.
const (
	ErrorIfExists = SaveMode(unresolved.ErrorIfExists)
	Append        = SaveMode(unresolved.Append)
	Overwrite     = SaveMode(unresolved.Overwrite)
	Ignore        = SaveMode(unresolved.Ignore)
)

// Writer stores the rows of a DataFrame, all or nothing. Each method that sets something returns a changed copy.
type Writer struct {
	df   *DataFrame
	save unresolved.Save
	// hasMode tells an ErrorIfExists that was chosen from the default.
	hasMode bool
}

// Write returns a writer with Spark's defaults.
func (df *DataFrame) Write() Writer { return Writer{df: df, save: unresolved.Save{Query: df.plan()}} }

// Mode sets what to do if the target exists.
func (w Writer) Mode(mode SaveMode) Writer {
	w.save.Mode, w.hasMode = unresolved.SaveMode(mode), true
	if mode > Ignore {
		w.save.Query = invalid("%d is not a mode of writing", mode)
	}
	return w
}

// Format names the format that Save and SaveAsTable write, such as delta, parquet or csv.
func (w Writer) Format(name string) Writer {
	w.save.Format = strings.ToLower(name)
	return w
}

// Option sets an option of the format or of the write, such as compression, partitionOverwriteMode or mergeSchema.
func (w Writer) Option(key, value string) Writer {
	w.save.Options = withOption(w.save.Options, key, value)
	return w
}

// PartitionBy puts the rows in a folder for each value of some columns.
func (w Writer) PartitionBy(names ...string) Writer {
	w.save.PartitionBy = slices.Clone(names)
	return w
}

// Save writes a folder in the Format that was chosen. A Delta table that is there takes the columns by name.
func (w Writer) Save(ctx context.Context, folder string) (Result, error) {
	if w.save.Format == "" {
		return Result{}, errArgument.Errorf("Save needs a Format")
	}
	return w.folder(ctx, w.save.Format, folder)
}

// Parquet writes a folder of Parquet files.
func (w Writer) Parquet(ctx context.Context, folder string) (Result, error) {
	return w.folder(ctx, "parquet", folder)
}

// CSV writes a folder of CSV files.
func (w Writer) CSV(ctx context.Context, folder string) (Result, error) {
	return w.folder(ctx, "csv", folder)
}

// JSON writes a folder of JSON Lines files.
func (w Writer) JSON(ctx context.Context, folder string) (Result, error) {
	return w.folder(ctx, "json", folder)
}

func (w Writer) folder(ctx context.Context, format, path string) (Result, error) {
	w.save.Format, w.save.Path = format, path
	return w.run(ctx, &w.save)
}

// File writes a single file, as COPY does, in the format that its extension names. It replaces one that is there,
// unless Mode was called with ErrorIfExists.
func (w Writer) File(ctx context.Context, path string) (Result, error) {
	if w.save.PartitionBy != nil || w.save.Mode == unresolved.Append || w.save.Mode == unresolved.Ignore {
		return Result{}, errArgument.Errorf("a single file takes neither PartitionBy nor the modes Append and Ignore")
	}
	if w.save.Format != "" {
		return Result{}, errArgument.Errorf("a single file takes its format from its extension, not from Format")
	}
	if !w.hasMode {
		w.save.Mode = unresolved.Overwrite
	}
	w.save.Path = path // with no format, it names a file
	return w.run(ctx, &w.save)
}

// SaveAsTable makes a table of the rows. With Append, it adds them to one that exists, matching columns by name.
func (w Writer) SaveAsTable(ctx context.Context, name string) (_ Result, err error) {
	if w.save.Table, err = frames.SplitName(name); err != nil {
		return Result{}, err
	}
	return w.run(ctx, &w.save)
}

// InsertInto adds the rows to a table, matching columns by position. With Overwrite, they replace its rows, or under
// spark.sql.sources.partitionOverwriteMode=dynamic, only the partitions that get any. The table's own format applies.
func (w Writer) InsertInto(ctx context.Context, name string) (Result, error) {
	table, err := frames.SplitName(name)
	if err != nil {
		return Result{}, err
	} else if w.save.PartitionBy != nil {
		return Result{}, errArgument.Errorf("InsertInto takes its partitions from the table")
	}
	return w.run(ctx, &unresolved.Insert{
		Table: table, Overwrite: w.save.Mode == unresolved.Overwrite, Options: w.save.Options, Query: w.save.Query,
	})
}

func (w Writer) run(ctx context.Context, statement unresolved.Statement) (Result, error) {
	return w.df.command(statement).run(ctx, engine.Request{})
}
