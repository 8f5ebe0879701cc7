package physical_test

import (
	"fmt"
	"testing"

	"github.com/flint/flint/logical/logicaltest"
	"github.com/flint/flint/physical"
)

// unvisited names the fields that rewrites leave alone on purpose.
var unvisited = map[string][]string{
	// The calls only name their functions. Their arguments read columns below the partial aggregate.
	"*physical.FinalAggregate": {"Calls"},
	// The source has started to run, and is kept only for its estimates.
	"*physical.Stage": {"Source"},
}

func TestFieldsLeavesNothingOut(t *testing.T) {
	kinds := physical.Kinds()
	if len(kinds) == 0 {
		t.Fatal("no node is registered")
	}
	for _, node := range kinds {
		name := fmt.Sprintf("%T", node)
		for _, fault := range logicaltest.PlanFaults(node, unvisited[name]...) {
			t.Errorf("%s: %s", name, fault)
		}
	}
}
