package command

import (
	"maps"
	"slices"
	"strings"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/types"
)

const errTemporary types.ErrorClass = "EXPECT_PERMANENT_VIEW_NOT_TEMP"

var (
	plainWord     = lazy.Regexp(`^[A-Za-z_]\w*$`)
	stringEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`)
)

func quoteName(name string) string {
	if plainWord().MatchString(name) {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

func quoteString(text string) string { return "'" + stringEscapes.Replace(text) + "'" }

func typeSQL(t types.Type, chars *catalog.Chars) string {
	if !t.IsNested() && t.HasCollation() {
		return "STRING COLLATE " + t.Collation()
	} else if !t.IsNested() {
		return strings.ToUpper(chars.Spell(t))
	}
	var parts []string
	for i, field := range t.Fields() {
		if parts = append(parts, typeSQL(field.Type, chars.Part(i))); t.Kind() == types.KindStruct {
			parts[len(parts)-1] = quoteName(field.Name) + ": " + parts[len(parts)-1]
		}
	}
	kind, _, _ := strings.Cut(t.String(), "<")
	return strings.ToUpper(kind) + "<" + strings.Join(parts, ", ") + ">"
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func parenthesized(lines []string) string { return " (\n  " + strings.Join(lines, ",\n  ") + ")\n" }

func pairsSQL(keyword string, pairs map[string]string) string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		lines = append(lines, quoteString(key)+" = "+quoteString(redact.Value(key, pairs[key])))
	}
	return when(lines != nil, keyword+parenthesized(lines))
}

// showCreate gives a statement that makes the table or view again, but for its secrets.
func showCreate(t *warehouse.Table) (Result, error) {
	if t.Kind == warehouse.View && isTemporary(t.Name) {
		return Result{}, errTemporary.Errorf("%s is a temporary view, whose definition is not kept", t.Name)
	}
	var columns, partitions []string
	for _, c := range t.Columns {
		columns = append(columns, quoteName(c.Name)+when(t.Kind != warehouse.View, " "+typeSQL(c.Type.Type, c.Chars))+
			when(c.NotNull, " NOT NULL")+when(c.Generated != "", " GENERATED ALWAYS AS ("+c.Generated+")")+
			when(c.Default != "", " DEFAULT "+c.Default)+when(c.Comment != "", " COMMENT "+quoteString(c.Comment)))
	}
	for _, name := range t.PartitionBy {
		partitions = append(partitions, quoteName(name))
	}
	for _, by := range t.Transforms {
		partitions = append(partitions, by.SQL(spelt(by.Column)))
	}
	head := quoteName(t.Name.Database) + "." + quoteName(t.Name.Table) + parenthesized(columns)
	tableHead, location := catalogName+"."+head, t.Location
	if t.Outside != nil {
		tableHead = spelt(t.Outside) + parenthesized(columns)
	} else if t.Name.Table == "" {
		tableHead, location = t.Format+"."+quoteName(t.Location)+parenthesized(columns), ""
	}
	comment, properties := when(t.Comment != "", "COMMENT "+quoteString(t.Comment)+"\n"), pairsSQL("TBLPROPERTIES", t.Properties)
	r := listing("createtab_stmt")
	if t.Kind == warehouse.View {
		r.add("CREATE VIEW " + head + comment + properties +
			when(t.Query.SchemaMode != "", "WITH SCHEMA "+strings.ToUpper(t.Query.SchemaMode)+"\n") + "AS " + redact.URLs(t.Query.Text) + "\n")
	} else {
		r.add("CREATE TABLE " + tableHead + "USING " + t.Format + "\n" + pairsSQL("OPTIONS", t.Options) +
			when(partitions != nil, "PARTITIONED BY ("+strings.Join(partitions, ", ")+")\n") + comment +
			when(location != "", "LOCATION "+quoteString(location)+"\n") + properties)
	}
	return r, nil
}
