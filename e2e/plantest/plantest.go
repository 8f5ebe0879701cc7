package plantest

import (
	"regexp"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/flint/flint"
)

// Run runs the files in a folder.
func Run(t *testing.T, folder string) {
	datadriven.Walk(t, folder, func(t *testing.T, path string) {
		// Plans depend on the cores and the memory.
		session, err := flint.Open(flint.Cores(2), flint.MemoryLimit(1<<30), flint.Warehouse(t.TempDir()),
			flint.Conf("spark.sql.shuffle.partitions", "8"), flint.Conf("flint.optimizer.validate", "true"))
		if err != nil {
			t.Fatal(err)
		}
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string { return runCase(t, d, session) })
		if err := session.Close(); err != nil {
			t.Error(err)
		}
	})
}

func runCase(t *testing.T, d *datadriven.TestData, session *flint.Session) string {
	switch d.Cmd {
	case "exec":
		for statement := range strings.Lines(d.Input) {
			if _, err := session.Exec(t.Context(), statement); err != nil {
				d.Fatalf(t, "%v", err)
			}
		}
		return ""
	case "plan":
		plan := firstSection(explain(t, d, session, "EXPLAIN "))
		checkCount(t, d, "exchanges", "Exchange", plan)
		checkCount(t, d, "sorts", "Sort", plan)
		return plan
	case "run":
		plan := measurements.ReplaceAllString(firstSection(explain(t, d, session, "EXPLAIN ANALYZE ")), "")
		checkCount(t, d, "reused", "ReusedExchange", plan)
		return plan
	case "taken", "declined", "unused":
		text := explain(t, d, session, "EXPLAIN ANALYZE ")
		checkDecision(t, d, text)
		return measurements.ReplaceAllString(firstSection(text), "")
	}
	d.Fatalf(t, "there is no command %s", d.Cmd)
	return ""
}

// measurements matches what depends on time, or on how the runtime counts bytes.
var measurements = regexp.MustCompile(`(?m)  \{.*\}$|, partitions=\d+`)

func explain(t *testing.T, d *datadriven.TestData, session *flint.Session, prefix string) string {
	rows, err := flint.Collect[struct{ Plan string }](t.Context(), session.SQL(prefix+d.Input))
	if err != nil {
		d.Fatalf(t, "%v", err)
	}
	return rows[0].Plan
}

func firstSection(text string) string {
	_, rest, _ := strings.Cut(text, "\n")
	section, _, _ := strings.Cut(rest, "\n\n")
	return strings.TrimRight(section, "\n") + "\n"
}

func checkCount(t *testing.T, d *datadriven.TestData, argument, operator, plan string) {
	var want int
	d.ScanArgs(t, argument, &want)
	lines := regexp.MustCompile(`(?m)^[-+: ]*`+operator+` `).FindAllString(plan, -1)
	if len(lines) != want {
		d.Fatalf(t, "the plan has %d %s, not %d:\n%s", len(lines), argument, want, plan)
	}
}

func checkDecision(t *testing.T, d *datadriven.TestData, text string) {
	var rule string
	d.ScanArgs(t, "rule", &rule)
	rule = strings.ReplaceAll(rule, "_", " ")
	outcome := "unused"
	if strings.Contains(text, "\ntaken: "+rule+":") {
		outcome = "taken"
	} else if strings.Contains(text, "\ndeclined: "+rule+":") {
		outcome = "declined"
	}
	if outcome != d.Cmd {
		d.Fatalf(t, "the rule %q is %s:\n%s", rule, outcome, text)
	}
}
