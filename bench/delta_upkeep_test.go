package bench

import (
	"fmt"
	"os"
	"testing"
	"time"
)

func TestDeltaColumnChanges(t *testing.T) {
	python := startPython(t)
	create := func(l *lake, properties string) {
		l.run("CREATE TABLE $T (id INT, k STRING, o STRUCT<a: INT, b: STRING>, f FLOAT, m DECIMAL(5, 2), "+
			"list ARRAY<STRUCT<x: INT>>) USING delta PARTITIONED BY (k) "+properties,
			"INSERT INTO $T VALUES (1, 'p', struct(10, 'one'), 1.5, 1.25, array(struct(7)))")
	}
	const mapped = "TBLPROPERTIES (delta.columnMapping.mode = 'name')"

	onLake(t, python, "Add", func(l *lake) {
		create(l, "")
		l.run("ALTER TABLE $T ADD COLUMNS (note STRING AFTER id, o.c BIGINT, list.element.y STRING)",
			"INSERT INTO $T VALUES (2, 'new', 'q', struct(20, 'two', 200), 2.5, 2.25, array(struct(8, 'y')))")
		l.inPython("table().alter.add_columns(deltalake.Field('last', 'date'))")
		l.run("UPDATE $T SET last = DATE '2024-01-31' WHERE id = 2")
		l.bothRead(latest, "SELECT id, note, k, o, last FROM $T", "1 | NULL | p | {10, one, null} | NULL",
			"2 | new | q | {20, two, 200} | 2024-01-31")
		// deltalake cannot read a file that lacks a field of an array's elements.
		l.bothRead(latest, "SELECT list FROM $T WHERE k = 'q'", "[{8, y}]")
		l.expect("the old array", l.run("SELECT list FROM $T WHERE k = 'p'").Rows, "[{7, null}]")
		l.bothRead(latest, "SELECT id FROM $T WHERE o.c IS NULL AND note IS NULL", "1")
		l.bothRead(1, "SELECT * FROM $T", "1 | p | {10, one} | 1.5 | 1.25 | [{7}]")
	})
	onLake(t, python, "SchemaEvolution", func(l *lake) {
		l.run("CREATE TABLE $T USING delta AS SELECT * FROM VALUES (1), (2) AS v(id)",
			`MERGE WITH SCHEMA EVOLUTION INTO $T t USING (VALUES (2, 'b'), (3, 'c')) s(id, name) ON t.id = s.id
			WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *`)
		l.bothRead(latest, "SELECT * FROM $T", "1 | NULL", "2 | b", "3 | c")
	})
	for name, steps := range map[string][]string{
		"Rename":            {mapped},
		"RenameAfterMapped": {"", "ALTER TABLE $T SET " + mapped},
	} {
		onLake(t, python, name, func(l *lake) {
			create(l, steps[0])
			l.run(steps[1:]...)
			l.run("ALTER TABLE $T RENAME COLUMN id TO n", "ALTER TABLE $T RENAME COLUMN f TO id",
				"ALTER TABLE $T RENAME COLUMN k TO part", "ALTER TABLE $T RENAME COLUMN o.a TO z",
				"INSERT INTO $T VALUES (2, 'q', struct(20, 'two'), 2.5, 2.25, NULL)")
			l.bothRead(latest, "SELECT n, part, o.z, id, list FROM $T",
				"1 | p | 10 | 1.5 | [{7}]", "2 | q | 20 | 2.5 | NULL")
			l.bothRead(latest, "SELECT n FROM $T WHERE part = 'q' AND n = 2 AND o.z = 20", "2")
			l.bothRead(1, "SELECT id, k, o.a FROM $T", "1 | p | 10")
		})
	}
	onLake(t, python, "Drop", func(l *lake) {
		create(l, mapped)
		l.run("ALTER TABLE $T DROP COLUMNS (f, o.a, list)")
		l.bothRead(latest, "SELECT * FROM $T", "1 | p | {one} | 1.25")
		// The old values must not come back under the old names.
		l.run("ALTER TABLE $T ADD COLUMNS (f FLOAT, o.a INT)",
			"INSERT INTO $T VALUES (2, 'p', struct('two', 20), 2, 2.5)")
		l.bothRead(latest, "SELECT id, f, o.a FROM $T", "1 | NULL | NULL", "2 | 2.5 | 20")
	})
	onLake(t, python, "Widen", func(l *lake) {
		create(l, "TBLPROPERTIES (delta.enableTypeWidening = true)")
		for _, change := range []string{
			"id TYPE BIGINT", "f TYPE DOUBLE", "m TYPE DECIMAL(20, 4)", "o.a TYPE BIGINT", "list.element.x TYPE DOUBLE",
		} {
			l.run("ALTER TABLE $T ALTER COLUMN " + change)
		}
		l.run("INSERT INTO $T VALUES (5000000000, 'p', struct(6000000000, 'two'), 0.1, 12345.6789, array(struct(0.5)))")
		l.bothRead(latest, "SELECT * FROM $T", "1 | p | {10, one} | 1.5 | 1.2500 | [{7.0}]",
			"5000000000 | p | {6000000000, two} | 0.1 | 12345.6789 | [{0.5}]")
		l.bothRead(latest, "SELECT id FROM $T WHERE id < 4000000000 AND m = 1.25", "1")
	})
}

