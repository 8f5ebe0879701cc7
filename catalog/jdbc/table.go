package jdbc

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/nearest"
	"github.com/flint/flint/types"
)

// Table is a table or a query of a database, as some options name it. It may not exist.
type Table struct {
	databases *Databases
	database  *database
	// name is for messages. relation is SQL: a quoted name, or a query in parentheses.
	name, relation string
	isQuery        bool

	zone             *time.Location
	prefersNTZ       bool
	pushesPredicates bool
	partitioning     *partitioning
	// batchRows is the most rows in one INSERT.
	batchRows int
	truncates bool
}

const (
	// ownOptions are honoured, and ignoredOptions change no answer.
	ownOptions = "url dbtable query partitionColumn lowerBound upperBound numPartitions pushDownPredicate " +
		"preferTimestampNTZ batchsize truncate"
	ignoredOptions = "driver fetchsize pushDownAggregate pushDownLimit pushDownOffset pushDownTableSample"
)

// Table checks some options, and does no I/O. Timestamps that the database holds without a zone are taken to be in this one.
func (d *Databases) Table(given map[string]string, zone *time.Location) (*Table, error) {
	if err := checkOptionNames(given); err != nil {
		return nil, err
	}
	options := format.NewOptions(given)
	found, err := d.find(options)
	if err != nil {
		return nil, err
	}
	t := &Table{
		databases: d, database: found, zone: zone,
		prefersNTZ:       options.Bool("preferTimestampNTZ", false),
		pushesPredicates: options.Bool("pushDownPredicate", true),
		batchRows:        options.Int("batchsize", 1000),
		truncates:        options.Bool("truncate", false),
	}
	if t.batchRows < 1 {
		options.Fail("batchsize", "at least 1")
	}
	if err := t.setRelation(strings.TrimSpace(options.Text("dbtable", "")), strings.TrimSpace(options.Text("query", ""))); err != nil {
		return nil, err
	}
	t.partitioning, err = partitioningOf(options)
	if err != nil {
		return nil, err
	}
	return t, options.Err()
}

// checkOptionNames refuses what it does not know, since that may be meant to secure the connection or to change the rows.
func checkOptionNames(given map[string]string) error {
	known := slices.Concat(strings.Fields(ownOptions), strings.Fields(ignoredOptions), connectionOptions())
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.ContainsFunc(known, func(own string) bool { return strings.EqualFold(own, name) }) {
			return types.UnsupportedFeature.Errorf("jdbc takes no option %q; the nearest is %s", name, nearest.Name(name, known))
		}
	}
	return nil
}

// setRelation ends a query with a line break, in case it ends in a comment.
func (t *Table) setRelation(dbtable, query string) error {
	if (dbtable == "") == (query == "") {
		return format.ErrOption.Errorf("jdbc needs one of the options dbtable and query")
	}
	if query == "" && !strings.HasPrefix(dbtable, "(") {
		var err error
		t.name = dbtable
		t.relation, err = t.database.dialect.quoteTable(dbtable)
		return err
	}
	if query == "" {
		query = "SELECT * FROM " + dbtable
	}
	t.name = "query"
	t.relation = "(" + strings.TrimRight(query, "; \t\r\n") + "\n)"
	t.isQuery = true
	return nil
}

// alias qualifies each column, since some databases take a quoted word that stands alone for a string.
const alias = "t"

func (t *Table) from() string { return " FROM " + t.relation + " " + alias }

// Open finds the columns. Its error is ErrNoTable if the table may be absent.
func (t *Table) Open(ctx context.Context) (*Source, error) {
	conn, err := t.database.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.release()
	defer t.database.work()()
	columns, err := t.columns(ctx, conn)
	if err != nil && t.database.dialect.isMissing(err) {
		return nil, failure(ctx, ErrNoTable, "cannot read "+t.name, err)
	}
	if err != nil {
		return nil, t.readError(ctx, err)
	}
	source := &Source{table: t, columns: map[string]*column{}}
	for _, c := range columns {
		if source.columns[c.Name] != nil {
			return nil, types.ErrorClass("COLUMN_ALREADY_EXISTS").Errorf("the %s has two columns named `%s`", t.name, c.Name)
		}
		source.columns[c.Name] = c
		source.schema = append(source.schema, c.Field)
	}
	source.bounds, err = t.partitioning.bounds(source)
	return source, err
}

func (t *Table) columns(ctx context.Context, conn *connection) (columns []*column, err error) {
	dialect := t.database.dialect
	comparesStrings := false
	if dialect.storesUTF8 != nil {
		comparesStrings, err = dialect.storesUTF8(ctx, conn.Conn)
		if err != nil {
			return nil, err
		}
	}
	rows, err := conn.query(ctx, "SELECT *"+t.from()+" WHERE 1 = 0")
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // there are none
	described, err := rows.ColumnTypes()
	for _, found := range described {
		c := &column{Field: types.Field{Name: found.Name()}, value: alias + "." + dialect.quote(found.Name())}
		dialect.describe(c, found)
		if c.Type == types.String && !comparesStrings {
			c.isComparable = false
		}
		if c.Type == types.TimestampNTZ && !t.prefersNTZ {
			c.Type = types.Timestamp
			c.zone = t.zone
			// Where clocks are put forward or back, times on them are not in the order of their instants.
			c.isComparable = c.isComparable && calendar.NewZone(t.zone).IsAlwaysUTC()
		}
		columns = append(columns, c)
	}
	return columns, err
}

func (t *Table) readError(ctx context.Context, err error) error {
	return failure(ctx, ErrStatement, "cannot read "+t.name, err)
}

func (t *Table) identity() string {
	return fmt.Sprintf("%q %q %t %v", t.database.identity, t.relation, t.prefersNTZ, t.partitioning)
}
