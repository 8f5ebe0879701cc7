package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/flint/flint"
	"github.com/flint/flint/types"

	fn "github.com/flint/flint/functions"
)

const columns = "id BIGINT, changed TIMESTAMP, status STRING"

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: nightly WAREHOUSE LOGS REJECTS")
	}
	s, err := flint.Open(flint.Warehouse(os.Args[1]))
	if err != nil {
		log.Fatal(err)
	}
	j := job{session: s, logs: os.Args[2], rejects: os.Args[3], report: os.Stdout}
	if err := errors.Join(j.run(context.Background()), s.Close()); err != nil {
		log.Fatal(err)
	}
}

type job struct {
	session       *flint.Session
	logs, rejects string
	report        io.Writer
}

func (j job) run(ctx context.Context) error {
	for _, statement := range []string{
		"SET TIME ZONE 'UTC'",
		"CREATE TABLE IF NOT EXISTS orders (" + columns + ") USING delta",
		"CREATE TABLE IF NOT EXISTS loaded_files (name STRING) USING delta",
	} {
		if _, err := j.session.Exec(ctx, statement); err != nil {
			return err
		}
	}
	loaded, err := flint.Collect[string](ctx, j.session.Table("loaded_files"))
	if err != nil {
		return err
	}
	files, err := os.ReadDir(j.logs)
	if err != nil {
		return err
	}
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".jsonl" || slices.Contains(loaded, file.Name()) {
			continue
		}
		if err := j.load(ctx, file.Name()); err != nil {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
	}
	return nil
}

func (j job) load(ctx context.Context, name string) error {
	lines := j.session.Read().Schema(columns + ", _corrupt_record STRING").JSON(filepath.Join(j.logs, name))
	isBad := fn.Expr("_corrupt_record IS NOT NULL OR id IS NULL OR changed IS NULL")
	rejected, err := lines.Filter(isBad).Write().Mode(flint.Overwrite).JSON(ctx, filepath.Join(j.rejects, name))
	if err != nil {
		return err
	}
	changes, err := upsert(ctx, lines.Filter(isBad.Not()))
	if err != nil {
		return err
	}
	if _, err := j.session.Exec(ctx, "INSERT INTO loaded_files VALUES (?)", name); err != nil {
		return err
	}
	_, err = fmt.Fprintf(j.report, "%s: %d new, %d updated, %d rejected\n",
		name, changes.Inserted, changes.Updated, rejected.Rows)
	return err
}

func upsert(ctx context.Context, lines *flint.DataFrame) (flint.Changes, error) {
	// A row of the table may match only one of the source, so each order keeps just its latest change.
	newestFirst := flint.PartitionBy(fn.Col("id")).OrderBy(fn.Col("changed").Desc(), fn.Col("status"))
	latest := lines.WithColumn("place", fn.RowNumber().Over(newestFirst)).
		Filter(fn.Col("place").Eq(1)).
		Select(fn.Col("id"), fn.Col("changed"), fn.Col("status")).
		Alias("latest")
	merge := latest.MergeInto("orders", fn.Col("orders.id").Eq(fn.Col("latest.id"))).
		WhenMatched(fn.Col("latest.changed").Gt(fn.Col("orders.changed"))).UpdateAll().
		WhenNotMatched().InsertAll()

	const maxAttempts = 5
	for attempt := 1; ; attempt++ {
		changes, err := merge.Merge(ctx)
		if attempt == maxAttempts || !isConflict(err) {
			return changes, err
		}
	}
}

// isConflict reports whether another writer got there first. Then nothing was written, and it is safe to try again.
func isConflict(err error) bool {
	return errors.Is(err, types.ErrorClass("DELTA_CONCURRENT_APPEND")) ||
		errors.Is(err, types.ErrorClass("DELTA_CONCURRENT_DELETE_READ")) ||
		errors.Is(err, types.ErrorClass("DELTA_CONCURRENT_DELETE_DELETE"))
}
