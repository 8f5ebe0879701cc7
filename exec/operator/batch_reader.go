package operator

import (
	"context"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/types"
)

// BatchReader gives the blocks that a BatchWriter wrote as flat batches. Its owner must close it.
type BatchReader struct {
	Context   context.Context
	BatchRows int
	columns   []types.Type
	arena     *memory.Arena
	// asStored keeps small frames from being joined.
	asStored bool
	source   blocks.Reader
	packer   blocks.Packer
	// The rows of block from at up to end are still to come. It is a live run, or else Decoded.
	block, Decoded *vector.Batch
	at, end        int
	frameBytes     int
	gathered, out  *vector.Batch
}

// NewBatchReader returns a reader that has not started.
func NewBatchReader(ctx context.Context, columns []types.Type, batchRows int, arena *memory.Arena) *BatchReader {
	return &BatchReader{
		Context: ctx, BatchRows: batchRows, columns: columns, arena: arena,
		Decoded: vector.NewBatch(nil, columns), gathered: &vector.Batch{}, out: vector.NewBatch(nil, columns),
	}
}

// NewReader returns a reader that is closed with the task.
func (t *Task) NewReader(columns []types.Type) *BatchReader {
	r := NewBatchReader(t.Context, columns, t.BatchRows, t.Scratch)
	t.OnCompletion(r.Close)
	return r
}

// Reading returns the producer of partitions that are blocks, which open returns.
func Reading(columns []logical.Column, partitions int, open func(context.Context, int) blocks.Reader) Producer {
	return Producer{Columns: columns, Partitions: partitions, Create: func(t *Task) Operator {
		return readOperator{t.NewReader(logical.TypesOf(columns)), open}
	}}
}

type readOperator struct {
	*BatchReader
	open func(context.Context, int) blocks.Reader
}

func (o readOperator) Open(partition int) error {
	o.Start(o.open(o.Context, partition))
	return nil
}

// Start begins on some blocks, and abandons any earlier ones.
func (r *BatchReader) Start(source blocks.Reader) {
	r.Close()
	r.source = source
	r.at, r.end = 0, 0
}

// Close abandons the blocks. The reader may be started again.
func (r *BatchReader) Close() {
	if r.source != nil {
		r.source.Close()
	}
}

// enoughGathered is a size in bytes at which a batch repays its fixed costs, however few its rows.
const enoughGathered = 256 << 10

// Next joins small frames, as an operator's cost for each batch would otherwise outweigh that for each row. It lends
// live rows as they are, since copying them would cost more.
func (r *BatchReader) Next() (*vector.Batch, error) {
	r.gathered.Reset()
	for r.gathered.Len == 0 || r.gathered.Len <= r.BatchRows/2 && r.gathered.Size() < enoughGathered {
		if r.at == r.end {
			if more, err := r.nextBlock(); err != nil {
				return nil, err
			} else if !more {
				break
			}
		}
		from := r.at
		r.at = min(from+r.BatchRows-r.gathered.Len, r.end)
		if r.gathered.Len == 0 && (r.asStored || r.block != r.Decoded || r.at-from >= r.BatchRows/4 || r.frameBytes >= enoughGathered) {
			r.out.Slice(r.block, from, r.at)
			return r.out, context.Cause(r.Context)
		}
		if r.gathered.Len > 0 && r.block.CopiedSize(from, r.at, enoughGathered) > enoughGathered {
			r.at = from
			break
		}
		if len(r.gathered.Columns) < len(r.columns) { // most readers never gather
			r.gathered = vector.NewBatch(r.arena, r.columns)
		}
		r.gathered.AppendRange(r.block, from, r.at)
	}
	if r.gathered.Len == 0 {
		return nil, nil
	}
	return r.gathered, context.Cause(r.Context)
}

func (r *BatchReader) nextBlock() (more bool, _ error) {
	block, err := r.source.Next()
	if block.IsEnd() || err != nil {
		return false, err
	}
	r.at, r.end = block.From, block.To
	if block.Live != nil {
		r.block = block.Live.(*liveRun).rows
		return true, nil
	}
	rest, err := r.packer.Unpack(block.Frame)
	if err != nil {
		return false, err
	}
	r.frameBytes = len(rest)
	for _, column := range r.Decoded.Columns {
		rest = vector.Decode(column, rest)
	}
	r.Decoded.Len = blocks.Records(block.Frame)
	r.block = r.Decoded
	return true, nil
}
