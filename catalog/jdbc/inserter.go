package jdbc

import (
	"context"
	"database/sql"
	"strings"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// maxInsertBytes is about the most strings in an INSERT of several rows.
const maxInsertBytes = 1 << 20

// inserter gathers rows into statements of many.
type inserter struct {
	table *Table
	tx    *sql.Tx
	// head is the statement up to its first row.
	head    string
	maxRows int
	written int64
	// prepared takes preparedRows rows. A statement that a driver such as pgx has kept by
	// itself might convert its parameters to the types of a table that has since been replaced.
	prepared     *sql.Stmt
	preparedRows int

	// The rest is the statement so far.
	tuples []string
	bound  parameters
	bytes  int
}

func newInserter(t *Table, tx *sql.Tx, schema types.Schema) *inserter {
	dialect := t.database.dialect
	names := make([]string, len(schema))
	for i, field := range schema {
		names[i] = dialect.quote(field.Name)
	}
	return &inserter{
		table: t, tx: tx, head: "INSERT INTO " + t.relation + " (" + strings.Join(names, ", ") + ") VALUES ",
		maxRows: min(t.batchRows, dialect.maxParameters/max(len(schema), 1)), bound: parameters{dialect: dialect},
	}
}

func (in *inserter) insertAll(ctx context.Context, rows Rows) error {
	var failed error
	err := rows(func(batch *vector.Batch) bool {
		for row := 0; row < batch.Len && failed == nil; row++ {
			failed = in.add(ctx, batch, row)
		}
		return failed == nil
	})
	if failed != nil {
		return failed
	}
	if err != nil {
		return err
	}
	return in.flush(ctx)
}

// close comes before the end of the transaction, after which a proxy may lend the server's connection to someone else.
func (in *inserter) close() error {
	if in.prepared == nil {
		return nil
	}
	return in.prepared.Close()
}

func (in *inserter) add(ctx context.Context, batch *vector.Batch, row int) error {
	placeholders := make([]string, len(batch.Columns))
	for i, column := range batch.Columns {
		values, at := column.Locate(row)
		if values.IsNull(at) {
			placeholders[i] = in.bound.bind(nil)
			continue
		}
		value, err := in.bound.dialect.parameter(values, at)
		if err != nil {
			return err
		}
		placeholders[i] = in.bound.bind(value)
		if values.Layout() == vector.Views {
			in.bytes += len(values.Bytes(at))
		}
	}
	in.tuples = append(in.tuples, "("+strings.Join(placeholders, ", ")+")")
	if len(in.tuples) >= in.maxRows || in.bytes >= maxInsertBytes {
		return in.flush(ctx)
	}
	return nil
}

func (in *inserter) flush(ctx context.Context) error {
	if len(in.tuples) == 0 {
		return nil
	}
	if err := in.prepare(ctx); err != nil {
		return in.table.writeError(ctx, err)
	}
	if _, err := in.prepared.ExecContext(ctx, in.bound.values...); err != nil {
		return in.table.writeError(ctx, err)
	}
	in.written += int64(len(in.tuples))
	in.tuples = in.tuples[:0]
	in.bound.values = in.bound.values[:0]
	in.bytes = 0
	return nil
}

func (in *inserter) prepare(ctx context.Context) (err error) {
	if len(in.tuples) == in.preparedRows {
		return nil
	}
	if err := in.close(); err != nil {
		return err
	}
	in.preparedRows = len(in.tuples)
	in.prepared, err = in.tx.PrepareContext(ctx, in.head+strings.Join(in.tuples, ", "))
	return err
}
