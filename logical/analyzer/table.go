package analyzer

import (
	"slices"
	"strings"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/format"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// sparkFormats are those that Spark reads by path. One that Flint lacks is then refused as a format, not as a table.
var sparkFormats = []string{"parquet", "csv", "json", "text", "orc", "avro"}

// isFileFormat reports whether a name may stand before a path, as in parquet.`sales`.
func isFileFormat(name string) bool {
	_, err := format.ByName(name)
	return err == nil || slices.Contains(sparkFormats, name)
}

func (a *analyzer) table(name []string, options unresolved.Options, in surroundings) *relation {
	if c := in.ctes.find(name); c != nil {
		a.ok(RefuseVersions(options, quoted(name...)))
		return a.readCTE(c)
	}
	var known []string
	if in.catalog != nil {
		found, err := in.catalog.Relation(a.ctx, name, options)
		format := strings.ToLower(name[0])
		switch {
		case found == nil && len(name) == 2 && isFileFormat(format):
			return a.files(&unresolved.Files{Format: format, Paths: name[1:], Options: options}, in)
		case !a.ok(err):
			return noColumns()
		case found != nil:
			return a.tableOrView(*found, name, in)
		}
		known = in.catalog.RelationNames(a.ctx)
	}
	known = slices.Concat(known, in.ctes.names())
	return a.failPlan("TABLE_OR_VIEW_NOT_FOUND", "there is no table or view %s%s",
		quoted(name...), suggestWord(name[len(name)-1], known))
}

func (a *analyzer) tableOrView(found Relation, name []string, in surroundings) *relation {
	if found.Name != nil {
		name = found.Name
	}
	if found.Source != nil {
		return a.withChars(a.scan(found.Source), found).qualified(name...)
	}
	if found.Plan == nil {
		statement, err := a.Parse(found.Text)
		query, isQuery := statement.(*unresolved.Query)
		if !a.ok(err) || !isQuery {
			return a.failPlan("INVALID_VIEW_TEXT", "the text of the view %s is not a query", quoted(name...))
		}
		found.Plan = query.Plan
	}
	inner := a.expandVersion("the view "+quoted(name...), found.Version, "RECURSIVE_VIEW", in)
	if found.Catalog != nil {
		inner.catalog = found.Catalog
	}
	return a.renamed(a.plan(found.Plan, inner), found.Columns).qualified(name...)
}

// expansion is a view or SQL function whose definition is being resolved.
type expansion struct {
	name    string
	version int
	outer   *expansion
}

// expand returns the surroundings of a stored definition, which sees nothing of the query that uses it.
func (a *analyzer) expand(name string, cyclic types.ErrorClass, in surroundings) surroundings {
	return a.expandVersion(name, 0, cyclic, in)
}

func (a *analyzer) expandVersion(name string, version int, cyclic types.ErrorClass, in surroundings) surroundings {
	if a.expansions++; a.expansions > maxExpansions {
		a.fail(errTooComplex, "the query uses views and functions more than %d times, counting their uses of each other", maxExpansions)
	}
	for e := in.expanding; e != nil; e = e.outer {
		if e.version == version && len(e.name) == len(name) && strings.EqualFold(e.name, name) {
			a.fail(cyclic, "%s is defined in terms of itself", name)
		}
	}
	return surroundings{catalog: in.catalog, parameters: &unresolved.Parameters{}, expanding: &expansion{name, version, in.expanding}}
}

func (a *analyzer) files(n *unresolved.Files, in surroundings) *relation {
	if in.catalog == nil {
		return a.failPlan(types.UnsupportedFeature, "files cannot be read here")
	}
	found, err := in.catalog.Files(a.ctx, n)
	if !a.ok(err) {
		return noColumns()
	}
	if found.Source == nil {
		return a.plan(found.Plan, in)
	}
	return a.withChars(a.scan(found.Source), *found)
}

func (a *analyzer) scan(source catalog.Source) *relation {
	files, hasMetadata := source.(catalog.FileSource)
	if hasMetadata = hasMetadata && a.readsMetadata && files.WithMetadata() != nil; hasMetadata {
		source = files.WithMetadata()
	}
	r := relationOf(&logical.Scan{Source: source, Columns: a.columnsFor(source.Schema())})
	if hasMetadata {
		last := &r.attributes[len(r.attributes)-1]
		last.hidden, last.implied = true, true
	}
	return r
}

// inputFileName returns the path of the file that a row was read from, or an empty string if it is from none.
func (a *analyzer) inputFileName(s *scope) logical.Expr {
	if !a.readsMetadata {
		a.missedMetadata = true
		return placeholder
	}
	switch found, _ := s.input.find([]string{catalog.MetadataColumn}, a.names); {
	case len(found) == 1 && found[0].implied:
		// Here, unlike in the metadata, Spark writes the empty host of a local file.
		return a.operator("regexp_replace", a.field(found[0].expr(), "file_path"), logical.Text("^file:/+"), logical.Text("file:///"))
	case len(found) == 0 && !readsFiles(s.input.plan):
		return logical.Text("")
	}
	return a.fail(types.UnsupportedFeature, "input_file_name must be in the SELECT that reads the files, from one table")
}

func readsFiles(p logical.Plan) (found bool) {
	logical.Walk(p, func(p logical.Plan) bool {
		switch p.(type) {
		case *logical.Scan, *logical.CTERef:
			found = true
		}
		return !found
	})
	return found
}

func (a *analyzer) columnsFor(schema types.Schema) []logical.Column {
	return mapped(schema, func(f types.Field) logical.Column { return a.IDs.Column(f.Name, f.Type) })
}

func (a *analyzer) tableFunction(call *unresolved.Call, in surroundings) *relation {
	s := in.over(noColumns(), "the arguments of "+call.Name)
	if f := a.userFunction(call.Name, in); f != nil && f.SQL != nil {
		return a.sqlTableFunction(f, call, s)
	}
	if strings.EqualFold(call.Name, "collations") {
		return a.collationTable(len(call.Args))
	}
	if strings.EqualFold(call.Name, readFilesName) {
		return a.readFiles(call.Args, s, in)
	}
	if strings.EqualFold(call.Name, "range") {
		return a.numbers(a.exprs(call.Args, s))
	}
	if name := strings.ToLower(call.Name); name == changesByName || name == changesByPath {
		return a.tableChanges(name, a.exprs(call.Args, s), in)
	}
	if r := a.callOnTable(call, s); r != nil {
		return r
	}
	generate := a.generator(call, nil, s)
	if generate == nil {
		return a.failPlan("UNRESOLVABLE_TABLE_VALUED_FUNCTION", "%s is not a function that gives a table", quoted(call.Name))
	}
	generate.Input = logical.OneRow()
	return relationOf(generate)
}

// numbers is range([start,] end [, step [, partitions]]).
func (a *analyzer) numbers(args []logical.Expr) *relation {
	if len(args) < 1 || len(args) > 4 {
		return a.failPlan(errArgumentCount, "range takes from 1 to 4 arguments, not %d", len(args))
	}
	values := []int64{0, 0, 1, 0}
	given := values
	if len(args) == 1 {
		given = values[1:]
	}
	for i, arg := range args {
		if !a.rules.Implicit(arg.Type(), types.BigInt) {
			return a.failPlan("UNEXPECTED_INPUT_TYPE", "argument %d of range must be a BIGINT, not %s", i+1, arg.Type())
		}
		value := a.mustFold(a.cast(arg, types.BigInt), "NON_FOLDABLE_ARGUMENT", "an argument of range")
		if value.IsNull(0) {
			return a.failPlan("UNEXPECTED_INPUT_TYPE", "argument %d of range is NULL", i+1)
		}
		given[i] = value.Integer(0)
	}
	if values[2] == 0 || len(args) == 4 && (values[3] < 1 || values[3] > maxPartitions) {
		return a.failPlan("FAILED_FUNCTION_CALL", "range takes a step other than 0, and from 1 to %d partitions", maxPartitions)
	}
	return relationOf(&logical.Range{
		Start: values[0], End: values[1], Step: values[2], Partitions: int(values[3]), Column: a.IDs.Column("id", types.BigInt),
	})
}
