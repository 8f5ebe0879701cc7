package join

import (
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

func mergeJoin(c *operator.Compiler, shape *joinShape) operator.Producer {
	counters := c.Counters(shape.Join)
	orders := sorting.Ascending(len(shape.build.keys))
	return shape.probe.Over(shape.columns, func(t *operator.Task) operator.Operator {
		o := &mergeOperator{buildInput: shape.build.Create(t), probeInput: shape.probe.Create(t)}
		o.probeCursor = operator.NewCursor(o.probeInput, logical.TypesOf(shape.probe.Columns), shape.probe.keys, orders)
		o.segment = &segment{
			cursor: operator.NewCursor(o.buildInput, logical.TypesOf(shape.build.Columns), shape.build.keys, orders),
			bound:  vector.NewBatch(nil, shape.build.keyTypes()),
			target: operator.SegmentBatches * t.BatchRows,
		}
		o.chunkedJoin = newChunkedJoin(t, shape, newMergeIndex(t, shape), o.segment, counters)
		o.padsInOrder = shape.marksProbe && !shape.marksBuild && shape.Type.GivesPairs()
		return o
	})
}

// mergeOperator joins two inputs that are sorted by their keys. It holds a segment of the build side, and merges it
// with the probe side's rows up to the same key, so rows come out in the order of the probe side's keys.
//
// Only the last run of equal keys can make a segment too long for memory. The keys before it are then joined first,
// and the run is left to the chunkedJoin, which spills the probe side's rows with that key.
type mergeOperator struct {
	*chunkedJoin
	buildInput, probeInput operator.Operator
	segment                *segment
	probeCursor            operator.Cursor
	// beforeLongRun is set while the rows before such a run are being probed.
	beforeLongRun bool
}

func (o *mergeOperator) Open(partition int) error {
	o.phase, o.beforeLongRun = joined, false
	o.segment.cursor.Reset()
	o.probeCursor.Reset()
	if err := o.buildInput.Open(partition); err != nil {
		return err
	}
	return o.probeInput.Open(partition)
}

func (o *mergeOperator) Next() (*vector.Batch, error) {
	for {
		if o.beforeLongRun {
			if batch, err := o.nextProbed(); batch != nil || err != nil {
				return batch, err
			}
			o.beforeLongRun = false
			if err := o.begin(o.probeCursor.UpTo(o.segment.bound)); err != nil {
				return nil, err
			}
		}
		if batch, err := o.nextJoined(); batch != nil || err != nil {
			return batch, err
		}
		if more, err := o.mayGiveMore(); !more || err != nil {
			return nil, err
		}
		if err := o.nextSegment(); err != nil {
			return nil, err
		}
	}
}

func (o *mergeOperator) nextSegment() error {
	o.segment.restart()
	if err := o.load(); err != nil {
		return err
	}
	if !o.moreChunks {
		return o.begin(o.probeCursor.UpTo(o.segment.bound))
	}
	o.beforeLongRun = true
	o.start(rowsBefore{&o.probeCursor, o.segment.bound}, onlyPass)
	return nil
}

// mayGiveMore reports whether the rest of the inputs can add to the result. It asks the smaller first, since the
// other need not even be sorted if that is empty.
func (o *mergeOperator) mayGiveMore() (bool, error) {
	smaller, larger := &o.segment.cursor, &o.probeCursor
	keepsSmaller := o.keepsUnmatchedBuild()
	keepsLarger := o.keepsUnmatchedProbe()
	if o.HoldsLeft() != o.BuildLeft {
		smaller, larger = larger, smaller
		keepsSmaller, keepsLarger = keepsLarger, keepsSmaller
	}
	hasSmaller, err := smaller.HasRows()
	switch {
	case err != nil, !hasSmaller && !keepsLarger:
		return false, err
	case hasSmaller && keepsSmaller:
		return true, nil
	}
	return larger.HasRows()
}

// segment gives sorted rows until it has given about a target number, and then the rest of those with the last key.
type segment struct {
	cursor operator.Cursor
	// bound holds that key, once it is known.
	bound         *vector.Batch
	target, given int
}

func (s *segment) restart() {
	s.bound.Reset()
	s.given = 0
}

func (s *segment) Next() (*vector.Batch, error) {
	if s.given >= s.target {
		s.endWithLastKey()
	}
	batch, err := s.cursor.Take(s.bound)
	if batch != nil {
		s.given += batch.Len
	}
	return batch, err
}

// continues ends the segment as soon as it can.
func (s *segment) continues() (bool, error) {
	s.endWithLastKey()
	return s.cursor.HasRowsWithin(s.bound)
}

func (s *segment) endWithLastKey() {
	if s.bound.Len == 0 {
		operator.SetBound(s.bound, s.cursor.Keys, s.cursor.At-1)
	}
}

// rowsBefore is the rows of a cursor whose keys are less than a bound.
type rowsBefore struct {
	cursor *operator.Cursor
	bound  *vector.Batch
}

func (r rowsBefore) Next() (*vector.Batch, error) {
	if more, err := r.cursor.HasRows(); !more {
		return nil, err
	}
	if taken := r.cursor.TakeHeld(r.bound, false); taken.Len > 0 {
		return taken, nil
	}
	return nil, nil
}
