package bench

import "testing"

// TestDeltaConstraints has each of Flint and deltalake declare a constraint, and then both keep it.
func TestDeltaConstraints(t *testing.T) {
	python := startPython(t)
	const (
		violated = "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES"
		merge    = "MERGE INTO $T t USING (SELECT 1 AS id UNION ALL SELECT 9) s ON t.id = s.id "
		invalid  = "failed validation"
	)
	creating := func(n, more string) string {
		return "DeltaTable.create(path, deltalake.Schema([deltalake.Field('id', 'long'), " +
			"deltalake.Field('n', 'long'" + n + ")])" + more + ")"
	}
	for _, c := range []struct {
		name     string
		inFlint  []string
		inPython string
		refusals func(l *lake)
	}{
		{
			name:     "NotNull",
			inFlint:  []string{"CREATE TABLE $T (id BIGINT, n BIGINT NOT NULL) USING delta"},
			inPython: creating(", nullable=False", ""),
			refusals: func(l *lake) {
				const class = "DELTA_NOT_NULL_CONSTRAINT_VIOLATED"
				l.flintRefuses("INSERT INTO $T VALUES (3, 6), (4, NULL)", class)
				l.flintRefuses("UPDATE $T SET n = nullif(n, 2)", class)
				l.flintRefuses(merge+"WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, nullif(s.id, 9))", class)
				l.deltalakeRefuses(appending("SELECT 4 AS id, NULL AS n"), invalid)
			},
		},
		{
			name: "Check",
			inFlint: []string{
				"CREATE TABLE $T (id BIGINT, n BIGINT) USING delta",
				"ALTER TABLE $T ADD CONSTRAINT more CHECK (n > id)",
			},
			inPython: creating("", "") + ".alter.add_constraint({'more': 'n > id'})",
			refusals: func(l *lake) {
				l.flintRefuses("INSERT INTO $T VALUES (3, 6), (4, 4)", violated)
				l.flintRefuses("INSERT INTO $T VALUES (4, NULL)", violated)
				l.flintRefuses("UPDATE $T SET id = 3", violated)
				l.flintRefuses(merge+"WHEN MATCHED THEN UPDATE SET n = 0", violated)
				l.deltalakeRefuses(appending("SELECT 4 AS id, 4 AS n"), invalid)
				l.deltalakeRefuses("table().update({'id': '3'}, predicate='id = 1')", invalid)
				l.run("ALTER TABLE $T DROP CONSTRAINT more")
				l.inPython(appending("SELECT 4 AS id, 4 AS n"))
				l.bothRead(latest, "SELECT * FROM $T", "1 | 2", "2 | 4", "4 | 4")
			},
		},
		{
			name: "AppendOnly",
			inFlint: []string{
				"CREATE TABLE $T (id BIGINT, n BIGINT) USING delta TBLPROPERTIES (delta.appendOnly = true)",
			},
			inPython: creating("", ", configuration={'delta.appendOnly': 'true'}"),
			refusals: func(l *lake) {
				const class = "DELTA_CANNOT_MODIFY_APPEND_ONLY"
				l.flintRefuses("DELETE FROM $T WHERE id = 1", class)
				l.flintRefuses("UPDATE $T SET n = 0", class)
				l.flintRefuses("INSERT OVERWRITE $T VALUES (3, 6)", class)
				l.flintRefuses(merge+"WHEN MATCHED THEN DELETE", class)
				l.deltalakeRefuses("table().delete('id = 1')", "append-only")
				l.run("OPTIMIZE $T", merge+"WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)")
				l.bothRead(latest, "SELECT * FROM $T", "1 | 2", "2 | 4", "9 | NULL")
			},
		},
		{
			name:     "Generated",
			inFlint:  []string{"CREATE TABLE $T (id BIGINT, n BIGINT GENERATED ALWAYS AS (id * 2)) USING delta"},
			inPython: creating(", metadata={'delta.generationExpression': 'id * 2'}", ""),
			refusals: func(l *lake) {
				l.flintRefuses("INSERT INTO $T VALUES (3, 7)", violated)
				l.flintRefuses("UPDATE $T SET n = 7", violated)
				l.deltalakeRefuses(appending("SELECT 3 AS id, 7 AS n"), invalid)
				l.inPython(appending("SELECT 3 AS id"))
				l.run("INSERT INTO $T (id) VALUES (4)", "UPDATE $T SET id = 5 WHERE id = 2",
					merge+"WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)")
				l.bothRead(latest, "SELECT * FROM $T", "1 | 2", "3 | 6", "4 | 8", "5 | 10", "9 | 18")
			},
		},
	} {
		keep := func(l *lake) {
			l.run("INSERT INTO $T VALUES (1, 2)")
			l.inPython(appending("SELECT 2 AS id, 4 AS n"))
			l.bothRead(latest, "SELECT * FROM $T", "1 | 2", "2 | 4")
			c.refusals(l)
		}
		onLake(t, python, c.name+"/OfFlint", func(l *lake) {
			l.run(c.inFlint...)
			keep(l)
		})
		onLake(t, python, c.name+"/OfDeltalake", func(l *lake) {
			l.inPython(c.inPython)
			keep(l)
		})
	}
}
