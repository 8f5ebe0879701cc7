package jdbc

import (
	"context"
	"database/sql"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// ErrValue is raised for a value that the type of its column cannot hold.
const ErrValue types.ErrorClass = "FAILED_JDBC.UNREADABLE_VALUE"

// NewReader implements catalog.Source.
func (s *Source) NewReader(scan *format.Scan, arena *memory.Arena) (format.Reader, error) {
	r := &reader{table: s.table, scan: scan, row: make([]any, max(len(scan.Columns), 1))}
	for i := range r.row {
		r.targets = append(r.targets, &r.row[i])
	}
	for _, field := range scan.Columns {
		r.decoders = append(r.decoders, decoderOf(s.columns[field.Name]))
		r.run = append(r.run, vector.NewIn(arena, field.Type))
		r.picked = append(r.picked, vector.NewIn(arena, field.Type))
	}
	return r, nil
}

type reader struct {
	table       *Table
	scan        *format.Scan
	decoders    []decoder
	run, picked []*vector.Vector
	// row has the driver's values, and targets points to each.
	row, targets []any

	// These are set while a split is being read.
	ctx    context.Context
	cancel context.CancelFunc
	conn   *connection
	rows   *sql.Rows
}

func (r *reader) Open(ctx context.Context, s format.Split) error {
	r.release()
	conn, err := r.table.database.connect(ctx)
	if err != nil {
		return err
	}
	defer r.table.database.work()()
	r.conn = conn
	r.ctx, r.cancel = context.WithCancel(ctx)
	query := s.(split)
	r.rows, err = conn.query(r.ctx, query.text, query.parameters...)
	if err != nil {
		r.release()
		return r.table.readError(ctx, err)
	}
	return nil
}

func (r *reader) Next() (n int, err error) {
	if r.rows == nil {
		return 0, nil
	}
	defer r.table.database.work()()
	for _, values := range r.run {
		values.Reset(0)
	}
	for n < r.scan.BatchRows && !r.isFull(n) {
		if !r.rows.Next() {
			return n, r.finish()
		}
		if err := r.readRow(); err != nil {
			return 0, err
		}
		n++
	}
	return n, nil
}

func (r *reader) isFull(rows int) bool {
	var size int64
	for _, values := range r.run {
		size += values.Size()
	}
	return rows > 0 && r.scan.BatchBytes > 0 && size >= r.scan.BatchBytes
}

func (r *reader) readRow() error {
	if err := r.rows.Scan(r.targets...); err != nil {
		return r.table.readError(r.ctx, err)
	}
	for i, values := range r.run {
		if r.row[i] == nil {
			values.AppendNulls(1)
		} else if !r.decoders[i](values, r.row[i]) {
			return ErrValue.Errorf("the column `%s` of %s has the value %.80q, which is no %s; the option query can convert it",
				r.scan.Columns[i].Name, r.table.name, textOf(r.row[i]), values.Type)
		}
	}
	return nil
}

// finish gives the connection back as soon as the last row has been read.
func (r *reader) finish() error {
	defer r.release()
	if err := r.rows.Err(); err != nil {
		return r.table.readError(r.ctx, err)
	}
	return nil
}

func (r *reader) Column(position int, rows []int32, _ bool) (*vector.Vector, error) {
	if rows == nil {
		return r.run[position], nil
	}
	r.picked[position].Gather(r.run[position], rows)
	return r.picked[position], nil
}

func (r *reader) Close() error {
	r.release()
	return nil
}

// release cancels the query first, since a driver would otherwise read the rest of its rows.
func (r *reader) release() {
	if r.conn == nil {
		return
	}
	r.cancel()
	if r.rows != nil {
		_ = r.rows.Close() // it can only tell of the cancellation
	}
	r.conn.release()
	r.conn = nil
	r.rows = nil
}
