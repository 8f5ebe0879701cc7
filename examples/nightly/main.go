package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/flint/flint"

	fn "github.com/flint/flint/functions"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: nightly WAREHOUSE LOGS REJECTS")
	}
	s, err := flint.Open(flint.Warehouse(os.Args[1]))
	if err != nil {
		log.Fatal(err)
	}
	loaded, rejected, err := load(context.Background(), s, os.Args[2], os.Args[3])
	if err = errors.Join(err, s.Close()); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("loaded %d rows, and rejected %d lines\n", loaded.Rows, rejected.Rows)
}

func load(ctx context.Context, s *flint.Session, logs, rejects string) (loaded, rejected flint.Result, err error) {
	for _, statement := range []string{
		"SET TIME ZONE 'UTC'",
		"SET spark.sql.sources.partitionOverwriteMode = dynamic",
		"CREATE TABLE IF NOT EXISTS visits (at TIMESTAMP, path STRING, status INT, day DATE) PARTITIONED BY (day)",
	} {
		if _, err := s.Exec(ctx, statement); err != nil {
			return loaded, rejected, err
		}
	}
	lines := s.Read().Schema("at TIMESTAMP, path STRING, status INT, _corrupt_record STRING").JSON(logs).Cache()
	isBad := fn.Col("_corrupt_record").IsNotNull().Or(fn.Col("at").IsNull())
	if rejected, err = lines.Filter(isBad).Write().Mode(flint.Overwrite).JSON(ctx, rejects); err != nil {
		return loaded, rejected, err
	}
	loaded, err = lines.Filter(isBad.Not()).
		Select(fn.Col("at"), fn.Col("path"), fn.Col("status"), fn.ToDate(fn.Col("at"))).
		Write().Mode(flint.Overwrite).InsertInto(ctx, "visits")
	return loaded, rejected, errors.Join(err, lines.Unpersist(ctx))
}