func TestDeltaUpkeep(t *testing.T) {
	python := startPython(t)
	const totals = "SELECT count(*), sum(id) FROM $T"
	// fill makes versions 1 to 4, which each add 10 rows in one file for each of two partitions.
	fill := func(l *lake) {
		l.run("CREATE TABLE $T (id BIGINT, k STRING) USING delta PARTITIONED BY (k)")
		for i := range 4 {
			l.run(fmt.Sprintf("INSERT INTO $T SELECT id, if(id %% 2 = 0, 'a b', 'c%%') FROM range(%d, %d, 1, 1)",
				10*i, 10*i+10))
		}
	}
	const liveFiles = "len(table().file_uris())"

	onLake(t, python, "Optimize", func(l *lake) {
		fill(l)
		l.run("OPTIMIZE $T WHERE k = 'a b'")
		l.expect("the files", l.inPython(liveFiles), "5")
		l.run("OPTIMIZE $T ZORDER BY (id)")
		l.expect("the files", l.inPython(liveFiles), "2")
		for version := 4; version <= 6; version++ {
			l.bothRead(version, totals, "40 | 780")
		}
	})
	onLake(t, python, "Vacuum", func(l *lake) {
		fill(l)
		l.run("DELETE FROM $T WHERE id < 15") // Four files go, and two come.
		// Age does not free a file that the log still needs.
		l.inPython("import os, glob\nfor file in glob.glob(path + '/k=*/*'): os.utime(file, (1e9, 1e9))")
		stray := l.path + "/k=a%20b/stray.parquet"
		l.check(os.WriteFile(stray, nil, 0o644))
		l.check(os.Chtimes(stray, time.Time{}, time.Unix(1e9, 0)))
		expectFiles := func(want int) {
			l.Helper()
			if got := l.countFiles("k=*/*.parquet"); got != want {
				l.Fatalf("got %d files, want %d", got, want)
			}
		}
		l.run("VACUUM $T")
		expectFiles(10)
		for version, want := range []string{"0 | NULL", "10 | 45", "20 | 190", "30 | 435", "40 | 780", "25 | 675"} {
			l.bothRead(version, totals, want)
		}

		l.run("SET spark.databricks.delta.retentionDurationCheck.enabled = false")
		ours := len(l.run("VACUUM $T RETAIN 0 HOURS DRY RUN").Rows)
		if theirs := l.number("len(table().vacuum(0, enforce_retention_duration=False))"); ours != 4 || theirs != 4 {
			l.Errorf("Flint would remove %d files and deltalake %d, want 4", ours, theirs)
		}
		expectFiles(10)
		l.run("VACUUM $T RETAIN 0 HOURS")
		expectFiles(6)
		l.bothRead(latest, totals, "25 | 675")
	})
	onLake(t, python, "Restore", func(l *lake) {
		fill(l)
		l.inPython("table().delete('id % 3 = 0')")
		l.run("ALTER TABLE $T ADD COLUMN note STRING", "RESTORE TABLE $T TO VERSION AS OF 2")
		l.bothRead(latest, totals, "20 | 190")
		l.bothRead(latest, "SELECT * FROM $T WHERE id = 3", "3 | c%")
		l.inPython("table().restore(5)")
		l.bothRead(latest, totals, "26 | 507")
		l.run("RESTORE TABLE $T TO VERSION AS OF 4")
		l.bothRead(latest, totals, "40 | 780")
	})
	for name, convert := range map[string]func(*lake){
		"Convert": func(l *lake) { l.run("CONVERT TO DELTA parquet.`$DIR/t` PARTITIONED BY (k STRING, p INT)") },
		"ConvertedByDeltalake": func(l *lake) {
			l.inPython("deltalake.convert_to_deltalake(path, partition_strategy='hive', partition_by=" +
				"deltalake.Schema([deltalake.Field('k', 'string'), deltalake.Field('p', 'integer')]))")
		},
	} {
		onLake(t, python, name, func(l *lake) {
			l.inDuckDB(`COPY (SELECT i AS id, {'n': i} AS o, ['a', 'b-c'][1 + i % 2] AS k, i // 10 AS p
				FROM range(40) t(i)) TO '$DIR/t' (FORMAT parquet, PARTITION_BY (k, p))`)
			convert(l)
			l.bothRead(0, totals, "40 | 780")
			l.bothRead(0, "SELECT id, o.n, k, p FROM $T WHERE id = 31", "31 | 31 | b-c | 3")
			l.run("DELETE FROM $T WHERE id < 15")
			l.inPython("table().delete('p = 3')")
			l.bothRead(latest, totals, "15 | 330")
		})
	}
}
