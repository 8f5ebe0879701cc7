package exec

import (
	"context"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/types"
)

// batchReader gives the blocks that a batchWriter wrote as flat batches. Its owner must close it.
type batchReader struct {
	ctx       context.Context
	batchRows int
	// asStored keeps small frames from being joined.
	asStored bool
	shuffle  core.ShuffleReader
	source   blocks.Reader
	packer   blocks.Packer
	// The rows of block from at up to end are still to come. It is a live run, or else decoded.
	block, decoded *vector.Batch
	at, end        int
	gathered, out  *vector.Batch
}

func newBatchReader(ctx context.Context, columns []types.Type, batchRows int, arena *memory.Arena) *batchReader {
	return &batchReader{
		ctx: ctx, batchRows: batchRows,
		decoded: vector.NewBatch(nil, columns), gathered: vector.NewBatch(arena, columns), out: vector.NewBatch(nil, columns),
	}
}

// newReader returns a reader that is closed with the task.
func (t *task) newReader(columns []types.Type) *batchReader {
	r := newBatchReader(t.Context, columns, t.batchRows, t.scratch)
	t.OnCompletion(r.close)
	return r
}

// start begins on a slice of some segments, and abandons any earlier blocks.
func (r *batchReader) start(fetch core.Fetch, segments []core.Segment, slice core.Slice) {
	r.startOn(&r.shuffle)
	r.shuffle.Fetch = fetch
	r.shuffle.Start(r.ctx, segments, slice)
}

// startOn is start for any blocks.
func (r *batchReader) startOn(source blocks.Reader) {
	r.close()
	r.source = source
	r.at, r.end = 0, 0
}

func (r *batchReader) close() {
	if r.source != nil {
		r.source.Close()
	}
}

// next joins small frames, as an operator's cost for each batch would otherwise outweigh that for each row. It lends
// live rows as they are, since copying them would cost more.
func (r *batchReader) next() (*vector.Batch, error) {
	r.gathered.Reset()
	for r.gathered.Len == 0 || r.gathered.Len <= r.batchRows/2 && r.gathered.Size() < maxRunBytes {
		if r.at == r.end {
			if more, err := r.nextBlock(); err != nil {
				return nil, err
			} else if !more {
				break
			}
		}
		from := r.at
		r.at = min(from+r.batchRows-r.gathered.Len, r.end)
		if r.gathered.Len == 0 && (r.asStored || r.block != r.decoded || r.at-from >= r.batchRows/4) {
			r.out.Slice(r.block, from, r.at)
			return r.out, r.cancelled()
		}
		r.gathered.AppendRange(r.block, from, r.at)
	}
	if r.gathered.Len == 0 {
		return nil, nil
	}
	return r.gathered, r.cancelled()
}

func (r *batchReader) cancelled() error {
	if r.ctx.Err() == nil {
		return nil
	}
	return context.Cause(r.ctx)
}

func (r *batchReader) nextBlock() (more bool, _ error) {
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
	for _, column := range r.decoded.Columns {
		rest = vector.Decode(column, rest)
	}
	r.decoded.Len = blocks.Records(block.Frame)
	r.block = r.decoded
	return true, nil
}
