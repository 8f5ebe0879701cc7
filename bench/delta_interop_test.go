package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// creating returns the Python that makes the table from the rows of a query, with more arguments of write_deltalake.
func creating(query, arguments string) string {
	return fmt.Sprintf("write_deltalake(path, sql(%q), %s)", query, arguments)
}

const upserting = `(table().merge(sql(%q), 't.id = s.id', source_alias='s', target_alias='t')
	.when_matched_update_all().when_not_matched_insert_all().execute())`

// dropCommitsBefore leaves a reader no way to the table but through the checkpoint of a version. The table moves, so
// that nothing is remembered of it.
func (l *lake) dropCommitsBefore(version int) {
	for old := range version {
		l.check(os.Remove(fmt.Sprintf("%s/_delta_log/%020d.json", l.path, old)))
	}
	l.check(os.Rename(l.path, l.path+"-moved"))
	l.moveTo(l.path + "-moved")
}

func (l *lake) countFiles(pattern string) int {
	files, err := filepath.Glob(l.path + "/" + pattern)
	l.check(err)
	return len(files)
}

func TestDeltaTablesGoBothWays(t *testing.T) {
	python := startPython(t)
	const firstRows = "SELECT * FROM (VALUES (1, 'a/b', 'one'), (2, NULL, 'two'), (3, 'c d', 'three')) v(id, k, s)"
	takeTurns := func(l *lake) {
		l.run("UPDATE $T SET k = 'c d', s = 'moved' WHERE id = 1")
		l.inPython(fmt.Sprintf(upserting, "SELECT * FROM (VALUES (1, 'e%', 'again'), (4, NULL, 'four')) v(id, k, s)"))
		l.run(`MERGE INTO $T t USING (VALUES (4, 'a/b', 'merged'), (5, 'e%', 'five')) s(id, k, s) ON t.id = s.id
			WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *`)
		l.inPython("table().delete('id = 5')")
		l.run("DELETE FROM $T WHERE k = 'c d'")
		l.inPython("table().optimize.z_order(['id'])")
		l.bothRead(latest, "SELECT id, k, s FROM $T", "1 | e% | again", "2 | NULL | two", "4 | a/b | merged")
		l.bothRead(1, "SELECT id, k, s FROM $T", "1 | c d | moved", "2 | NULL | two", "3 | c d | three")
	}
	onLake(t, python, "FromDeltalake", func(l *lake) {
		l.inPython(creating(firstRows, "partition_by=['k']"))
		takeTurns(l)
	})
	onLake(t, python, "FromFlint", func(l *lake) {
		l.run("CREATE TABLE $T USING delta PARTITIONED BY (k) AS " + firstRows)
		takeTurns(l)
		l.expect("the history", l.inPython("[commit['operation'] for commit in table().history()[-4:]]"),
			"CREATE TABLE AS SELECT", "UPDATE", "MERGE", "MERGE")
	})

	// deltalake removes a file only if the log spells its path as it would itself.
	onLake(t, python, "EveryCharacterInAPartition", func(l *lake) {
		l.run("CREATE TABLE $T USING delta PARTITIONED BY (k) AS SELECT id, 'a' || chr(id) AS k FROM range(32, 170)",
			"INSERT INTO $T VALUES (0, 'a ')", "OPTIMIZE $T")
		l.bothRead(latest, "SELECT count(*) FROM $T WHERE k = 'a' || chr(id)", "138")
		l.inPython("table().delete('id >= 0')")
		l.bothRead(latest, "SELECT * FROM $T")
	})
	onLake(t, python, "EveryType", func(l *lake) {
		l.run(`CREATE TABLE $T USING delta AS SELECT 1Y AS a, 2S AS b, 1.5F AS c, CAST('hi' AS BINARY) AS d,
			TIMESTAMP_NTZ '2024-01-31 10:00:00.000001' AS e, TIMESTAMP '2024-01-31 10:00:00.5' AS f, 1.25 AS g,
			CAST(7 AS DECIMAL(38, 1)) AS h, array(1, NULL) AS i, map('k', 2) AS j,
			named_struct('x', array(named_struct('y', 'deep'))) AS k`)
		l.inPython("write_deltalake(path, table().to_pyarrow_table(), mode='append')")
		l.run("UPDATE $T SET a = a + 1")
		const row = "2 | 2 | 1.5 | hi | 2024-01-31 10:00:00.000001 | 2024-01-31 10:00:00.5 | 1.25 | 7.0 | " +
			"[1, null] | 2 | {[{deep}]}"
		l.bothRead(latest, "SELECT a, b, c, CAST(d AS STRING), e, f, g, h, i, j['k'], k FROM $T", row, row)
	})

	onLake(t, python, "FlintsCheckpoint", func(l *lake) {
		l.run("CREATE TABLE $T USING delta PARTITIONED BY (k) AS "+firstRows, "DELETE FROM $T WHERE id = 3",
			"SET spark.databricks.delta.write.txnAppId = job")
		for id := 10; id < 20; id++ {
			l.run(fmt.Sprint("SET spark.databricks.delta.write.txnVersion = ", id),
				fmt.Sprintf("INSERT INTO $T VALUES (%d, NULL, 'more')", id))
		}
		l.dropCommitsBefore(10)
		l.bothRead(10, "SELECT count(*), sum(id), count(k) FROM $T WHERE id > 0", "11 | 129 | 1")
		l.expect("the job's version", l.inPython("table(10).transaction_version('job')"), "18")
		l.expect("the removed files", l.inPython("len(table().vacuum(0, enforce_retention_duration=False))"), "1")
		l.inPython("table().delete('id > 10')")
		l.bothRead(latest, "SELECT id, k FROM $T", "1 | a/b", "2 | NULL", "10 | NULL")
	})
	onLake(t, python, "DeltalakesCheckpoint", func(l *lake) {
		l.inPython(creating(firstRows, "partition_by=['k'], configuration={'delta.checkpointInterval': '4'}, "+
			"commit_properties=deltalake.CommitProperties(app_transactions=[deltalake.Transaction('job', 7)])"))
		l.inPython("table().delete('id = 3')\ntable().create_checkpoint()")
		l.dropCommitsBefore(1)
		l.run("UPDATE $T SET s = 'new' WHERE k IS NULL", "INSERT INTO $T VALUES (4, 'x', 'four')",
			"INSERT INTO $T VALUES (5, 'x', 'five')")
		l.run("SET spark.databricks.delta.write.txnAppId = job", "SET spark.databricks.delta.write.txnVersion = 7",
			"INSERT INTO $T VALUES (6, 'x', 'written before')")
		l.bothRead(latest, "SELECT id, s FROM $T", "1 | one", "2 | new", "4 | four", "5 | five")
		if l.countFiles("_delta_log/*4.checkpoint.parquet") != 1 {
			l.Error("Flint wrote no checkpoint at the table's interval")
		}
		l.expect("the job's version", l.inPython("table().transaction_version('job')"), "7")
	})

	onLake(t, python, "CheckpointsAfterRemovingANullPartition", func(l *lake) {
		l.run("CREATE TABLE $T USING delta PARTITIONED BY (k) "+
			"TBLPROPERTIES (delta.checkpointInterval = 2) AS "+firstRows,
			"DELETE FROM $T WHERE k IS NULL", "INSERT INTO $T VALUES (4, NULL, 'four')", "DELETE FROM $T WHERE id = 4")
		l.inPython("table().create_checkpoint()")
		l.dropCommitsBefore(3)
		l.bothRead(latest, "SELECT id FROM $T", "1", "3")
	})

	// Right rows would also come from a log with no statistics at all.
	onLake(t, python, "Statistics", func(l *lake) {
		l.run(`CREATE TABLE $T USING delta AS SELECT /*+ COALESCE(1) */ * FROM VALUES
			(1, 'b', DATE '2024-01-31', named_struct('n', 5)), (9, NULL, DATE '1969-12-31', named_struct('n', 7))
			AS v(id, s, d, o)`)
		l.expect("the statistics", l.inPython(`pyarrow.table(table().get_add_actions(flatten=True)).select(
			['num_records', 'min.id', 'max.id', 'null_count.s', 'max.s', 'min.d', 'max.o.n'])`),
			"2 | 1 | 9 | 1 | b | 1969-12-31 | 7")
	})
}

