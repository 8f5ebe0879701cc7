package exec

import (
	"context"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/types"
)

// remoteOutput is the rows of a stage that are on executors.
type remoteOutput struct {
	// stage and credited, which is the node that shows it, are set on the driver.
	stage    *dag.Stage
	credited logical.Plan
	outputs  []*dag.Output
	// each passes on the rows of a slice, on the calling goroutine.
	each func(physical.Slice, func(*vector.Batch) error) error
}

// An opening returns the frames of an output that are in a slice's partitions.
type opening func(context.Context, *dag.Output, physical.Slice) (blocks.Frames, error)

// openAhead is how many outputs a reader has asked for at once. It bounds the bytes on their way to it.
const openAhead = 4

// frameReader reads a portion of a stage on executors.
type frameReader struct {
	ctx       context.Context
	open      opening
	batchRows int
	packer    blocks.Packer
	slice     physical.Slice
	// unopened are the outputs that are still to be asked for.
	unopened []*dag.Output
	opened   []blocks.Frames
	// skip and left count the rows before and in the wanted part, and unasked those that are not in the opened outputs.
	skip, left, unasked int64
	// The rows from at up to end of decoded are still to come.
	decoded, gathered, out *vector.Batch
	at, end                int
}

func (q *Query) newFrameReader(ctx context.Context, columns []types.Type, arena *memory.Arena, open opening) *frameReader {
	return &frameReader{
		ctx: ctx, open: open, batchRows: q.batchRows(),
		decoded: vector.NewBatch(nil, columns), gathered: vector.NewBatch(arena, columns), out: vector.NewBatch(nil, columns),
	}
}

func (r *frameReader) start(outputs []*dag.Output, slice physical.Slice) {
	r.close()
	var total int64
	for _, output := range outputs {
		total += rowsIn(output, slice)
	}
	r.skip = total * int64(slice.Part) / int64(slice.Parts)
	r.left = total*int64(slice.Part+1)/int64(slice.Parts) - r.skip
	for ; len(outputs) > 0 && rowsIn(outputs[0], slice) <= r.skip; outputs = outputs[1:] {
		r.skip -= rowsIn(outputs[0], slice)
	}
	r.slice, r.unopened, r.unasked, r.at, r.end = slice, outputs, r.skip+r.left, 0, 0
}

func (r *frameReader) close() {
	for _, frames := range r.opened {
		frames.Close()
	}
	r.opened = nil
}

// next joins small frames, as an operator's cost for each batch would otherwise outweigh that for each row.
func (r *frameReader) next() (*vector.Batch, error) {
	for r.gathered.Reset(); r.gathered.Len < r.batchRows/2+1 && r.gathered.Size() < maxRunBytes; {
		if r.at == r.end {
			if r.left == 0 {
				r.close()
				break
			} else if err := r.nextFrame(); err != nil {
				return nil, err
			}
			continue
		}
		from := r.at
		if r.at = min(r.at+r.batchRows-r.gathered.Len, r.end); r.gathered.Len == 0 && r.at-from >= r.batchRows/4 {
			r.out.Slice(r.decoded, from, r.at)
			return r.out, nil
		}
		r.gathered.AppendRange(r.decoded, from, r.at)
	}
	if r.gathered.Len == 0 {
		return nil, nil
	}
	return r.gathered, nil
}

func (r *frameReader) nextFrame() error {
	for ; len(r.opened) < openAhead && len(r.unopened) > 0 && r.unasked > 0; r.unopened = r.unopened[1:] {
		if rows := rowsIn(r.unopened[0], r.slice); rows > 0 {
			frames, err := r.open(r.ctx, r.unopened[0], r.slice)
			if err != nil {
				return err
			}
			r.opened, r.unasked = append(r.opened, frames), r.unasked-rows
		}
	}
	if len(r.opened) == 0 {
		return types.InternalError.Errorf("the output of a stage lacks %d rows", r.left)
	}
	frame, err := r.opened[0].Next()
	if err != nil {
		return err
	} else if frame == nil {
		r.opened[0].Close()
		r.opened = r.opened[1:]
		return nil
	}
	rest, err := r.packer.Unpack(frame)
	if err != nil {
		return err
	}
	for _, column := range r.decoded.Columns {
		rest = vector.Decode(column, rest)
	}
	r.decoded.Len = blocks.Records(frame)
	skipped := min(r.skip, r.decoded.Rows())
	taken := min(r.left, r.decoded.Rows()-skipped)
	r.skip, r.left, r.at, r.end = r.skip-skipped, r.left-taken, int(skipped), int(skipped+taken)
	return context.Cause(r.ctx)
}

// each passes on a slice of some outputs.
func (r *frameReader) each(outputs []*dag.Output, slice physical.Slice, f func(*vector.Batch) error) error {
	defer r.close()
	r.start(outputs, slice)
	return drain(r, f)
}

// fetching returns the opening that asks for just a slice.
func fetching(fetch core.Fetch) opening {
	return func(ctx context.Context, output *dag.Output, slice physical.Slice) (blocks.Frames, error) {
		return fetch(ctx, output, slice.From, min(slice.To, len(output.Rows)))
	}
}
