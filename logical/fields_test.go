package logical_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/logicaltest"
)

var plans = []logical.Plan{
	&logical.Aggregate{}, &logical.CTERef{}, &logical.Expand{}, &logical.Filter{}, &logical.Generate{},
	&logical.GroupLimit{}, &logical.Join{}, &logical.Limit{}, &logical.Project{}, &logical.Range{}, &logical.Recursion{},
	&logical.Repartition{}, &logical.Scan{}, &logical.SetOperation{}, &logical.Sort{}, &logical.Transform{},
	&logical.Union{}, &logical.Values{}, &logical.Window{}, &logical.With{},
}

func TestFieldsLeavesNothingOut(t *testing.T) {
	for _, plan := range plans {
		for _, fault := range logicaltest.PlanFaults(plan) {
			t.Errorf("%T: %s", plan, fault)
		}
	}
	for _, expr := range logicaltest.Exprs {
		for _, fault := range logicaltest.ExprFaults(expr) {
			t.Errorf("%T: %s", expr, fault)
		}
	}
}

// Reflection cannot list the types of a package, so the lists above are held against its declarations.
func TestEveryNodeIsListed(t *testing.T) {
	listed := map[string]bool{}
	for _, plan := range plans {
		listed[fmt.Sprintf("%T", plan)] = true
	}
	for _, expr := range logicaltest.Exprs {
		listed[fmt.Sprintf("%T", expr)] = true
	}
	declared := typesWithFields(t)
	for _, name := range declared {
		if !listed["*logical."+name] {
			t.Errorf("%s has a Fields method, but is not listed in this file", name)
		}
	}
	if len(declared) != len(listed) {
		t.Errorf("%d types are listed, but %d declare Fields", len(listed), len(declared))
	}
}

func typesWithFields(t *testing.T) []string {
	paths, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if method, ok := declaration.(*ast.FuncDecl); ok && method.Recv != nil && method.Name.Name == "Fields" {
				names = append(names, strings.TrimPrefix(types.ExprString(method.Recv.List[0].Type), "*"))
			}
		}
	}
	return names
}
