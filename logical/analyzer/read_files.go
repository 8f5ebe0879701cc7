package analyzer

import (
	"strings"
	"time"

	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

const readFilesName = "read_files"

// readFiles is read_files(path, option => value, ...), which is FROM 'path' with options.
func (a *analyzer) readFiles(args []unresolved.Expr, s *scope, in surroundings) *relation {
	files := &unresolved.Files{Options: unresolved.Options{}}
	for i, arg := range args {
		name := "path"
		if named, ok := arg.(*unresolved.NamedArg); ok {
			name, arg = strings.ToLower(named.Name), named.Value
		} else if i > 0 {
			return a.failPlan("UNEXPECTED_POSITIONAL_ARGUMENT", "read_files takes a path, and then options as name => value")
		}
		if _, isRepeated := files.Options[name]; isRepeated {
			return a.failPlan("DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT", "read_files is given %s twice", name)
		}
		files.Options[name] = a.fileOption(name, arg, s)
	}
	take := func(name string) string {
		defer delete(files.Options, name)
		return files.Options[name]
	}
	files.Paths = []string{take("path")}
	files.Format = strings.ToLower(take("format"))
	if files.Paths[0] == "" {
		return a.failPlan(errArgumentCount, "read_files needs a path")
	}
	if columns := take("schema"); columns != "" {
		schema, err := a.ParseSchema(columns)
		a.ok(err)
		files.Schema = schema
	}
	if _, isGiven := files.Options["detect"]; !isGiven && files.Format != "" && files.Format != "delta" {
		files.Options["detect"] = "true"
	}
	if a.err != nil {
		return noColumns()
	}
	return a.files(files, in)
}

// fileOption returns a constant argument as the text of an option.
func (a *analyzer) fileOption(name string, arg unresolved.Expr, s *scope) string {
	e := a.expr(arg, s)
	if a.err != nil {
		return ""
	}
	value := a.mustFold(e, "NON_FOLDABLE_ARGUMENT", "the argument "+name+" of read_files")
	if value.IsNull(0) || e.Type().IsNested() {
		a.fail("UNEXPECTED_INPUT_TYPE", "the argument %s of read_files cannot be NULL or nested", name)
		return ""
	}
	text := string(cast.AppendText(nil, time.UTC, value, 0))
	if e.Type() == types.Timestamp {
		return text + "Z"
	}
	return text
}
