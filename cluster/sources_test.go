package cluster

import (
	"strings"
	"testing"

	"github.com/flint/flint/e2e/frametest"
	"github.com/flint/flint/flinttest"
)

func TestSourcesAndMetricsOnExecutors(t *testing.T) {
	s := open(t, "local-cluster[2,1]").Session
	frametest.CheckSourcesAndMetrics(t, s)
	upload := s.Read().From(strings.NewReader("id,name\n1,ann\n2,bo\n"))
	flinttest.Equal(t, upload.Repartition(2), s.SQL("SELECT * FROM VALUES (1L, 'ann'), (2L, 'bo') AS t(id, name)"))
}
