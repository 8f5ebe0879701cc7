package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/catalog/delta"
	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/jdbc"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/storage"
)

// scope finds the names in a statement, or in a view that it reads. It is an analyzer.Catalog.
type scope struct {
	*Statement
	current current
	// visible is nil for a statement. A view sees only the temporary views that it saw when it was made: as they are
	// now, or if it is frozen, as they were.
	visible map[warehouse.Name]*temporaryView
	frozen  bool
	// used gets the temporary views that are named in this scope itself.
	used  map[warehouse.Name]*temporaryView
	trace *trace
	// trustsChecks lets the columns of a view stand in for its query.
	trustsChecks bool
	// isDefinition is set while a view or a function is being made, and isStored inside one from the warehouse, whose
	// relative paths start in folder.
	isDefinition, isStored bool
	folder                 string
}

// trace is all that a query depends on, through any views.
type trace struct {
	names []warehouse.Name
	// signature changes whenever the query's rows may.
	signature strings.Builder
	// temporary names a function or a variable of the session, if any is used.
	temporary       string
	hasRelativePath bool
	// isPartial is set if a view was not followed.
	isPartial bool
}

func (t *trace) note(values ...any) { _, _ = fmt.Fprintln(&t.signature, values...) }

func (s *Statement) newScope() *scope {
	return &scope{Statement: s, current: s.current(), used: map[warehouse.Name]*temporaryView{}, trace: &trace{}}
}

// inside returns the scope of a view's query.
func (s *scope) inside(at current, visible map[warehouse.Name]*temporaryView, frozen bool) *scope {
	return &scope{
		Statement: s.Statement, current: at, visible: visible, frozen: frozen,
		used: map[warehouse.Name]*temporaryView{}, trace: s.trace,
	}
}

// insideStored returns the scope of a view or a function of the warehouse.
func (s *scope) insideStored(at current, folder string) *scope {
	in := s.inside(at, map[warehouse.Name]*temporaryView{}, false)
	in.isStored = true
	in.folder = folder
	return in
}

// alone returns how a definition is analyzed in the scope.
func (s *scope) alone() *analyzer.Query {
	query := *s.host.Query
	query.Catalog = s
	query.Parameters = unresolved.Parameters{}
	s.isDefinition = true
	return &query
}

// analyzeAlone resolves a definition, which cannot have parameters.
func (s *scope) analyzeAlone(ctx context.Context, plan unresolved.Plan) (logical.Plan, error) {
	return analyzer.Analyze(ctx, plan, s.alone())
}

// locate refuses a name that is outside the warehouse.
func (s *scope) locate(parts []string) (warehouse.Name, *temporaryView, error) {
	name, err := qualify(parts, "")
	view := s.visible[name]
	if s.visible == nil || view != nil && !s.frozen {
		view = s.view(name)
	}
	if outside := s.outsideName(parts, s.current); view == nil && outside != nil {
		return warehouse.Name{}, nil, refuseOutside(outside)
	}
	if view == nil && len(parts) == 1 {
		name.Database = s.current.database
	}
	return name, view, err
}

