package operator_test

import (
	"reflect"
	"slices"
	"testing"

	_ "github.com/flint/flint/exec"
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/physical"
)

// An operator for a node that is not among the kinds would work in one process, and fail on executors.
func TestKindsOfNodeAndOperatorsAgree(t *testing.T) {
	operators := operator.Registered()
	for _, kind := range physical.Kinds() {
		switch kind.(type) {
		case *physical.Exchange, *physical.Deferred: // no stage has these inside it
			continue
		}
		at := slices.Index(operators, reflect.TypeOf(kind))
		if at < 0 {
			t.Errorf("%T has no operator; is its package linked in exec/operators.go?", kind)
			continue
		}
		operators = slices.Delete(operators, at, at+1)
	}
	for _, node := range operators {
		t.Errorf("%s is not registered in package physical", node)
	}
}
