package iceberg

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/storage"
)

func TestManifestsAndFilesAreSkipped(t *testing.T) {
	s := open(t)
	// Without bounds, only the transforms can tell.
	s.run("CREATE TABLE t (id INT, at TIMESTAMP) PARTITIONED BY (days(at), bucket(8, id)) TBLPROPERTIES ('write.metadata.metrics.default' = 'none')")
	for day := 1; day <= 6; day++ {
		before := s.filesIn("metadata")
		s.run(fmt.Sprintf("INSERT INTO t SELECT id, TIMESTAMP'2024-01-0%d 12:00' FROM range(40)", day))
		for _, path := range s.filesIn("metadata") {
			if day == 4 && !slices.Contains(before, path) && strings.HasSuffix(path, "-m0.avro") {
				s.check(os.Remove(path))
			}
		}
	}
	for _, path := range s.filesIn("data") {
		if !strings.Contains(path, "id_bucket=3") { // where the specification's example, 34, belongs
			s.check(os.Remove(path))
		}
	}
	s = s.another()
	s.want("SELECT day(at) FROM t WHERE id = 34 AND at >= '2024-01-02' AND at < '2024-01-04'", "2; 3")
	s.refuses("SELECT * FROM t WHERE id = 34", storage.ErrGone, "-m0.avro")
}

// TestSkippingChangesNoAnswer compares tables that are partitioned at random with the rows that went into them.
func TestSkippingChangesNoAnswer(t *testing.T) {
	long := strings.Repeat("z", 20)
	columns := []struct {
		name, typ          string
		values, transforms []string
	}{
		{"i", "INT", []string{"-2147483648", "-11", "-10", "-1", "0", "9", "10", "2147483647"}, []string{"i", "bucket(3, i)", "truncate(10, i)"}},
		{"s", "STRING", []string{"''", "'a'", "'ab'", "'abc'", "'é'", "'" + long + "a'", "'" + long + "b'"}, []string{"s", "bucket(3, s)", "truncate(2, s)"}},
		{"x", "DOUBLE", []string{"'-Infinity'", "'-1'", "'0'", "'2.222'", "'NaN'"}, []string{"x"}},
		{"m", "DECIMAL(5, 2)", []string{"-999.99", "-0.01", "0", "0.49", "0.5", "1.28"}, []string{"m", "bucket(3, m)", "truncate(50, m)"}},
		{"d", "DATE", []string{"'1968-12-31'", "'1969-12-31'", "'1970-01-01'", "'2024-02-29'", "'2024-03-01'"}, []string{"d", "years(d)", "months(d)", "days(d)"}},
		{
			"at", "TIMESTAMP", []string{"'1969-12-31 23:00'", "'1969-12-31 23:59:59.999999'", "'1970-01-01'", "'2024-03-01'", "'2024-03-01 00:59'"},
			[]string{"at", "months(at)", "days(at)", "hours(at)", "bucket(3, at)"},
		},
	}
	s := open(t, flint.Conf("spark.sql.session.timeZone", "America/Lima"))
	for seed := range 2 * 21 {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		column := columns[seed%len(columns)]
		value := func() string { return fmt.Sprintf("CAST(%s AS %s)", pick(column.values...), column.typ) }
		by := column.transforms[seed/len(columns)%len(column.transforms)]
		s.run(fmt.Sprintf("CREATE OR REPLACE TABLE t (%s %s) PARTITIONED BY (%s) TBLPROPERTIES ('write.metadata.metrics.default' = '%s')",
			column.name, column.typ, by, pick("none", "truncate(16)")))
		var all []string
		for range 1 + random.IntN(8) {
			rows := fmt.Sprintf("(%s), (%s)", value(), pick(value(), value(), "NULL"))
			s.run("INSERT INTO t VALUES " + rows)
			all = append(all, rows)
		}
		for range 25 {
			filter := column.name + pick(" = ", " <> ", " < ", " <= ", " > ", " >= ") + value()
			filter = pick(filter, filter, filter, column.name+pick(" IS NULL", " IS NOT NULL", " IN ("+value()+", "+value()+")"))
			if column.typ == "STRING" {
				filter = pick(filter, "startswith(s, "+value()+")")
			}
			s.want("SELECT * FROM t WHERE "+filter+" -- by "+by, s.rows(fmt.Sprintf("SELECT * FROM VALUES %s v(%s) WHERE %s", strings.Join(all, ", "), column.name, filter)))
		}
	}
}
