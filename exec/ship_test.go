package exec

import (
	"reflect"
	"slices"
	"testing"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/logicaltest"
)

func TestEveryExpressionCanBeSentToExecutors(t *testing.T) {
	for _, expr := range logicaltest.Exprs {
		if _, isSubquery := expr.(*logical.Subquery); isSubquery {
			continue // its value has taken its place before any stage runs
		}
		if !slices.ContainsFunc(serializable, func(example any) bool { return reflect.TypeOf(example) == reflect.TypeOf(expr) }) {
			t.Errorf("%T is not among the serializable types", expr)
		}
	}
}
