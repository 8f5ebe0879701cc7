package flinttest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/flinttest"
)

// recorder keeps what a comparison reports, in place of failing.
type recorder struct {
	testing.TB
	report string
}

func (r *recorder) Error(args ...any) { r.report += fmt.Sprint(args...) }

func TestComparisons(t *testing.T) {
	s, err := flint.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for _, c := range []struct {
		got, want string
		inOrder   bool
		// report is a part of what is reported, or "" for nothing.
		report string
	}{
		{got: "VALUES 1, 2, NULL", want: "VALUES NULL, 2, 1"},
		{got: "VALUES 1, 2", want: "VALUES 1, 2", inOrder: true},
		{got: "SELECT named_struct('a', 1, 'B', 2) AS x", want: "SELECT named_struct('A', 1, 'b', 2) AS X"},
		{got: "VALUES map(1, 1D, 2, 2D)", want: "VALUES map(2, 2D, 1, 1D)"},
		{got: "VALUES 0.1D + 0.2D, double('nan'), double('inf'), -0D", want: "VALUES 0D, double('inf'), double('nan'), 0.3D"},
		{got: "VALUES (0.1D + 0.2D, 1D), (0.3D, 2D)", want: "VALUES (0.3D, 1D), (0.1D + 0.2D, 2D)"},
		{got: "VALUES 1, 1, 2", want: "VALUES 1, 2, 2", report: "got 3, want 3, of struct<col1:int>\n  missing:    (2)\n  unexpected: (1)"},
		{got: "VALUES 1, 2, 3", want: "VALUES 1, 3, 2", inOrder: true, report: "another order:\n  row 2: got (2), want (3)\n  row 3: got (3), want (2)"},
		{got: "VALUES 'NULL'", want: "VALUES string(NULL)", report: "missing:    (NULL)\n  unexpected: (\"NULL\")"},
		{got: "VALUES array('a, b')", want: "VALUES array('a', 'b')", report: `missing:    (["a", "b"])`},
		{got: "VALUES 1e-12D", want: "VALUES 2e-12D", report: "unexpected: (1e-12)"},
		{got: "VALUES double('inf')", want: "VALUES double('-inf')", report: "unexpected: (+Inf)"},
		{got: "VALUES parse_json('null')", want: "VALUES parse_json(NULL)", report: "unexpected: (variant null)"},
		{got: "VALUES DATE'2024-02-29'", want: "VALUES DATE'2024-03-01'", report: "missing:    (2024-03-01)"},
		{got: "FROM range(25)", want: "FROM range(0)", report: "\n  and 5 more"},
		{got: "SELECT 1 AS a, 2 AS b", want: "SELECT 1L AS a, 2 AS b, 3 AS c",
			report: "the columns differ:\n  column 1: got \"a\" int, want \"a\" bigint\n  column 3: got none, want \"c\" int"},
		{got: "SELECT array(1) AS a", want: "SELECT array(1L) AS a", report: "want \"a\" array<bigint>"},
		{got: "SELECT 1 / 0", want: "SELECT 1", report: "under test failed: [DIVIDE_BY_ZERO]"},
		{got: "SELECT 1", want: "SELECT absent", report: "wanted DataFrame failed: [UNRESOLVED_COLUMN"},
	} {
		compare := flinttest.Equal
		if c.inOrder {
			compare = flinttest.EqualInOrder
		}
		r := &recorder{TB: t}
		compare(r, s.SQL(c.got), s.SQL(c.want))
		if !strings.Contains(r.report, c.report) || c.report == "" && r.report != "" {
			t.Errorf("%s against %s: got %q, want %q", c.got, c.want, r.report, c.report)
		}
	}
}
