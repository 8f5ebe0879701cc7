package engine

import (
	"maps"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/engine/command"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

func (st *statement) showFunctions(n *unresolved.Show) error {
	var names []string
	if n.Scope != "user" {
		names = builtin.Names()
	}
	if n.Scope != "system" {
		st.mu.Lock()
		names = slices.AppendSeq(names, maps.Keys(st.functions))
		st.mu.Unlock()
	}
	slices.Sort(names)
	var rows [][]string
	matches := command.Matcher(n.Pattern)
	for _, name := range slices.Compact(names) {
		if matches(name) {
			rows = append(rows, []string{name})
		}
	}
	return st.giveText([]string{"function"}, rows...)
}

func (st *statement) describeFunction(n *unresolved.Describe) error {
	name := functionName(n.Name)
	st.mu.Lock()
	_, isUsers := st.functions[name]
	st.mu.Unlock()
	rows := [][]string{{"Function: " + name}}
	switch f := builtin.Lookup(name); {
	case isUsers:
		rows = append(rows, []string{"Usage: " + name + " was defined in this session."})
	case f == nil:
		return types.ErrorClass("UNRESOLVED_ROUTINE").Errorf("there is no function %s; SHOW FUNCTIONS lists them", name)
	default:
		if rows = append(rows, []string{"Usage: " + f.Sig + " - " + f.Doc}); n.Extended {
			usage := "Extended Usage:\n    Examples:"
			for _, example := range f.Examples {
				usage += "\n      > " + example.Query() + ";\n       " + example.Result
			}
			rows = append(rows, []string{usage})
		}
	}
	return st.giveText([]string{"function_desc"}, rows...)
}
