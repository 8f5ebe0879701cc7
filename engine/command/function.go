package command

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

const errNoTemporaryFunction types.ErrorClass = "ROUTINE_NOT_FOUND"

// storedFunction is a function of the warehouse, parsed.
type storedFunction struct {
	*warehouse.Function
	parsed *unresolved.CreateFunction
}

// Register gives a temporary function its name, in place of any that had it.
func (c *Catalog) Register(name string, f *analyzer.Function) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.functions[name] = f
}

func (c *Catalog) temporaryFunction(name string) *analyzer.Function {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.functions[name]
}

// createdFunction returns the whole name of a function that this session has stored, or the zero Name.
func (c *Catalog) createdFunction(name string) warehouse.Name {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.created[name]
}

// Function returns the temporary function with a name or, unless a built-in one has it, the stored one; or nil.
func (s *scope) Function(_ context.Context, name string) (*analyzer.Function, error) {
	if f := s.temporaryFunction(name); f != nil && !s.isStored {
		s.trace.temporary = name
		s.trace.note(fmt.Sprintf("%p %p", f.Go, f.SQL))
		return &analyzer.Function{Go: f.Go, SQL: f.SQL, Catalog: s.withoutLocals()}, nil
	}
	if builtin.Lookup(name) != nil {
		return nil, nil
	}
	parts := strings.Split(name, ".")
	if len(parts) > 3 {
		return nil, types.ErrorClass("IDENTIFIER_TOO_MANY_NAME_PARTS").Errorf("%s is not the name of a function", name)
	}
	whole, err := qualify(parts, s.current.database)
	if err != nil {
		return nil, err
	}
	stored, err := s.storedFunction(whole)
	// A function stays in reach of the session that made it, whatever the current database.
	if own := s.createdFunction(name); stored == nil && err == nil && own.Table != "" && !s.isStored {
		s.trace.temporary = name
		stored, err = s.storedFunction(own)
	}
	if stored == nil || err != nil {
		return nil, err
	}
	s.trace.note(*stored.Function)
	return &analyzer.Function{SQL: stored.parsed, Catalog: s.insideStored(current{stored.Database, stored.Namespace}, stored.Folder)}, nil
}

func (s *scope) withoutLocals() *scope {
	in := *s
	in.isDefinition = true
	return &in
}

// storedFunction returns nil if there is none. A statement reads each once.
func (s *Statement) storedFunction(name warehouse.Name) (*storedFunction, error) {
	if known, ok := s.storedFunctions[name]; ok {
		return known, nil
	}
	f, err := s.warehouse.Function(name)
	if err != nil {
		return nil, err
	}
	if s.storedFunctions == nil {
		s.storedFunctions = map[warehouse.Name]*storedFunction{}
	}
	if f == nil {
		s.storedFunctions[name] = nil
		return nil, nil
	}
	statement, err := sql.Parse(f.Text)
	parsed, ok := statement.(*unresolved.CreateFunction)
	if err != nil || !ok {
		return nil, types.ErrorClass("CORRUPTED_CATALOG_FUNCTION").Errorf("the text of the function %s does not define one", name)
	}
	parsed.Name = partsOf(name)
	s.storedFunctions[name] = &storedFunction{f, parsed}
	return s.storedFunctions[name], nil
}

func functionExists(name string) error {
	return warehouse.ErrFunctionExists.Errorf("there is a function %s already; use OR REPLACE", name)
}

// functionName returns that of one which is made or dropped. A temporary one is in no catalog.
func (s *Statement) functionName(parts []string, isTemporary bool) (warehouse.Name, error) {
	if isTemporary {
		return qualify(parts, s.host.Query.Database)
	}
	return s.newName(parts)
}

func (s *Statement) createFunction(ctx context.Context, n *unresolved.CreateFunction) error {
	name, err := s.functionName(n.Name, n.Temporary)
	if err != nil {
		return err
	}
	checked := *n
	if !n.Temporary {
		checked.Name = partsOf(name) // as a call of itself would find it
	}
	in := s.newScope()
	if err := analyzer.CheckFunction(ctx, &checked, in.alone()); err != nil {
		return err
	}
	if !n.Temporary {
		obstacle := s.obstacleToStoring(name, in)
		if obstacle == "" {
			return forgiving(n.IfNotExists, warehouse.ErrFunctionExists, s.storeFunction(ctx, name, n, in.trace))
		}
		s.host.Query.Warn(fmt.Sprintf("the function %s lasts only as long as the session, since %s", name.Table, obstacle))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.functions[name.Table] != nil && !n.Replace {
		return forgiving(n.IfNotExists, warehouse.ErrFunctionExists, functionExists(name.Table))
	}
	s.functions[name.Table] = &analyzer.Function{SQL: n}
	return nil
}

// obstacleToStoring says why a function that was checked in a scope cannot be stored. It is empty if it can.
func (s *Statement) obstacleToStoring(name warehouse.Name, in *scope) string {
	switch {
	case in.temporaryUsed() != "":
		return "it uses " + in.temporaryUsed() + ", which is temporary"
	case builtin.Lookup(name.Table) != nil:
		return "it hides a built-in one"
	case !s.warehouse.CanHoldFunction(name):
		return "the warehouse cannot hold its name"
	}
	return ""
}

// temporaryUsed returns the name of something of the session's that was used in the scope, or nothing.
func (s *scope) temporaryUsed() string {
	for view := range s.used {
		return view.Table
	}
	return s.trace.temporary
}

func (s *Statement) storeFunction(ctx context.Context, name warehouse.Name, n *unresolved.CreateFunction, used *trace) error {
	folder, err := used.folder()
	if err != nil {
		return err
	}
	f := warehouse.Function{Text: n.Text, Database: s.host.Query.Database, Namespace: s.host.Query.Namespace, Folder: folder}
	isOwn := s.createdFunction(name.Table) == name
	err = s.warehouse.CreateFunction(ctx, name, f, func(old *warehouse.Function) error {
		// A program may make the same functions each time that it starts.
		if n.Replace || old.Text == f.Text && !isOwn {
			return nil
		}
		return functionExists(name.String())
	})
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.created[name.Table] = name
	return nil
}

func (s *Statement) dropFunction(n *unresolved.DropFunction) error {
	name, err := s.functionName(n.Name, n.Temporary)
	if err != nil {
		return err
	}
	s.mu.Lock()
	isTemporary := s.functions[name.Table] != nil && len(n.Name) == 1
	if isTemporary {
		delete(s.functions, name.Table)
	} else if s.created[name.Table] == name && !n.Temporary {
		delete(s.created, name.Table)
	}
	s.mu.Unlock()
	switch {
	case isTemporary:
	case n.Temporary:
		return forgiving(n.IfExists, errNoTemporaryFunction,
			errNoTemporaryFunction.Errorf("there is no temporary function %s to drop", name.Table))
	default:
		err = s.warehouse.DropFunction(name)
	}
	return forgiving(n.IfExists, warehouse.ErrNoFunction, err)
}

// FunctionNames returns those of the temporary functions, and the whole names of those in a database, or in the current one.
func (s *Statement) FunctionNames(database []string) ([]string, error) {
	name, err := s.databaseOr(database)
	if err != nil {
		return nil, err
	}
	if _, err := s.warehouse.Database(name); err != nil && database != nil {
		return nil, err
	}
	names, err := s.warehouse.Functions(name)
	for i, own := range names {
		names[i] = strings.Join(partsOf(warehouse.Name{Database: name, Table: own}), ".")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.AppendSeq(names, maps.Keys(s.functions)), err
}
