package operator

import (
	"math/bits"
	"slices"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/types"
)

// ForStage returns r with fewer rows to a batch, if a plan's rows are so wide, or its operators and expressions so many,
// that the batches of one task would take too much together.
func (r *Runtime) ForStage(p logical.Plan) *Runtime {
	const batchesPerTask = 8
	widest, total := rowBytes(p)
	rows := max(min(r.BatchBytes/widest, batchesPerTask*r.BatchBytes/total), 1)
	narrowed := *r
	narrowed.BatchRows = min(r.BatchRows, 1<<(bits.Len64(uint64(rows))-1)) // slabs come in powers of two
	return &narrowed
}

// rowBytes returns the fixed bytes of the widest row in a plan, and those of all rows and values that are alive at once.
func rowBytes(p logical.Plan) (widest, total int64) {
	const bytesPerValue = 16
	widest = 1
	for _, column := range p.Output() {
		widest += fixedBytes(column.Type)
	}
	own := widest
	for _, e := range logical.Exprs(p) {
		logical.WalkExpr(e, func(e logical.Expr) bool {
			switch e.(type) {
			case *logical.Ref, *logical.Literal:
			default:
				own += bytesPerValue
			}
			return true
		})
	}
	_, isUnion := p.(*physical.Union)
	for _, input := range logical.Inputs(p) {
		inputWidest, inputTotal := rowBytes(input)
		widest = max(widest, inputWidest)
		if isUnion {
			total = max(total, inputTotal)
		} else {
			total += inputTotal
		}
	}
	return widest, total + own
}

func fixedBytes(t types.Type) int64 {
	layout := vector.LayoutOf(t)
	bytes := int64(layout.Width())
	if layout == vector.Fields {
		for _, field := range t.Fields() {
			bytes += fixedBytes(field.Type)
		}
	}
	return bytes
}

// Bounded returns p with its batches cut so that a copy of each takes about BatchBytes at most. Whoever copies rows
// needs that: a batch may be small only because its rows share a long value.
func (p Producer) Bounded() Producer {
	if !slices.ContainsFunc(p.Columns, func(c logical.Column) bool { return vector.LayoutOf(c.Type) >= vector.Views }) {
		return p
	}
	create := p.Create
	p.Create = func(t *Task) Operator { return &bounded{input: create(t), task: t, columns: p.Columns} }
	return p
}

type bounded struct {
	input   Operator
	task    *Task
	columns []logical.Column
	// The rows of batch from at on are still to be given.
	batch, out *vector.Batch
	at         int
}

func (b *bounded) Open(partition int) error {
	b.batch = nil
	return b.input.Open(partition)
}

func (b *bounded) Next() (*vector.Batch, error) {
	if b.batch == nil {
		batch, err := b.input.Next()
		if batch == nil || err != nil {
			return nil, err
		}
		b.batch, b.at = batch, 0
	}
	batch, from := b.batch, b.at
	b.at += batch.RowsWithin(from, b.task.BatchBytes)
	if b.at == batch.Len {
		b.batch = nil
	}
	if b.at-from == batch.Len {
		return batch, nil
	}
	if b.out == nil {
		b.out = vector.NewBatch(nil, logical.TypesOf(b.columns))
	}
	b.out.Slice(batch, from, b.at)
	return b.out, b.task.Cancelled()
}
