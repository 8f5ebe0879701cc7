package bench

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// BenchmarkShell times whole runs of sqlshell beside DuckDB's shell, with their output thrown away.
func BenchmarkShell(b *testing.B) {
	duckDB, err := exec.LookPath("duckdb")
	if err != nil {
		b.Skip("duckdb is not on the PATH")
	}
	sqlshell := filepath.Join(b.TempDir(), "sqlshell")
	build := exec.Command("go", "build", "-o", sqlshell, "./cmd/sqlshell")
	build.Dir = ".."
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	run := func(program string, args ...string) func() {
		return func() {
			if err := exec.Command(program, args...).Run(); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.Run("Start", func(b *testing.B) { race(b, run(sqlshell, "-c", "SELECT 1"), run(duckDB, "-c", "SELECT 1")) })
	b.Run("FiveMillionRowsAsCSV", func(b *testing.B) {
		const query = "SELECT id, id / 8 AS share, 'row ' || id AS name, DATE '2024-01-01' + (id % 365)::INT AS day FROM range(5000000) t(id)"
		race(b, run(sqlshell, "--format", "csv", "-c", query), run(duckDB, "-csv", "-c", query))
	})
}
