package operator

import (
	"math/bits"
	"slices"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/types"
)

// ForStage returns r with the rows to a batch that suit a plan. They are fewer if its rows are so wide, or its operators and
// expressions so many, that the batches of one task would take too much together.
func (r *Runtime) ForStage(p logical.Plan) *Runtime {
	const batchesPerTask = 8
	load := loadOf(p)
	fitting := max(min(r.BatchBytes/load.widest, batchesPerTask*r.BatchBytes/load.total), 1)
	own := *r
	if load.callsForeign {
		own.BatchRows = foreignBatchRows(r.Env.Settings)
	}
	own.BatchRows = min(own.BatchRows, 1<<(bits.Len64(uint64(fitting))-1)) // slabs come in powers of two
	return &own
}

// foreignBatchRows is by default more than usual, since a call to another process costs far more than a miss in the cache.
func foreignBatchRows(settings conf.Settings) int {
	most := conf.BatchRows.GetOr(settings, conf.MaxBatchRows)
	if wanted := conf.ForeignBatchRows.Get(settings); wanted > 0 {
		return min(wanted, most)
	}
	return most
}

// rowLoad is what one row asks of a plan.
type rowLoad struct {
	// widest is the fixed bytes of the widest row, and total those of all rows and values that are alive at once.
	widest, total int64
	// callsForeign is set if a function in another language is called.
	callsForeign bool
}

func loadOf(p logical.Plan) rowLoad {
	load := ownLoad(p)
	_, isUnion := p.(*physical.Union)
	var below int64
	for _, input := range logical.Inputs(p) {
		inputLoad := loadOf(input)
		load.widest = max(load.widest, inputLoad.widest)
		load.callsForeign = load.callsForeign || inputLoad.callsForeign
		if isUnion {
			below = max(below, inputLoad.total)
		} else {
			below += inputLoad.total
		}
	}
	load.total += below
	return load
}

// ownLoad is loadOf for a node without its inputs.
func ownLoad(p logical.Plan) rowLoad {
	const bytesPerValue = 16
	load := rowLoad{widest: 1}
	for _, column := range p.Output() {
		load.widest += fixedBytes(column.Type)
	}
	load.total = load.widest
	if transform, ok := p.(*physical.Transform); ok {
		load.callsForeign = transform.IsForeign
	}
	count := func(e logical.Expr) bool {
		switch n := e.(type) {
		case *logical.Ref, *logical.Literal:
			return false
		case *logical.Call:
			load.callsForeign = load.callsForeign || n.Function.Foreign != nil
		}
		load.total += bytesPerValue
		return true
	}
	for _, e := range logical.Exprs(p) {
		logical.WalkExpr(e, count)
	}
	return load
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
