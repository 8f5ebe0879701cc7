package builtin

import (
	"maps"
	"slices"
	"strings"
)

// registry is filled by the families' init functions, and never changes afterwards.
var registry = map[string]*Function{}

// Register adds functions under their names and aliases. It is for init functions, and panics on a repeated name.
func Register(functions ...*Function) {
	for _, f := range functions {
		for _, name := range append([]string{f.Name}, f.Aliases...) {
			if registry[name] != nil {
				panic("builtin: " + name + " is declared twice")
			}
			registry[name] = f
		}
	}
}

// Lookup returns the function with a name or alias, matched without regard to case, or nil.
func Lookup(name string) *Function { return registry[strings.ToLower(name)] }

// Names returns every name and alias that is not hidden, in order.
func Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(registry)), func(name string) bool { return registry[name].Hidden })
}
