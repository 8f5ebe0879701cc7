package cluster

import (
	"regexp"
	"strings"
	"testing"
)

func TestProfileOfAFailureOnExecutors(t *testing.T) {
	s := open(t, "local-cluster[2,1]")
	// The first partition is endless, so it has to be stopped.
	_, err := s.Exec(t.Context(), "SELECT max(100 / (id - 1000001000000)) FROM range(0, 2000000000000, 1, 2)")
	failsWith(t, err, "DIVIDE_BY_ZERO", "")
	var page strings.Builder
	if err := s.WriteProfile(&page); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`"Summary":"100% of the work went to stage 1\."`, `"FailedAt":"stage 1, partition 1, on executor `, `"Stopped":true`,
	} {
		if !regexp.MustCompile(want).MatchString(page.String()) {
			t.Errorf("the profile lacks %s", want)
		}
	}
}