// Relation returns the table or view with a name, or nil.
func (s *scope) Relation(ctx context.Context, parts []string, options unresolved.Options) (*analyzer.Relation, error) {
	if s.isDeltaPath(parts) {
		return s.Files(ctx, &unresolved.Files{Format: warehouse.DeltaFormat, Paths: parts[1:], Options: options})
	}
	if s.isIcebergPath(parts) {
		return s.icebergFiles(ctx, &unresolved.Files{Paths: []string{strings.Join(parts[1:], "#")}, Options: options})
	}
	name, view, err := s.locate(parts)
	if err != nil {
		if outside := s.outsideName(parts, s.current); outside != nil && !isFilePath(parts) {
			return s.icebergTable(ctx, outside, options)
		}
		return nil, err
	}
	noVersions := analyzer.RefuseVersions(options, name.String())
	if view != nil && noVersions != nil {
		return nil, noVersions
	}
	if view != nil {
		s.used[name] = view
		if found := s.standIn(name, view); found != nil {
			return found, nil
		}
	}
	if noVersions == nil && (view == nil || view == s.view(name)) {
		s.trace.names = append(s.trace.names, name)
		if found, err := s.fromCache(ctx, name); found != nil || err != nil {
			return found, err
		}
	}
	if view != nil {
		s.trace.note(name, view.serial)
		return view.relation(name, s), nil
	}
	var found *analyzer.Relation
	err = s.warehouse.Read(ctx, name, func(t *warehouse.Table) (err error) {
		if t.Format == warehouse.DeltaFormat {
			found, err = s.deltaRelation(ctx, t, options)
			return err
		}
		if noVersions != nil {
			return noVersions
		}
		found = &analyzer.Relation{Name: partsOf(name)}
		if t.Kind == warehouse.View {
			s.trace.note(name, *t.Query, t.Schema())
			found.Catalog = s.insideStored(current{t.Query.Database, t.Query.Namespace}, t.Query.Folder)
			return s.expandView(t, found)
		}
		found.Chars = charsOf(t.Columns)
		if found.Chars != nil {
			s.trace.note(name, declaredTypes(t.Columns))
		}
		found.Source, err = s.track(s.openTable(ctx, t, s.mayDefer()))
		return err
	})
	isImplied := errors.Is(err, warehouse.ErrNoDatabase) && name.Database == informationDatabase
	if isImplied || errors.Is(err, warehouse.ErrNoTable) {
		return s.informationView(ctx, name)
	}
	return found, err
}

// isFilePath reports whether some parts are format.`path`, which no catalog is asked about.
func isFilePath(parts []string) bool { return len(parts) == 2 && strings.ContainsAny(parts[1], `/\.`) }

// charsOf returns nil if no column has CHAR or VARCHAR in it.
func charsOf(columns []warehouse.Column) (chars []*catalog.Chars) {
	if slices.ContainsFunc(columns, func(c warehouse.Column) bool { return c.Chars != nil }) {
		for _, column := range columns {
			chars = append(chars, column.Chars)
		}
	}
	return chars
}

func declaredTypes(columns []warehouse.Column) (spelled []string) {
	for _, column := range columns {
		spelled = append(spelled, column.DeclaredType())
	}
	return spelled
}

// nameOf returns the whole name of a table.
func nameOf(t *warehouse.Table) []string {
	if t.Outside != nil {
		return t.Outside
	}
	return partsOf(t.Name)
}

func partsOf(name warehouse.Name) []string {
	switch name.Database {
	case "":
		return []string{name.Table}
	case globalDatabase:
		return []string{globalDatabase, name.Table}
	}
	return []string{catalogName, name.Database, name.Table}
}

// openTable takes a snapshot of a table's files, with what ANALYZE found if they are still the same.
func (s *Statement) openTable(ctx context.Context, t *warehouse.Table, defers bool) (*folder.Source, error) {
	files := s.folderTable(t)
	files.Defers = defers
	source, err := files.Scan(ctx)
	if err != nil {
		return nil, err
	}
	if t.Statistics != nil && (source.IsSample() || t.Statistics.Files == storage.Fingerprint(source.Files)) {
		source.Known = s.estimatesOf(t)
	}
	return source, nil
}

func (s *scope) track(source *folder.Source, err error) (catalog.Source, error) {
	if err != nil {
		return nil, err
	}
	s.read = append(s.read, source)
	s.trace.note(source.Identity())
	return source, nil
}

