package exec

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

// A kind of node that is added to a plan must be able to travel, unless no stage can have it.
func TestEveryKindOfNodeTravels(t *testing.T) {
	gone := []string{
		"*logical.Scan", "*logical.Join", "*logical.SetOperation", "*logical.With", "*logical.CTERef", "*logical.Recursion",
		"*logical.Subquery", "*physical.Exchange",
	}
	found := 0
	for _, folder := range []string{"logical", "physical"} {
		paths, _ := filepath.Glob(filepath.Join("..", folder, "*.go"))
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range regexp.MustCompile(`(?m)^func \(\w* ?\*([A-Z]\w*)\) Fields\(`).FindAllSubmatch(text, -1) {
				name := fmt.Sprintf("*%s.%s", folder, match[1])
				if found++; !slices.Contains(gone, name) && !slices.ContainsFunc(travelling, func(example any) bool { return fmt.Sprintf("%T", example) == name }) {
					t.Errorf("%s is not among the travelling types", name)
				}
			}
		}
	}
	if found < len(gone)+len(travelling)-1 {
		t.Errorf("found only %d kinds of node", found)
	}
}
