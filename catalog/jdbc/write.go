package jdbc

import (
	"context"
	"fmt"
	"strings"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Mode says what a write does before it adds its rows.
type Mode uint8

const (
	// Append does nothing.
	Append Mode = iota
	// ReplaceRows deletes the rows, and keeps the table.
	ReplaceRows
	// Create makes the table.
	Create
	// ReplaceTable drops the table, and makes it anew.
	ReplaceTable
)

// Rows lends batches to a function until that returns false.
type Rows func(yield func(*vector.Batch) bool) error

// CheckWritable returns an error for a query.
func (t *Table) CheckWritable() error {
	if t.isQuery {
		return types.UnsupportedFeature.Errorf("a query cannot be written to; give the option dbtable the name of a table")
	}
	return nil
}

// OverwriteMode returns how a DataFrame overwrites the table. It keeps a table that a rollback would not bring back.
func (t *Table) OverwriteMode() Mode {
	if t.truncates || !t.database.dialect.hasTransactionalDDL {
		return ReplaceRows
	}
	return ReplaceTable
}

// Target returns the column that takes a value, with the type that the value has to be given first.
func (s *Source) Target(name string, given types.Type) (types.Field, error) {
	c, err := s.find(name)
	if err != nil {
		return types.Field{}, err
	}
	if c.isRounded && given.IsNumeric() || c.takesBoolean && given == types.Boolean {
		return types.Field{Name: c.Name, Type: given}, nil
	}
	return types.Field{Name: c.Name, Type: c.storedType()}, nil
}

// CheckTypes returns an error unless a new table can have the columns.
func (t *Table) CheckTypes(schema types.Schema) error {
	for _, field := range schema {
		if t.database.dialect.typeNames[field.Type.Kind()] == "" {
			return types.ErrorClass("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE").Errorf(
				"jdbc cannot write the column `%s`, of type %s; cast it, or use to_json", field.Name, field.Type)
		}
	}
	return nil
}

// Write stores rows in one transaction, and returns their number. Columns that the schema lacks get their defaults.
func (t *Table) Write(ctx context.Context, mode Mode, schema types.Schema, rows Rows) (int64, error) {
	conn, err := t.database.connect(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.release()
	defer t.database.work()()
	defer t.databases.writes.Add(1)
	if mode != Create || t.database.dialect.hasTransactionalDDL {
		return t.transact(ctx, conn, mode, schema, rows)
	}
	if _, err := conn.ExecContext(ctx, t.creation(schema)); err != nil {
		return 0, failure(ctx, ErrStatement, "cannot read "+t.name+", nor create it", err)
	}
	written, err := t.transact(ctx, conn, Append, schema, rows)
	if err != nil {
		conn.release() // a cancellation may have broken it
		return 0, t.dropAfter(ctx, err)
	}
	return written, nil
}

// dropAfter drops a table that was made for a write which has failed.
func (t *Table) dropAfter(ctx context.Context, cause error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), t.database.patience)
	defer cancel()
	if _, err := t.database.pool.ExecContext(ctx, "DROP TABLE "+t.relation); err != nil {
		return fmt.Errorf("%w; the new table could not be dropped: %w", cause, err)
	}
	return cause
}

func (t *Table) transact(ctx context.Context, conn *connection, mode Mode, schema types.Schema, rows Rows) (int64, error) {
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return 0, t.writeError(ctx, err)
	}
	defer func() { _ = tx.Rollback() }() // if this fails, the end of the connection does it
	for _, statement := range t.preparation(mode, schema) {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return 0, t.writeError(ctx, err)
		}
	}
	in := newInserter(t, tx, schema)
	if err := in.insertAll(ctx, rows); err != nil {
		return 0, err
	}
	if err := in.close(); err != nil {
		return 0, t.writeError(ctx, err)
	}
	if err := tx.Commit(); err != nil {
		return 0, failure(ctx, ErrStatement, "the database did not confirm the write to "+t.name, err)
	}
	return in.written, nil
}

func (t *Table) preparation(mode Mode, schema types.Schema) (statements []string) {
	switch mode {
	case ReplaceRows:
		if lock := t.database.dialect.lockTable; lock != "" {
			// Two overwrites at once would otherwise leave the rows of both.
			statements = append(statements, fmt.Sprintf(lock, t.relation))
		}
		return append(statements, "DELETE FROM "+t.relation)
	case Create:
		return []string{t.creation(schema)}
	case ReplaceTable:
		return []string{"DROP TABLE " + t.relation, t.creation(schema)}
	}
	return nil
}

func (t *Table) creation(schema types.Schema) string {
	dialect := t.database.dialect
	columns := make([]string, len(schema))
	for i, field := range schema {
		columns[i] = dialect.quote(field.Name) + " " + dialect.typeNames[field.Type.Kind()]
		if field.Type.Kind() == types.KindDecimal {
			columns[i] += fmt.Sprintf("(%d, %d)", field.Type.Precision(), field.Type.Scale())
		}
	}
	return "CREATE TABLE " + t.relation + " (" + strings.Join(columns, ", ") + ")"
}

func (t *Table) writeError(ctx context.Context, err error) error {
	return failure(ctx, ErrStatement, "cannot write to "+t.name, err)
}
