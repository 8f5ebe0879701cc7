package exec

import (
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

func (c *compiler) mergeJoin(shape *joinShape) producer {
	counters := c.counters(shape.Join)
	orders := ascending(len(shape.build.keys))
	return shape.probe.over(shape.columns, func(t *task) operator {
		o := &mergeOperator{buildInput: shape.build.create(t), probeInput: shape.probe.create(t)}
		o.probeCursor = newCursor(o.probeInput, logical.TypesOf(shape.probe.columns), shape.probe.keys, orders)
		o.segment = &segment{
			cursor: newCursor(o.buildInput, logical.TypesOf(shape.build.columns), shape.build.keys, orders),
			bound:  vector.NewBatch(nil, shape.build.keyTypes()),
			target: segmentBatches * t.batchRows,
		}
		o.chunkedJoin = t.newChunkedJoin(shape, t.newMergeIndex(shape), o.segment, counters)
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
	buildInput, probeInput operator
	segment                *segment
	probeCursor            cursor
	// beforeLongRun is set while the rows before such a run are being probed.
	beforeLongRun bool
}

func (o *mergeOperator) open(partition int) error {
	o.phase, o.beforeLongRun = joined, false
	o.segment.cursor.reset()
	o.probeCursor.reset()
	if err := o.buildInput.open(partition); err != nil {
		return err
	}
	return o.probeInput.open(partition)
}

func (o *mergeOperator) next() (*vector.Batch, error) {
	for {
		if o.beforeLongRun {
			if batch, err := o.nextProbed(); batch != nil || err != nil {
				return batch, err
			}
			o.beforeLongRun = false
			if err := o.begin(boundedRows{&o.probeCursor, o.segment.bound}); err != nil {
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
		return o.begin(boundedRows{&o.probeCursor, o.segment.bound})
	}
	o.beforeLongRun = true
	o.start(rowsBefore{&o.probeCursor, o.segment.bound}, onlyPass)
	return nil
}

// mayGiveMore reports whether the rest of the inputs can add to the result. It asks the smaller first, since the
// other need not even be sorted if that is empty.
func (o *mergeOperator) mayGiveMore() (bool, error) {
	smaller, larger := &o.segment.cursor, &o.probeCursor
	keepsSmaller, keepsLarger := o.keepsUnmatchedBuild(), o.keepsUnmatchedProbe()
	if o.HoldsLeft() != o.BuildLeft {
		smaller, larger = larger, smaller
		keepsSmaller, keepsLarger = keepsLarger, keepsSmaller
	}
	hasSmaller, err := smaller.hasRows()
	switch {
	case err != nil, !hasSmaller && !keepsLarger:
		return false, err
	case hasSmaller && keepsSmaller:
		return true, nil
	}
	return larger.hasRows()
}

// segment gives sorted rows until it has given about a target number, and then the rest of those with the last key.
type segment struct {
	cursor cursor
	// bound holds that key, once it is known.
	bound         *vector.Batch
	target, given int
}

func (s *segment) restart() {
	s.bound.Reset()
	s.given = 0
}

func (s *segment) next() (*vector.Batch, error) {
	if s.given >= s.target {
		s.endWithLastKey()
	}
	batch, err := s.cursor.take(s.bound)
	if batch != nil {
		s.given += batch.Len
	}
	return batch, err
}

// continues ends the segment as soon as it can.
func (s *segment) continues() (bool, error) {
	s.endWithLastKey()
	return s.cursor.hasRowsWithin(s.bound)
}

func (s *segment) endWithLastKey() {
	if s.bound.Len == 0 {
		setBound(s.bound, s.cursor.keys, s.cursor.at-1)
	}
}

// rowsBefore is the rows of a cursor whose keys are less than a bound.
type rowsBefore struct {
	cursor *cursor
	bound  *vector.Batch
}

func (r rowsBefore) next() (*vector.Batch, error) {
	if more, err := r.cursor.hasRows(); !more {
		return nil, err
	}
	if taken := r.cursor.takeHeld(r.bound, false); taken.Len > 0 {
		return taken, nil
	}
	return nil, nil
}
