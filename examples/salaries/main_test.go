package main

import (
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	const want = "Name,Department,Salary,place\nB1,research,6000,1\nB2,research,5200,2\nA1,sales,5000,1\nA2,sales,4800,2\nA3,sales,4800,2\n\n"
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil || !strings.HasPrefix(out.String(), want) || !strings.Contains(out.String(), "WindowGroupLimit") {
		t.Errorf("got %v and\n%s", err, &out)
	}
}