func TestDeltaChangeFeed(t *testing.T) {
	python := startPython(t)
	const rows = "SELECT * FROM (VALUES (1, 'a', 10), (2, 'a', 20), (3, NULL, 30)) v(id, k, n)"
	const source = "SELECT * FROM (VALUES (2, 'b', 21), (4, 'b', 40)) v(id, k, n)"
	check := func(l *lake) {
		l.expect("the changes", l.changes("id, k, n", 0, 4).Rows,
			"1 | a | 10 | insert | 0", "2 | a | 20 | insert | 0", "3 | NULL | 30 | insert | 0",
			"1 | a | 10 | update_preimage | 1", "1 | a | 11 | update_postimage | 1",
			"2 | a | 20 | update_preimage | 2", "2 | b | 21 | update_postimage | 2", "4 | b | 40 | insert | 2",
			"4 | b | 40 | delete | 3", "3 | NULL | 30 | delete | 4")
		l.expect("a range", l.changes("id", 3, 3).Rows, "4 | delete | 3")
	}
	onLake(t, python, "FlintWrites", func(l *lake) {
		l.run("CREATE TABLE $T USING delta PARTITIONED BY (k) "+
			"TBLPROPERTIES (delta.enableChangeDataFeed = true) AS "+rows,
			"UPDATE $T SET n = n + 1 WHERE id = 1",
			"MERGE INTO $T t USING ("+source+") s ON t.id = s.id "+
				"WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
			"DELETE FROM $T WHERE n = 40", "DELETE FROM $T WHERE k IS NULL")
		check(l)
	})
	onLake(t, python, "DeltalakeWrites", func(l *lake) {
		l.inPython(creating(rows, "partition_by=['k'], configuration={'delta.enableChangeDataFeed': 'true'}"))
		l.inPython("table().update({'n': 'n + 1'}, predicate='id = 1')")
		l.inPython(fmt.Sprintf(upserting, source))
		l.inPython("table().delete('n = 40')\ntable().delete('k IS NULL')")
		check(l)
	})
}
