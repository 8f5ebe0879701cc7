package operator

import (
	"maps"
	"reflect"
	"slices"
)

// Registered returns the types of node that have an operator.
func Registered() []reflect.Type { return slices.Collect(maps.Keys(compilers)) }
