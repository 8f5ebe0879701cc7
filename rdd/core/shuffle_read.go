package core

import (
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
func (s Segment) Size(slice Slice) (rows, bytes int64) {
	from, to := s.buckets(slice)
	for bucket := from; bucket < to; bucket++ {
		rows += s.Output.Rows[bucket]
		bytes += s.Output.Bytes[bucket]
	}
	return rows, bytes
}

// Slice is, of the records in the partitions from From up to To, the Part of Parts equal parts.
type Slice struct{ From, To, Part, Parts int }

// Partition returns the slice with all records of one partition.
func Partition(p int) Slice { return Slice{From: p, To: p + 1, Parts: 1} }

// Fetch returns some records of an output. Its errors, and those of the reader, are a *dag.FetchError unless the
// context has ended.
type Fetch func(context.Context, *dag.Output, blocks.Selection) (blocks.Reader, error)

// FetchLocal is the Fetch for what was kept within the process.
func FetchLocal(_ context.Context, output *dag.Output, s blocks.Selection) (blocks.Reader, error) {
	reader, err := output.Local.(interface {
		Open(blocks.Selection) (blocks.Reader, error)
	}).Open(s)
	if err != nil {
		return nil, output.Lost(err)
	}
	return localReader{reader, output}, nil
}

type localReader struct {
	blocks.Reader
	output *dag.Output
}

func (r localReader) Next() (blocks.Block, error) {
	block, err := r.Reader.Next()
	if err != nil {
		return blocks.Block{}, r.output.Lost(err)
	}
	return block, nil
}

// openAhead is how many segments a reader has asked for at once. It bounds the bytes on their way to it.
const openAhead = 4

// ShuffleReader is a blocks.Reader over a slice of some segments. It may be started again.
type ShuffleReader struct {
	Fetch Fetch

	ctx   context.Context
	slice Slice
	// unopened are the segments that are still to be asked for, and wanted the records of those.
	unopened []Segment
	wanted   blocks.Selection
	opened   []blocks.Reader
	// due counts the records that have not been given.
	due int64
}

// Start begins on a slice, and abandons any earlier one.
func (r *ShuffleReader) Start(ctx context.Context, segments []Segment, slice Slice) {
	r.Close()
	var total int64
	for _, segment := range segments {
		rows, _ := segment.Size(slice)
		total += rows
	}
	r.ctx = ctx
	r.slice = slice
	r.unopened = segments
	r.wanted.Skip = total * int64(slice.Part) / int64(slice.Parts)
	r.wanted.Take = total*int64(slice.Part+1)/int64(slice.Parts) - r.wanted.Skip
	r.due = r.wanted.Take
}

// Next implements blocks.Reader.
func (r *ShuffleReader) Next() (blocks.Block, error) {
	for {
		if err := r.open(); err != nil {
			return blocks.Block{}, err
		} else if len(r.opened) == 0 && r.due > 0 {
			return blocks.Block{}, types.InternalError.Errorf("the output of a stage lacks %d records", r.due)
		} else if len(r.opened) == 0 {
			return blocks.Block{}, nil
		}
		block, err := r.opened[0].Next()
		if !block.IsEnd() || err != nil {
			r.due -= int64(block.To - block.From)
			return block, err
		}
		r.opened[0].Close()
		r.opened = slices.Delete(r.opened, 0, 1)
	}
}

func (r *ShuffleReader) open() error {
	for len(r.opened) < openAhead && len(r.unopened) > 0 && r.wanted.Take > 0 {
		segment := r.unopened[0]
		r.unopened = r.unopened[1:]
		rows, _ := segment.Size(r.slice)
		first, end := r.wanted.Pass(int(rows))
		if first == end {
			continue
		}
		selection := blocks.Selection{Skip: int64(first), Take: int64(end - first)}
		selection.From, selection.To = segment.buckets(r.slice)
		reader, err := r.Fetch(r.ctx, segment.Output, selection)
		if err != nil {
			return err
		}
		r.opened = append(r.opened, reader)
	}
	return nil
}

// Close implements blocks.Reader.
func (r *ShuffleReader) Close() {
	for _, reader := range r.opened {
		reader.Close()
	}
	r.opened = r.opened[:0]
	r.unopened, r.due = nil, 0
}

// resultReader goes on where it was if its output has to be computed again.
type resultReader struct {
	ShuffleReader
	result *dag.Result
	output *dag.Output
	given  int64
	tries  int
}

// ReadResult returns a slice of one task's output, for the owner of the job.
func ReadResult(ctx context.Context, fetch Fetch, result *dag.Result, task int, slice Slice) blocks.Reader {
	r := &resultReader{ShuffleReader: ShuffleReader{Fetch: fetch}, result: result, output: result.Outputs()[task]}
	r.Start(ctx, Segments(r.output), slice)
	return r
}

func (r *resultReader) Next() (blocks.Block, error) {
	for {
		block, err := r.ShuffleReader.Next()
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
		r.output = r.result.Outputs()[r.output.Task]
		r.Start(r.ctx, Segments(r.output), r.slice)
		r.wanted.Skip += r.given
		r.wanted.Take -= r.given
		r.due -= r.given
	}
}
