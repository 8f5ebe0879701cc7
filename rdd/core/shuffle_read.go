package core

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/types"
)

// Segment is the records that an output has of some splits, with a bucket for each partition.
type Segment struct {
	Output      *dag.Output
	firstBucket int
}

// Segments returns those of some outputs of one stage, in the order of their splits.
func Segments(outputs ...*dag.Output) (segments []Segment) {
	for _, output := range outputs {
		for i := range output.Splits {
			segments = append(segments, Segment{output, i * output.Partitions})
		}
	}
	slices.SortStableFunc(segments, func(a, b Segment) int { return a.split() - b.split() })
	return segments
}

func (s Segment) split() int { return s.Output.Splits[s.firstBucket/s.Output.Partitions] }

// buckets allows for an output with fewer partitions than its readers suppose. The others are empty.
func (s Segment) buckets(slice Slice) (from, to int) {
	return s.firstBucket + min(slice.From, s.Output.Partitions), s.firstBucket + min(slice.To, s.Output.Partitions)
}

// Size returns the rows and the bytes in the partitions of a slice.
func (s Segment) Size(slice Slice) (rows, bytes int64) { return s.Output.Size(s.buckets(slice)) }

// SizeOf is the size of all parts of a slice of some segments.
func SizeOf(segments []Segment, slice Slice) (rows, bytes int64) {
	for _, segment := range segments {
		moreRows, moreBytes := segment.Size(slice)
		rows += moreRows
		bytes += moreBytes
	}
	return rows, bytes
}

// Slice is, of the records in the partitions from From up to To, the Part of Parts equal parts.
type Slice struct{ From, To, Part, Parts int }

// Partition returns the slice with all records of one partition.
func Partition(p int) Slice { return Slice{From: p, To: p + 1, Parts: 1} }

// Fetch returns some records of an output. The reader's errors are a *dag.FetchError unless the context has ended.
type Fetch func(context.Context, *dag.Output, blocks.Selection) blocks.Reader

// Fetch is a Fetch. It reads the executor's own outputs without the network.
func (e *Executor) Fetch(ctx context.Context, output *dag.Output, s blocks.Selection) blocks.Reader {
	if output.Place != e.Place {
		return e.FetchOthers(ctx, output, s)
	}
	return blocks.Explain(e.Kept(output.Attempt).Open(s), output.Lost)
}

// copyKey names some buckets of another executor's output. Their copy has them in one.
type copyKey struct {
	stage    dag.StageID
	attempt  dag.AttemptID
	from, to int
}

// Copy is FetchOthers for what every task reads whole. It fetches only once, and reports if it did now.
func (e *Executor) Copy(ctx context.Context, output *dag.Output, s blocks.Selection) (_ blocks.Reader, fetched bool) {
	made, release, err := e.copies.Get(ctx, copyKey{output.Stage, output.Attempt, s.From, s.To}, func() (Releaser, error) {
		fetched = true
		kept := e.Store.Keep(blocks.Keeping{MostMemory: e.Budget.Limit()})
		from := e.FetchOthers(ctx, output, blocks.Buckets(s.From, s.To))
		err := blocks.Drain(from, func(block blocks.Block) error { return kept.Append(0, block.Frame) })
		if err = cmp.Or(err, kept.Finish()); err != nil {
			kept.Release()
		}
		return kept, err
	})
	if err != nil {
		return blocks.Failed{Err: err}, false
	}
	defer release() // an open reader outlasts it
	s.From, s.To = 0, 1
	return blocks.Explain(made.(*blocks.Kept).Open(s), output.Lost), fetched
}

// Forget frees the copies of a stage's outputs.
func (e *Executor) Forget(id dag.StageID) {
	e.copies.Drop(func(key copyKey) bool { return key.stage == id })
}

// openAhead is how many segments a reader has asked for at once. It bounds the bytes on their way to it.
const openAhead = 4

// ReadShuffle returns a slice of some segments.
func ReadShuffle(ctx context.Context, fetch Fetch, segments []Segment, slice Slice) blocks.Reader {
	return readShuffle(ctx, fetch, segments, slice, 0)
}

// readShuffle leaves out the first so many records.
func readShuffle(ctx context.Context, fetch Fetch, segments []Segment, slice Slice, skip int64) blocks.Reader {
	total, _ := SizeOf(segments, slice)
	first := total*int64(slice.Part)/int64(slice.Parts) + skip
	due := total*int64(slice.Part+1)/int64(slice.Parts) - first
	wanted := blocks.Selection{Skip: first, Take: due}
	return &shuffleReader{ctx: ctx, fetch: fetch, slice: slice, unopened: segments, wanted: wanted, due: due}
}

type shuffleReader struct {
	ctx   context.Context
	fetch Fetch
	slice Slice
	// unopened are the segments that are still to be asked for, and wanted the records of those.
	unopened []Segment
	wanted   blocks.Selection
	opened   []blocks.Reader
	// due counts the records that have not been given.
	due int64
}

func (r *shuffleReader) Next() (blocks.Block, error) {
	for r.open(); len(r.opened) > 0; r.open() {
		block, err := r.opened[0].Next()
		if !block.IsEnd() || err != nil {
			r.due -= int64(block.To - block.From)
			return block, err
		}
		r.opened[0].Close()
		r.opened = slices.Delete(r.opened, 0, 1)
	}
	if r.due > 0 {
		return blocks.Block{}, types.InternalError.Errorf("the output of a stage lacks %d records", r.due)
	}
	return blocks.Block{}, nil
}

func (r *shuffleReader) open() {
	for len(r.opened) < openAhead && len(r.unopened) > 0 && r.wanted.Take > 0 {
		segment := r.unopened[0]
		r.unopened = r.unopened[1:]
		rows, _ := segment.Size(r.slice)
		if first, end := r.wanted.Pass(int(rows)); first < end {
			selection := blocks.Selection{Skip: int64(first), Take: int64(end - first)}
			selection.From, selection.To = segment.buckets(r.slice)
			r.opened = append(r.opened, r.fetch(r.ctx, segment.Output, selection))
		}
	}
}

func (r *shuffleReader) Close() {
	for _, reader := range r.opened {
		reader.Close()
	}
	*r = shuffleReader{}
}

// resultReader goes on where it was if its output has to be computed again.
type resultReader struct {
	blocks.Reader
	ctx    context.Context
	result *dag.Result
	output *dag.Output
	given  int64
	tries  int
	// open reads the output, after the records that have been given.
	open func()
}

// ReadResult returns a slice of one task's output, for the owner of the job.
func (e *Executor) ReadResult(ctx context.Context, result *dag.Result, task int, slice Slice) blocks.Reader {
	r := &resultReader{ctx: ctx, result: result}
	r.open = func() {
		r.output = result.Outputs()[task]
		r.Reader = readShuffle(ctx, e.Fetch, Segments(r.output), slice, r.given)
	}
	r.open()
	return r
}

func (r *resultReader) Next() (blocks.Block, error) {
	for {
		block, err := r.Reader.Next()
		if err == nil && !block.IsEnd() {
			err = r.result.Use(r.output)
		}
		lost, isLost := errors.AsType[*dag.FetchError](err)
		if r.ctx.Err() != nil {
			return blocks.Block{}, context.Cause(r.ctx)
		} else if !isLost {
			r.given += int64(block.To - block.From)
			return block, err
		}
		r.tries++
		if err := r.result.Recover(r.ctx, lost, r.tries); err != nil {
			return blocks.Block{}, err
		}
		r.Close()
		r.open()
	}
}
