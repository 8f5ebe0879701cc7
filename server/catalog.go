package server

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// catalog answers a call of spark.catalog with statements. Clients read the columns of the answer by position.
func (t *translator) catalog(c *wire.Catalog) plan {
	rows, err := t.catalogRows(c)
	if err != nil {
		return failed(err)
	}
	if len(rows) == 0 {
		return &unresolved.Filter{Condition: unresolved.Bool(false), Input: oneValue("name", text(""))}
	}
	return &unresolved.Values{Rows: rows}
}

// text returns a string, which is NULL if it is empty.
func text(value string) expr {
	if value == "" {
		return &unresolved.Cast{Input: unresolved.Null(), To: types.String}
	}
	return unresolved.Text(value)
}

func one(value expr) [][]expr { return [][]expr{{value}} }

func (t *translator) catalogRows(c *wire.Catalog) ([][]expr, error) {
	switch {
	case c.CurrentCatalog != nil:
		return one(unresolved.Apply("current_catalog")), nil
	case c.UseCatalog != nil:
		return nil, t.do(&unresolved.Use{Database: []string{c.UseCatalog.Text}, IsCatalog: true})
	case c.RefreshPath != nil: // a change of files is always seen
		return nil, nil
	case c.ListCatalogs != nil:
		return t.listing(&unresolved.Show{Kind: unresolved.ShowCatalogs, Pattern: c.ListCatalogs.Pattern},
			func(name []string) ([]expr, error) { return []expr{text(name[0]), text("")}, nil })
	case c.CurrentDatabase != nil:
		return one(unresolved.Apply("current_database")), nil
	case c.ListDatabases != nil:
		return t.listing(&unresolved.Show{Kind: unresolved.ShowDatabases, Pattern: c.ListDatabases.Pattern}, t.databaseRow)
	case c.GetDatabase != nil:
		return rowOn(c.GetDatabase.Text, nil, t.databaseRow)
	case c.DatabaseExists != nil:
		return exists(rowOn(c.DatabaseExists.Text, nil, t.databaseRow))
	case c.ListTables != nil:
		return t.listIn(c.ListTables, unresolved.ShowTables, t.tableRow)
	case c.GetTable != nil:
		return rowOn(c.GetTable.Name, c.GetTable.Database, t.tableRow)
	case c.TableExists != nil:
		return exists(rowOn(c.TableExists.Name, c.TableExists.Database, t.tableRow))
	case c.ListFunctions != nil:
		return t.listIn(c.ListFunctions, unresolved.ShowFunctions, t.functionRow)
	case c.GetFunction != nil:
		return rowOn(c.GetFunction.Name, c.GetFunction.Database, t.functionRow)
	case c.FunctionExists != nil:
		return exists(rowOn(c.FunctionExists.Name, c.FunctionExists.Database, t.functionRow))
	case c.ListColumns != nil:
		name, err := nameIn(c.ListColumns.Name, c.ListColumns.Database)
		if err != nil {
			return nil, err
		}
		return t.columnRows(name)
	case c.DropView != nil:
		return t.dropView(c.DropView.Text)
	case c.DropGlobalView != nil:
		return t.dropView("global_temp", c.DropGlobalView.Text)
	}
	return t.catalogChange(c)
}

func (t *translator) catalogChange(c *wire.Catalog) ([][]expr, error) {
	if c.ClearCache != nil {
		t.session.uncache(func(*cachedRelation) bool { return true })
		return nil, t.do(&unresolved.Uncache{})
	}
	named := cmp.Or(c.UseDatabase, c.UncacheTable, c.RefreshTable, c.RecoverPartitions, c.IsCached)
	name, err := sql.ParseName(cmp.Or(named.GetText(), c.CacheTable.GetName(), c.CreateTable.GetName()))
	switch {
	case err != nil:
		return nil, err
	case c.UseDatabase != nil:
		return nil, t.do(&unresolved.Use{Database: name})
	case c.CacheTable != nil:
		return nil, t.do(&unresolved.Cache{Table: name, Lazy: true})
	case c.UncacheTable != nil:
		return nil, t.do(&unresolved.Uncache{Table: name})
	case c.RefreshTable != nil:
		return nil, t.do(&unresolved.Refresh{Table: name})
	case c.RecoverPartitions != nil:
		return nil, t.do(&unresolved.Alter{Name: name, Change: &unresolved.RecoverPartitions{}})
	case c.IsCached != nil:
		_, _, err := t.describe(&unresolved.Table{Name: name})
		return one(unresolved.Bool(t.session.engine.IsCached(t.ctx, name))), err
	}
	return nil, t.createTable(name, c.CreateTable)
}

func (t *translator) createTable(name []string, c *wire.Catalog_Create) error {
	node := &unresolved.CreateTable{Name: name, Format: t.formatOr(c.Format), Options: optionsOf(c.Options), Comment: c.Comment}
	node.Location = cmp.Or(c.Path, node.Options["path"])
	delete(node.Options, "path")
	schema, err := wire.ImportSchema(c.Schema)
	if err != nil {
		return err
	}
	for _, f := range schema {
		node.Columns = append(node.Columns, unresolved.ColumnDefinition{Name: f.Name, Type: f.Type})
	}
	return t.do(node)
}

func nameIn(name string, database *string) ([]string, error) {
	if database != nil {
		return []string{*database, name}, nil
	}
	return sql.ParseName(name)
}

// rowFunc describes what has a name.
type rowFunc func(name []string) ([]expr, error)

