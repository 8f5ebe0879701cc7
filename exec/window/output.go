package window

import (
	"github.com/flint/flint/internal/vector"
)

// output gives some rows with the results of the calls, in batches.
type output struct {
	kept  []*vector.Vector
	calls []callResults
	// The rows from given up to rows are still to come.
	given, rows int
	batch       *vector.Batch
}

// callResults is the results of a call for the rows of an output, which are asked for in order.
type callResults interface {
	// prepare returns the end of the rows, from from up to at most to, that can be written now. There is at least one.
	prepare(from, to int) (end int, err error)
	// write lends the results of rows that have been prepared.
	write(from, to int, out *vector.Vector)
}

func (o *output) start(kept []*vector.Vector, rows int) {
	o.kept = kept
	o.calls = o.calls[:0]
	o.given, o.rows = 0, rows
}

func (o *output) next(mostRows int) (_ *vector.Batch, err error) {
	from := o.given
	to := min(from+mostRows, o.rows)
	for _, call := range o.calls {
		to, err = call.prepare(from, to)
		if err != nil {
			return nil, err
		}
	}
	for i, column := range o.kept {
		o.batch.Columns[i].Slice(column, from, to)
	}
	for i, call := range o.calls {
		call.write(from, to, o.batch.Columns[len(o.kept)+i])
	}
	o.given = to
	o.batch.Len = to - from
	return o.batch, nil
}

// computedResults has a result for every row.
type computedResults struct{ all *vector.Vector }

func (c computedResults) prepare(_, to int) (int, error)         { return to, nil }
func (c computedResults) write(from, to int, out *vector.Vector) { out.Slice(c.all, from, to) }

// pacedResults computes long results only as they are asked for, about so many bytes at a time. Rows that have the same
// frame share one result.
type pacedResults struct {
	// starts and ends bound the frame of each row.
	starts, ends []int32
	// compute appends a result to results for each of some frames. It may change its arguments.
	compute func(starts, ends []int32) error
	results *vector.Vector
	// bytesFor returns the most that computing a frame of so many rows takes.
	bytesFor  func(width int32) int64
	mostBytes int64

	// picks has the position among the results for the next rows.
	picks []int32
	// The last of the results, if there are any, is that of this frame.
	lastStart, lastEnd   int32
	stepStarts, stepEnds []int32
}

func (p *pacedResults) prepare(from, to int) (int, error) {
	if len(p.picks) > 0 {
		return min(from+len(p.picks), to), nil
	}
	row := from
	for ; row < to && p.results.Len() > 0 && p.isLastFrame(row); row++ {
		p.picks = append(p.picks, int32(p.results.Len()-1))
	}
	if row > from {
		return row, nil
	}
	p.results.Reset(0)
	for row < to && (row == from || p.results.Size() < p.mostBytes) {
		row = p.chooseStep(row, to)
		if err := p.compute(p.stepStarts, p.stepEnds); err != nil {
			return 0, err
		}
	}
	return row, nil
}

func (p *pacedResults) isLastFrame(row int) bool {
	return p.starts[row] == p.lastStart && p.ends[row] == p.lastEnd
}

// chooseStep lists the frames to compute together, and returns the end of the rows that have them.
func (p *pacedResults) chooseStep(row, to int) int {
	p.stepStarts, p.stepEnds = p.stepStarts[:0], p.stepEnds[:0]
	for room := p.mostBytes; row < to; row++ {
		if isFirst := len(p.stepStarts) == 0; isFirst || !p.isLastFrame(row) {
			room -= p.bytesFor(p.ends[row] - p.starts[row])
			if room < 0 && !isFirst {
				break
			}
			p.lastStart, p.lastEnd = p.starts[row], p.ends[row]
			p.stepStarts = append(p.stepStarts, p.lastStart)
			p.stepEnds = append(p.stepEnds, p.lastEnd)
		}
		p.picks = append(p.picks, int32(p.results.Len()+len(p.stepStarts)-1))
	}
	return row
}

func (p *pacedResults) write(from, to int, out *vector.Vector) {
	out.Gather(p.results, p.picks[:to-from])
	p.picks = p.picks[to-from:]
}
