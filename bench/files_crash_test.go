package bench

import (
	"os"
	"os/exec"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/storage/commit"
)

const nightlyJob = "INSERT OVERWRITE t PARTITION (day = 2, shard) SELECT 100 + id, id % 2 FROM range(10)"

// dieAtStep is the writer, in a process of its own.
func dieAtStep(t *testing.T, warehouse string, step int64) {
	var steps atomic.Int64
	ctx := commit.WithHook(t.Context(), func(string) error {
		if self, err := os.FindProcess(os.Getpid()); err == nil && steps.Add(1) == step {
			_ = self.Kill()
			select {}
		}
		return nil
	})
	s, err := flint.Open(flint.Warehouse(warehouse))
	if err == nil {
		_, err = s.Exec(ctx, nightlyJob)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestDuckDBFindsNoDebrisAfterAKill(t *testing.T) {
	if step, err := strconv.ParseInt(os.Getenv("FLINT_TEST_KILL_AT"), 10, 64); err == nil {
		dieAtStep(t, os.Getenv("FLINT_TEST_WAREHOUSE"), step)
		return
	}
	p := openPeers(t)
	for step, killed := 1, true; killed; step++ {
		p.inFlint("CREATE OR REPLACE TABLE t PARTITIONED BY (day, shard) AS SELECT id, 1 + id DIV 10 AS day, id % 2 AS shard FROM range(20)")
		writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(os.Environ(), "FLINT_TEST_KILL_AT="+strconv.Itoa(step), "FLINT_TEST_WAREHOUSE="+p.dir)
		out, err := writer.CombinedOutput()
		if killed = err != nil; killed && len(out) > 0 || !killed && step < 10 {
			t.Fatalf("step %d: %v: %s", step, err, out)
		}
		const before, after = "20 190", "20 1090"
		if got := p.askFlint("SELECT concat_ws(' ', count(*), sum(id)) FROM t"); got != before && got != after {
			t.Fatalf("step %d: Flint finds %s", step, got)
		}
		p.inFlint(nightlyJob)
		rows := p.askDuckDB("SELECT concat_ws(' ', count(*), sum(id)) FROM '$DIR/t/**/*.parquet' WHERE day IN (1, 2)")
		others := p.askDuckDB("SELECT list(parse_filename(file)) FROM glob('$DIR/t/**') WHERE file NOT LIKE '%.parquet'")
		if rows != after || others != "[_flint_table.json]" {
			t.Fatalf("step %d: DuckDB finds %s, and the files %s", step, rows, others)
		}
	}
}
