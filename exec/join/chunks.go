package join

import (
	"cmp"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// keyFinder finds the keys of the probe side in a table.
type keyFinder interface {
	// Find returns, as a loan, the number that the table has for the key of each of n rows, or keys.Absent.
	Find(columns []*vector.Vector, n int) []int32
}

// keyIndex is a keyFinder that serves one table after another.
type keyIndex interface {
	keyFinder
	// index numbers the keys of a table that has all its rows.
	index(table *joinTable) error
}

// buildRows is the build side of a chunkedJoin.
type buildRows interface {
	operator.Source
	// continues is called when the table is full. It reports whether more rows are to come.
	continues() (bool, error)
}

// chunkedJoin joins two sources within one task. If the build side does not fit, it is taken in chunks, and the probe
// side is spilled, to meet each chunk in turn.
type chunkedJoin struct {
	*prober
	index     keyIndex
	buildRows buildRows
	arena     *memory.Arena
	counters  *metrics.Operator

	phase joinPhase
	// moreChunks is set if more of the build side is to come after the rows in the table.
	moreChunks bool
	spill      *operator.Spill
	reader     *operator.BatchReader
}

type joinPhase uint8

const (
	joined joinPhase = iota
	probing
	givingBuildRows
)

func newChunkedJoin(t *operator.Task, shape *joinShape, index keyIndex, rows buildRows, counters *metrics.Operator) *chunkedJoin {
	j := &chunkedJoin{prober: newProber(t, shape), index: index, buildRows: rows, arena: t.Arena("a join", counters), counters: counters}
	j.finder = index
	return j
}

// load fills the table with the rest of the build side, or with as much as fits.
func (j *chunkedJoin) load() error {
	defer j.arena.Settle()
	if j.table == nil || j.moreChunks || j.task.MustSpill(j.arena, 0) {
		j.arena.Release()
		j.table = newJoinTable(j.joinShape, j.arena, j.task.BatchBytes)
	}
	j.table.reset()
	if j.values != nil {
		j.values.forget()
	}
	isFull, err := j.fill()
	if err != nil {
		return err
	}
	j.moreChunks = false
	if isFull {
		j.moreChunks, err = j.buildRows.continues()
		if err != nil {
			return err
		}
	}
	if err := j.index.index(j.table); err != nil {
		return cmp.Or(j.task.Cancelled(), err)
	}
	return j.task.Cancelled() // indexing may have stopped short
}

func (j *chunkedJoin) fill() (isFull bool, _ error) {
	for {
		batch, err := j.buildRows.Next()
		if batch == nil || err != nil {
			return false, err
		}
		j.table.rows.AppendAll(batch)
		if j.task.MustSpill(j.arena, j.table.indexBytes()) {
			return true, nil
		}
	}
}

// begin starts to join the probe side, once the first chunk is loaded.
func (j *chunkedJoin) begin(probeRows operator.Source) error {
	j.phase = probing
	if !j.moreChunks {
		j.start(probeRows, onlyPass)
		return nil
	}
	if j.spill == nil {
		columns := logical.TypesOf(j.probe.Columns)
		j.spill = j.task.NewSpill(columns, 1, j.counters)
		j.reader = j.task.NewReader(columns)
	}
	j.spill.Clear()
	if err := j.spill.AddAll(probeRows); err != nil {
		return err
	}
	j.replay(firstPass)
	return nil
}

// replay passes the spilled probe side over the table.
func (j *chunkedJoin) replay(pass probePass) {
	j.spill.Read(j.reader, 0, 0)
	j.start(j.reader, pass)
}

// nextJoined returns the next rows of the join that has begun, or nil at its end.
func (j *chunkedJoin) nextJoined() (*vector.Batch, error) {
	for j.phase != joined {
		if j.phase == probing {
			if batch, err := j.nextProbed(); batch != nil || err != nil {
				return batch, err
			}
			j.phase = givingBuildRows
		}
		if batch, err := j.nextBuildRows(); batch != nil || err != nil {
			return batch, err
		}
		if err := j.nextChunk(); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (j *chunkedJoin) nextChunk() error {
	if !j.moreChunks {
		j.phase = joined
		return nil
	}
	if err := j.load(); err != nil {
		return err
	}
	j.phase = probing
	if j.moreChunks {
		j.replay(middlePass)
	} else {
		j.replay(lastPass)
	}
	return nil
}
