package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/e2e/sqltest"
)

var deltaSeeds = flag.Uint64("delta-seeds", 4, "how many seeds TestDeltaRandomChanges tries")

const stepsPerSeed = 14

// TestDeltaRandomChanges keeps a Delta table beside a table of DuckDB's. The seed also decides the partitions, the
// engine's settings, whether there is a change feed, and whether deltalake takes turns with Flint at writing.
func TestDeltaRandomChanges(t *testing.T) {
	python := startPython(t)
	for seed := range *deltaSeeds {
		t.Run(fmt.Sprint("Seed", seed), func(t *testing.T) {
			g := newDeltaGenerator(seed)
			var options []flint.Option
			for key, value := range pick(g, sqltest.Configs...).Settings {
				options = append(options, flint.Conf(key, value))
			}
			h := &history{lake: openLake(t, python, options...), generator: g, hasFeed: seed%2 == 1}
			h.create()
			h.apply(g.insert(), false)
			for range stepsPerSeed {
				step := g.step()
				h.apply(step, g.isShared && step.inPython != "" && g.IntN(2) == 0)
			}
			for version, want := range h.versions {
				h.bothFind(version, "true", want)
			}
		})
	}
}

// history is a Delta table, and DuckDB's table model, which has had the same changes.
type history struct {
	*lake
	generator *deltaGenerator
	hasFeed   bool
	// versions has DuckDB's rows for each version so far.
	versions [][][]*string
}

func (h *history) create() {
	columns := eachColumn(func(c deltaColumn) string { return c.name + " " + c.sqlType })
	create := "CREATE TABLE $T (" + columns + ") USING delta"
	if by := h.generator.partitionBy; by != nil {
		create += " PARTITIONED BY (" + strings.Join(by, ", ") + ")"
	}
	create += fmt.Sprintf(" TBLPROPERTIES ('delta.checkpointInterval' = '4', 'delta.enableChangeDataFeed' = '%t')",
		h.hasFeed)
	h.Log(create)
	h.run(create)
	h.inDuckDB("CREATE TABLE model (" + columns + ")")
	h.versions = append(h.versions, nil)
}

func (h *history) apply(step deltaStep, byDeltalake bool) {
	view := "VIEW src AS " + h.generator.source()
	h.run("CREATE OR REPLACE TEMPORARY " + view)
	h.inDuckDB("CREATE OR REPLACE " + view)
	changed := h.changeModel(step.inDuckDB)
	if byDeltalake {
		h.Log(step.inPython)
		h.inDuckDB("COPY src TO '$DIR/src.parquet'")
		h.inPython(step.inPython)
	} else {
		h.Log(step.inFlint)
		h.checkCounts(step.inFlint, h.run(step.inFlint), changed)
	}

	want := h.modelRows("true")
	h.bothFind(latest, "true", want)
	for range 3 {
		condition := h.generator.comparison("")
		h.bothFind(latest, condition, h.modelRows(condition))
	}
	// A statement that changes nothing need not commit.
	if version := h.version(); version >= len(h.versions) {
		h.versions = append(h.versions, want)
		if version != len(h.versions)-1 {
			h.Fatalf("one statement went on to version %d from %d", version, len(h.versions)-2)
		}
		if h.hasFeed {
			// deltalake may tell an update as a delete and an insert.
			if kinds := h.checkFeed(version); !byDeltalake {
				h.checkKinds(kinds, changed)
			}
		}
	}
}

// changeModel returns how many rows had an INSERT, an UPDATE and a DELETE.
func (h *history) changeModel(statements []string) map[string]int {
	changed := map[string]int{}
	for _, statement := range statements {
		rows, err := h.duck.QueryContext(h.Context(), strings.ReplaceAll(statement, "$T", "model"))
		if err != nil {
			h.Fatalf("DuckDB: %s\n%v", statement, err)
		}
		for rows.Next() {
			var action string
			h.check(rows.Scan(&action))
			changed[action]++
		}
		h.check(rows.Err())
	}
	return changed
}

func (h *history) modelRows(condition string) (rows [][]*string) {
	cells := eachColumn(func(c deltaColumn) string {
		if c.sqlType == "DOUBLE" {
			return "replace(replace(" + c.name + "::VARCHAR, 'inf', 'Infinity'), 'nan', 'NaN')"
		}
		return c.name + "::VARCHAR"
	})
	text := h.askDuckDB("SELECT to_json(coalesce(list([" + cells + "]), [])) FROM model WHERE " + condition)
	h.check(json.Unmarshal([]byte(text), &rows))
	return rows
}

func (h *history) bothFind(version int, condition string, want [][]*string) {
	query := "SELECT " + deltaColumnNames + " FROM $T WHERE " + condition
	what := fmt.Sprintf(" reads version %d where %s", version, condition)
	h.same("Flint"+what, h.flintReads(version, query), want)
	if deltalakeCanFilter(condition) {
		h.same("deltalake"+what, sqltest.Answer{Rows: h.deltalakeReads(version, query)}, want)
	}
}

func (h *history) checkCounts(statement string, got sqltest.Answer, changed map[string]int) {
	inserted, updated, deleted := changed["INSERT"], changed["UPDATE"], changed["DELETE"]
	verb, _, _ := strings.Cut(statement, " ")
	want := map[string]map[string]int{
		"INSERT": {"num_inserted_rows": inserted},
		"UPDATE": {"num_affected_rows": updated},
		"DELETE": {"num_affected_rows": deleted},
		"MERGE": {
			"num_affected_rows": inserted + updated + deleted, "num_inserted_rows": inserted,
			"num_updated_rows": updated, "num_deleted_rows": deleted,
		},
	}[verb]
	for name, count := range want {
		at := slices.IndexFunc(got.Columns, func(c struct{ Name, Type string }) bool { return c.Name == name })
		if at < 0 || len(got.Rows) != 1 || *got.Rows[0][at] != strconv.Itoa(count) {
			h.Fatalf("got the counts %v of %v, want %v", got.Lines(), got.Columns, want)
		}
	}
}

// checkFeed checks that a version's changes lead to its rows from those before, and returns the count of each kind.
func (h *history) checkFeed(version int) map[string]int {
	surplus := map[string]int{}
	count := func(rows [][]*string, sign int) {
		for _, line := range (sqltest.Answer{Rows: rows}).Lines() {
			surplus[line] += sign
		}
	}
	count(h.versions[version-1], +1)
	count(h.versions[version], -1)
	signs := map[string]int{"insert": +1, "update_postimage": +1, "delete": -1, "update_preimage": -1}
	kinds := map[string]int{}
	for _, row := range h.changes(deltaColumnNames, version, version).Rows {
		kind := *row[len(deltaColumns)]
		kinds[kind]++
		count([][]*string{row[:len(deltaColumns)]}, signs[kind])
	}
	maps.DeleteFunc(surplus, isZero)
	if len(surplus) > 0 {
		h.Fatalf("the feed of version %d leaves a surplus of rows: %v", version, surplus)
	}
	return kinds
}

func isZero(_ string, count int) bool { return count == 0 }

func (h *history) checkKinds(got, changed map[string]int) {
	want := map[string]int{
		"insert": changed["INSERT"], "delete": changed["DELETE"],
		"update_preimage": changed["UPDATE"], "update_postimage": changed["UPDATE"],
	}
	maps.DeleteFunc(want, isZero)
	if !maps.Equal(got, want) {
		h.Fatalf("the feed has %v, want %v", got, want)
	}
}