func rowOn(name string, database *string, describe rowFunc) ([][]expr, error) {
	parts, err := nameIn(name, database)
	if err != nil {
		return nil, err
	}
	row, err := describe(parts)
	return [][]expr{row}, err
}

func isMissing(err error) bool {
	return slices.ContainsFunc([]types.ErrorClass{"TABLE_OR_VIEW_NOT_FOUND", "SCHEMA_NOT_FOUND", "UNRESOLVED_ROUTINE"}, func(class types.ErrorClass) bool {
		return errors.Is(err, class)
	})
}

func exists(_ [][]expr, err error) ([][]expr, error) {
	if err != nil && !isMissing(err) {
		return nil, err
	}
	return one(unresolved.Bool(err == nil)), nil
}

// cells returns the result of a statement as text, in which NULL is empty.
func (t *translator) cells(statement unresolved.Statement) ([][]string, error) {
	result, err := t.rowsOf(statement)
	rows := make([][]string, result.rows.Len)
	for row := range rows {
		rows[row] = mapped(result.rows.Columns, func(v *vector.Vector) string {
			if v.IsNull(row) {
				return ""
			}
			return string(cast.AppendText(nil, result.zone, v, row))
		})
	}
	return rows, err
}

// facts returns what DESCRIBE says, by its headings. Those come after the columns, and so win over their names.
func (t *translator) facts(kind unresolved.DescribeKind, name []string) (map[string]string, error) {
	rows, err := t.cells(&unresolved.Describe{Kind: kind, Name: name, Extended: true})
	facts := map[string]string{}
	for _, row := range rows {
		if row[0] == detailsHeading {
			clear(facts)
		}
		facts[row[0]] = row[1]
	}
	return facts, err
}

const detailsHeading = "# Detailed Table Information"

func (t *translator) listIn(list *wire.Catalog_List, kind unresolved.ShowKind, describe rowFunc) (_ [][]expr, err error) {
	show := &unresolved.Show{Kind: kind, Pattern: list.Pattern}
	if list.Database != nil {
		show.Name, err = sql.ParseName(*list.Database)
	}
	if err != nil {
		return nil, err
	}
	return t.listing(show, describe)
}

func (t *translator) listing(show *unresolved.Show, describe rowFunc) (rows [][]expr, _ error) {
	listed, err := t.cells(show)
	if err != nil {
		return nil, err
	}
	for _, cells := range listed {
		name := slices.DeleteFunc(cells[:min(2, len(cells))], func(part string) bool { return part == "" })
		row, err := describe(name)
		if err == nil {
			rows = append(rows, row)
		} else if !isMissing(err) { // it may have been dropped since
			return nil, err
		}
	}
	return rows, nil
}

func (t *translator) databaseRow(name []string) ([]expr, error) {
	facts, err := t.facts(unresolved.DescribeDatabase, name)
	return []expr{text(facts["Namespace Name"]), text(facts["Catalog Name"]), unresolved.Text(facts["Comment"]), text(facts["Location"])}, err
}

func namespace(parts ...string) expr {
	return &unresolved.Cast{Input: unresolved.Apply("array", mapped(parts, text)...), To: types.Array(types.String)}
}

func (t *translator) tableRow(name []string) ([]expr, error) {
	facts, err := t.facts(unresolved.DescribeTable, name)
	last := len(name) - 1
	if _, isStored := facts[detailsHeading]; !isStored {
		return []expr{text(name[last]), text(""), namespace(name[:last]...), text(""), text("TEMPORARY"), unresolved.Bool(true)}, err
	}
	return []expr{
		text(facts["Table"]), text(facts["Catalog"]), namespace(facts["Database"]), text(facts["Comment"]), text(facts["Type"]), unresolved.Bool(false),
	}, err
}

func (t *translator) functionRow(name []string) ([]expr, error) {
	rows, err := t.cells(&unresolved.Describe{Kind: unresolved.DescribeFunction, Name: name})
	if err != nil {
		return nil, err
	}
	parts := strings.Split(strings.Join(name, "."), ".")
	last := len(parts) - 1
	usage := strings.TrimPrefix(rows[len(rows)-1][0], "Usage: ")
	return []expr{text(parts[last]), text(""), namespace(parts[:last]...), text(usage), text(""), unresolved.Bool(last == 0)}, nil
}

// columnRows reads DESCRIBE, which has the columns and, after two headings, again those of the partitions.
func (t *translator) columnRows(name []string) (rows [][]expr, _ error) {
	schema, _, err := t.describe(&unresolved.Table{Name: name})
	if err != nil {
		return nil, err
	}
	described, err := t.cells(&unresolved.Describe{Kind: unresolved.DescribeTable, Name: name})
	count := min(len(schema.Struct.Fields), len(described))
	for _, column := range described[:count] {
		isPartition := slices.ContainsFunc(described[count:], func(other []string) bool { return other[0] == column[0] })
		no := unresolved.Bool(false)
		rows = append(rows, []expr{text(column[0]), text(column[2]), text(column[1]), unresolved.Bool(true), unresolved.Bool(isPartition), no, no})
	}
	return rows, err
}

// dropView leaves a stored view alone.
func (t *translator) dropView(name ...string) ([][]expr, error) {
	facts, err := t.facts(unresolved.DescribeTable, name)
	if _, isStored := facts[detailsHeading]; isStored || isMissing(err) {
		return one(unresolved.Bool(false)), nil
	}
	return one(unresolved.Bool(true)), t.do(&unresolved.DropTable{Name: name, View: true})
}
