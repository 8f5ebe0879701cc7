package optimizer

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

var ruleCase = regexp.MustCompile(`(?m)^(fires|declines) rule=(\S+)`)

func TestEveryRuleFiresAndDeclines(t *testing.T) {
	// cases counts, for each rule, the cases of each command.
	cases := map[string]map[string]int{}
	for _, b := range batches {
		for _, r := range b.rules {
			cases[r.name] = map[string]int{}
		}
	}
	paths, err := filepath.Glob("../testdata/rules/*")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range ruleCase.FindAllStringSubmatch(string(text), -1) {
			command, name := match[1], match[2]
			if cases[name] == nil {
				// A rule that does not exist would decline everything.
				t.Errorf("%s: there is no rule %s", path, name)
				continue
			}
			cases[name][command]++
		}
	}
	for name, counts := range cases {
		for _, command := range []string{"fires", "declines"} {
			if counts[command] == 0 {
				t.Errorf("testdata/rules has no case \"%s rule=%s\"", command, name)
			}
		}
	}
}
