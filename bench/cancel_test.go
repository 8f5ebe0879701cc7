package bench

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/flint/flint"
)

// BenchmarkCancel gives the longest that a query took to return after it was cancelled, at each of several moments.
func BenchmarkCancel(b *testing.B) {
	p := openPeers(b, flint.MemoryLimit(8<<30))
	const rows = "(SELECT id, hash(id) AS k, string(hash(id, 1)) AS s FROM range(0, 30000000, 1, 2))"
	for name, query := range map[string]string{
		"Sort":       "SELECT max(n) FROM (SELECT row_number() OVER (ORDER BY s, k) AS n FROM " + rows + " WHERE id % 4 = 0)",
		"Aggregate":  "SELECT count(DISTINCT s) FROM " + rows,
		"Broadcast":  "SELECT /*+ BROADCAST(b) */ count(*) FROM " + rows + " a JOIN (SELECT * FROM " + rows + " WHERE id % 4 = 0) b ON a.s = b.s",
		"NestedLoop": "SELECT count(*) FROM range(1000000) a JOIN range(1000000) b ON a.id * 3 < b.id - 1000000",
		"Median":     "SELECT median(k) FROM " + rows,
		"Planning":   "SELECT 1 FROM range(9) t0 " + repeated(400, " ", func(i int) string { return fmt.Sprintf("JOIN range(9) t%d USING (id)", i+1) }),
	} {
		b.Run(name, func(b *testing.B) {
			var worst time.Duration
			for b.Loop() {
				for after := 100 * time.Millisecond; after < 3*time.Second; after = after * 3 / 2 {
					ctx, cancel := context.WithTimeout(b.Context(), after)
					deadline, _ := ctx.Deadline()
					_, err := p.flint.Exec(ctx, query)
					if cancel(); !errors.Is(err, context.DeadlineExceeded) {
						break
					}
					worst = max(worst, time.Since(deadline))
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(worst.Seconds()*1000, "worst-ms")
		})
	}
}
