package logicaltest

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/flint/flint/logical"
)

var (
	planType   = reflect.TypeFor[logical.Plan]()
	exprType   = reflect.TypeFor[logical.Expr]()
	columnType = reflect.TypeFor[logical.Column]()
)

// eachSlot calls f for each plan, expression and column in v, and for each other value beside them, with a path such
// as ".Calls[1].Filter". On the way it gives two items to an empty list of them, and a target to a nil pointer.
func eachSlot(v reflect.Value, path string, f func(slot reflect.Value, path string)) {
	isRoot := path == ""
	switch {
	case !isRoot && (!v.CanSet() || v.Type() == columnType || !holdsNodes(v.Type(), map[reflect.Type]bool{})):
		f(v, path)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			eachSlot(v.Field(i), path+"."+v.Type().Field(i).Name, f)
		}
	case v.Kind() == reflect.Slice:
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		}
		for i := range v.Len() {
			eachSlot(v.Index(i), fmt.Sprintf("%s[%d]", path, i), f)
		}
	case v.Kind() == reflect.Pointer && !isNode(v.Type()):
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		eachSlot(v.Elem(), path, f)
	default:
		f(v, path)
	}
}

// slotsOf returns the values in a node by their paths.
func slotsOf(node reflect.Value) map[string]any {
	slots := map[string]any{}
	eachSlot(node.Elem(), "", func(slot reflect.Value, path string) {
		if slot.CanInterface() {
			slots[path] = slot.Interface()
		}
	})
	return slots
}

// isWithin reports whether a path leads to a field of the node, or into it.
func isWithin(path, field string) bool {
	rest, ok := strings.CutPrefix(path, "."+field)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// fill puts a mark in a slot, or a value whose loss would show. It reports false if the slot holds nodes in some way
// that it does not know.
func fill(slot reflect.Value, path string) bool {
	holds := holdsNodes(slot.Type(), map[reflect.Type]bool{})
	switch {
	case !slot.CanSet():
		return !holds
	case slot.Type() == planType:
		slot.Set(reflect.ValueOf(planMark{Path: path}))
	case slot.Type() == exprType:
		slot.Set(reflect.ValueOf(exprMark{Path: path}))
	case slot.Type() == columnType:
		slot.Set(reflect.ValueOf(logical.Column{ID: 1, Name: path}))
	case slot.Kind() == reflect.Bool:
		slot.SetBool(true)
	case slot.Kind() == reflect.String:
		slot.SetString(path)
	case slot.CanInt():
		slot.SetInt(1)
	case slot.CanUint():
		slot.SetUint(1)
	default:
		return !holds
	}
	return true
}

func isNode(t reflect.Type) bool {
	return t == columnType || t.Implements(planType) || t.Implements(exprType)
}

// holdsNodes reports whether a value of type t is or may hold a plan, an expression or a column.
func holdsNodes(t reflect.Type, seen map[reflect.Type]bool) bool {
	if isNode(t) {
		return true
	}
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Map:
		return holdsNodes(t.Key(), seen) || holdsNodes(t.Elem(), seen)
	case reflect.Slice, reflect.Array, reflect.Pointer:
		return holdsNodes(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if holdsNodes(field.Type, seen) {
				return true
			}
		}
	}
	return false
}
