package shell

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reeflective/readline"

	"github.com/flint/flint"
	"github.com/flint/flint/engine/render"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

const (
	// completionTime bounds the reading of files to find their columns.
	completionTime = 2 * time.Second
	// maxGuessedTables is how many tables offer columns to a statement that names none yet.
	maxGuessedTables = 8
)

// completion is what may take the place of the word that ends at the cursor.
type completion struct {
	// before is the text up to the word.
	before, word string
	choices      []readline.Completion
}

// offer adds those values that start with the word. One with a control character is neither shown nor typed.
func (c *completion) offer(kind string, values ...string) {
	for _, value := range values {
		starts := strings.HasPrefix(strings.ToLower(value), strings.ToLower(c.word))
		same := func(other readline.Completion) bool { return other.Value == value }
		if starts && render.Visible(value) == value && !slices.ContainsFunc(c.choices, same) {
			c.choices = append(c.choices, readline.Completion{Value: value, Display: value, Tag: kind})
		}
	}
}

var (
	dotStart = lazy.Regexp(`^\s*(\.\w*)(?:(\s+)(.*))?$`)
	lastWord = lazy.Regexp(`[\pL\pN\pM_]*$`)
	// pathStep matches a name, any subscripts, and a dot.
	pathStep  = lazy.Regexp(stepPattern)
	pathAtEnd = lazy.Regexp("(?:" + stepPattern + ")+$")
	// beforeTable matches text that the name of a table follows.
	beforeTable = lazy.Regexp(`(?i)\b(` + tableWords + `)\s+$`)
)

const stepPattern = "([\\pL\\pN\\pM_]+|(?:`[^`]*`)+)(?:\\[[^\\]]*\\])*\\."

const tableWords = "from|join|into|overwrite|table|view|describe|summarize|copy|update|using|optimize|vacuum|restore|history|detail"

// complete takes the text on either side of the cursor.
func (s *shell) complete(ctx context.Context, before, after string) *completion {
	ctx, cancel := context.WithTimeout(ctx, completionTime)
	defer cancel()
	ending := func(word string) *completion { return &completion{before: before[:len(before)-len(word)], word: word} }
	if parts := dotStart().FindStringSubmatch(before); parts != nil && parts[2] == "" {
		c := ending(parts[1])
		for _, command := range dotCommands() {
			c.offer("commands", command.name)
		}
		return c
	} else if parts != nil {
		return s.completeArgument(ctx, ending(parts[3]), parts[1])
	}
	c := ending(lastWord().FindString(before))
	for span := range sql.Spans(before) {
		switch {
		case span.End < len(before):
		case span.Kind == sql.CommentSpan && !strings.HasSuffix(before, "\n"):
			return c
		case span.Kind == sql.StringSpan && span.Unclosed:
			return s.completePath(ending(before[span.Start+1:]))
		case span.Kind == sql.QuotedNameSpan && span.Unclosed && strings.HasSuffix(before[:span.Start], "."):
			return s.completePath(ending(before[span.Start+1:]))
		case span.Kind == sql.QuotedNameSpan && span.Unclosed:
			c = ending(before[span.Start:])
		}
	}
	return s.completeName(ctx, c, before+after)
}

func (s *shell) completeArgument(ctx context.Context, c *completion, command string) *completion {
	switch command {
	case ".format":
		c.offer("formats", render.Formats...)
	case ".timer":
		c.offer("states", "on", "off")
	case ".schema":
		c.offer("tables", s.quotedTableNames(ctx)...)
	case ".read", ".output", ".profile":
		s.completePath(c)
	}
	return c
}

func (s *shell) completePath(c *completion) *completion {
	folder, start := filepath.Split(c.word)
	path, err := s.allowed(cmp.Or(folder, "."))
	if err != nil {
		return c
	}
	entries, _ := os.ReadDir(path) // what cannot be read has nothing to offer
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if name[0] != '.' || start != "" {
			c.offer("paths", folder+name)
		}
	}
	return c
}

func (s *shell) completeName(ctx context.Context, c *completion, statement string) *completion {
	if s.offerQualified(ctx, c) && len(c.choices) > 0 {
		return c
	}
	tables := s.quotedTableNames(ctx)
	if beforeTable().MatchString(c.before) {
		if c.offer("tables", tables...); len(c.choices) > 0 {
			return c
		}
	}
	var columns types.Schema
	for _, source := range sourcesIn(statement, tables) {
		schema, _ := s.session.SQL("SELECT * FROM " + source).Schema(ctx)
		columns = append(columns, schema...)
	}
	kind := "columns"
	if fields := fieldsAfter(c.before, columns); fields != nil {
		kind, columns = "fields", fields
	}
	for _, column := range columns {
		c.offer(kind, quotedName(column.Name))
	}
	if c.word == "" || strings.HasSuffix(c.before, ".") {
		return c
	}
	c.offer("tables", tables...)
	for _, keyword := range keywords {
		if c.word == strings.ToLower(c.word) {
			keyword = strings.ToLower(keyword)
		}
		c.offer("keywords", keyword)
	}
	functions, _ := flint.Collect[string](ctx, s.session.SQL("SHOW FUNCTIONS"))
	c.offer("functions", functions...)
	return c
}

// fieldsAfter returns those of the struct that some text ends with, as "o.lines[0].item." does, or nil.
func fieldsAfter(text string, columns types.Schema) types.Schema {
	var fields types.Schema
	for _, step := range pathStep().FindAllStringSubmatch(pathAtEnd().FindString(text), -1) {
		name := strings.ReplaceAll(strings.Trim(step[1], "`"), "``", "`")
		within := fields
		if within == nil { // the names so far may be those of a table
			within = columns
		}
		fields = nil
		if at := within.Index(name); at >= 0 {
			_, fields = outline(within[at].Type)
		}
	}
	return fields
}

// sourcesIn returns the tables and files that a statement names or, if it names none, the first of all tables.
func sourcesIn(statement string, tables []string) (sources []string) {
	sources = qualifiedTablesIn(statement)
	follows := ""
	for span := range sql.Spans(statement) {
		text := statement[span.Start:span.End]
		isFile := span.Kind == sql.StringSpan && text != "'-'" && (follows == "FROM" || follows == "JOIN")
		if isFile || slices.ContainsFunc(tables, func(table string) bool { return strings.EqualFold(table, text) }) {
			sources = append(sources, text)
		}
		follows = strings.ToUpper(text)
	}
	if len(sources) == 0 {
		return tables[:min(len(tables), maxGuessedTables)]
	}
	return sources
}

func (s *shell) quotedTableNames(ctx context.Context) []string {
	names, _ := s.tableNames(ctx)
	for i, name := range names {
		names[i] = quotedName(name)
	}
	return names
}

// quotedName puts a name in backticks if it needs them.
func quotedName(name string) string {
	if name != "" && lastWord().FindString(name) == name && (name[0] < '0' || name[0] > '9') {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}
