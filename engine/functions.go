package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/engine/command"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// Register gives a function that is written in Go its name, in place of any that had it.
func (s *Session) Register(f *builtin.Function) { s.tables.Register(f.Name, &analyzer.Function{Go: f}) }

func (st *statement) showFunctions(n *unresolved.Show) error {
	var names []string
	if n.Scope != "user" {
		names = builtin.Names()
	}
	if n.Scope != "system" {
		own, err := st.names.FunctionNames(n.Name)
		if err != nil {
			return err
		}
		names = append(names, own...)
	}
	slices.Sort(names)
	var rows [][]string
	matches := command.Matcher(n.Pattern)
	for _, name := range slices.Compact(names) {
		if matches(name[strings.LastIndexByte(name, '.')+1:]) {
			rows = append(rows, []string{name})
		}
	}
	return st.giveText([]string{"function"}, rows...)
}

func (st *statement) describeFunction(ctx context.Context, n *unresolved.Describe) error {
	name := strings.ToLower(strings.Join(n.Name, "."))
	user, err := st.analysis.Catalog.Function(ctx, name)
	if err != nil {
		return err
	}
	rows := [][]string{{"Function: " + name}}
	switch f := builtin.Lookup(name); {
	case user != nil && user.SQL != nil:
		rows = append(rows, []string{"Usage: " + redact.URLs(user.SQL.Text)})
	case user != nil:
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