// Files opens files that a query names by their paths.
func (s *scope) Files(ctx context.Context, n *unresolved.Files) (*analyzer.Relation, error) {
	if n.Format == jdbc.Format {
		return s.jdbcRelation(ctx, n)
	}
	if n.Format == warehouse.IcebergFormat {
		return s.icebergFiles(ctx, n)
	}
	n = s.withWholePaths(n)
	if n.Format == warehouse.DeltaFormat {
		return s.deltaFiles(ctx, n)
	}
	options, err := withParsedHints(n)
	if err != nil {
		return nil, err
	}
	request := s.requestFor(n)
	request.Options = options
	request.Defers = s.mayDefer()
	source, err := s.track(s.openOnce(ctx, request))
	if n.Format == "" && errors.Is(err, storage.ErrDeltaTable) && len(n.Paths) == 1 {
		// The path may also lead to a part of the table, which is refused.
		if found, deltaErr := s.deltaFiles(ctx, n); !errors.Is(deltaErr, delta.ErrNoTable) {
			return found, deltaErr
		}
	}
	if n.Format == "" && errors.Is(err, storage.ErrIcebergTable) && len(n.Paths) == 1 && !storage.HasWildcards(n.Paths[0]) {
		return s.icebergFiles(ctx, n)
	}
	return &analyzer.Relation{Source: source}, cmp.Or(err, analyzer.RefuseVersions(n.Options, "a plain file"))
}

// openOnce lists some files once, however often the statement names them.
func (s *Statement) openOnce(ctx context.Context, r folder.Request) (*folder.Source, error) {
	key := listingKey{format: r.Format, defers: r.Defers}
	if len(r.Paths) != 1 || len(r.Options) > 0 || r.Schema != nil || r.FS != nil {
		return s.formats.Open(ctx, r)
	}
	key.path = r.Paths[0]
	if known := s.listed[key]; known != nil {
		return known, nil
	}
	source, err := s.formats.Open(ctx, r)
	if err == nil {
		s.listed[key] = source
	}
	return source, err
}

type listingKey struct {
	format, path string
	defers       bool
}

// mayDefer reports false while a cache is being checked, whose signature has to cover every file.
func (s *Statement) mayDefer() bool { return s.signing == 0 }

func (s *Statement) requestFor(n *unresolved.Files) folder.Request {
	return folder.Request{
		Format: n.Format, FS: n.FS, FSIdentity: fmt.Sprintf("%p", n),
		Paths: n.Paths, Options: n.Options, Schema: n.Schema, Settings: s.host.Query.Env.Settings, Warn: s.host.Query.Warn,
	}
}

// RelationNames lists the temporary views, and the tables and views of the database.
func (s *scope) RelationNames(ctx context.Context) []string {
	names := s.viewsIn("")
	stored, _ := s.warehouse.Tables(ctx, s.current.database) // suggestions can do without
	for _, t := range stored {
		names = append(names, t.Name.Table)
	}
	return names
}

// Variable finds none in what is stored, and none of a script's in a view, which outlasts that.
func (s *scope) Variable(name []string) (*analyzer.Variable, []string) {
	if s.host.Variable == nil || s.isStored {
		return nil, nil
	}
	v, fields := s.host.Variable(name, s.visible == nil && !s.isDefinition)
	if v != nil {
		s.trace.temporary = v.Name
		s.trace.note(v.Name, v.Value.Type, vector.AppendKey(nil, v.Value.Flat(vector.New(v.Value.Type)), 0))
	}
	return v, fields
}

// withWholePaths returns some files with their paths as seen from the scope's folder.
func (s *scope) withWholePaths(n *unresolved.Files) *unresolved.Files {
	isRelative := func(path string) bool {
		return path != "-" && !storage.IsURL(path) && !filepath.IsAbs(storage.Clean(path))
	}
	if n.FS != nil || !slices.ContainsFunc(n.Paths, isRelative) {
		return n
	}
	if s.folder == "" {
		s.trace.hasRelativePath = true
		return n
	}
	whole := *n
	whole.Paths = slices.Clone(n.Paths)
	for i, path := range n.Paths {
		if isRelative(path) {
			whole.Paths[i] = filepath.Join(s.folder, path)
		}
	}
	return &whole
}

// folder returns the Folder of a definition that has left the trace.
func (t *trace) folder() (string, error) {
	if !t.hasRelativePath {
		return "", nil
	}
	return os.Getwd()
}
