package exec

import (
	"reflect"
	"testing"

	"github.com/flint/flint/physical"
)

// An operator for a node that is not among the kinds would work in one process, and fail on executors.
func TestKindsOfNodeAndOperatorsAgree(t *testing.T) {
	kinds := map[reflect.Type]bool{}
	for _, kind := range physical.Kinds() {
		kinds[reflect.TypeOf(kind)] = true
		switch kind.(type) {
		case *physical.Exchange, *physical.Deferred: // no stage has these inside it
		default:
			if compilers[reflect.TypeOf(kind)] == nil {
				t.Errorf("%T has no operator", kind)
			}
		}
	}
	for node := range compilers {
		if !kinds[node] {
			t.Errorf("%s is not registered in package physical", node)
		}
	}
}
