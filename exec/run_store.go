package exec

import (
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/types"
)

// run is some rows, ordered by partition, in memory or in a file.
type run struct {
	// input is the partition that the rows came from.
	input int
	// The rows of partition p are those from starts[p] up to starts[p+1]. Partitions beyond its end are empty.
	starts []int32
	rows   *vector.Batch
	file   *memory.File
	// blocks has one for each partition, if the rows are in the file.
	blocks []block
}

func (r *run) start(partition int) int { return int(r.starts[min(partition, len(r.starts)-1)]) }

const (
	maxRunRows  = 1 << 15
	maxRunBytes = 4 << 20
)

// runStore keeps rows for later, in partitions. One goroutine writes it, and then any number read.
type runStore struct {
	task       *task
	columns    []types.Type
	partitions int
	counters   *metrics.Operator
	// arena holds the runs that are in memory; if it is nil, all go to the file.
	arena *memory.Arena
	file  *memory.File
	runs  []*run
	bytes []int64
	// input is what the next run will say of its rows.
	input    int
	runBytes int64

	// pending are the rows that are in no run yet, and places their partitions.
	pending, piece *vector.Batch
	// pendingArena is set if pending may become a run as it is.
	pendingArena  *memory.Arena
	places, order []int32
	codec         *blockCodec
}

func (t *task) newStore(columns []types.Type, partitions int, arena *memory.Arena, counters *metrics.Operator) *runStore {
	const buffersPerCore = 32
	s := &runStore{
		task: t, columns: columns, partitions: partitions, arena: arena, counters: counters, bytes: make([]int64, partitions),
		runBytes: min(maxRunBytes, t.query.Budget.Limit()/int64(buffersPerCore*t.query.Scheduler.Cores())),
		pending:  vector.NewBatch(t.scratch, columns),
	}
	if arena != nil && partitions == 1 {
		s.pendingArena = t.query.Budget.NewArena("a shuffle")
		s.pending = vector.NewBatch(s.pendingArena, columns)
		t.OnCompletion(s.pendingArena.Release)
	}
	return s
}

// newSpill returns a store on disk, which is deleted with the task if not before.
func (t *task) newSpill(columns []types.Type, partitions int, counters *metrics.Operator) *runStore {
	s := t.newStore(columns, partitions, nil, counters)
	t.OnCompletion(s.Release)
	return s
}

// add takes rows with their partitions, which are nil if there is only one.
func (s *runStore) add(batch *vector.Batch, places []int32) error {
	if s.pending.Len+batch.Len > maxRunRows { // slabs come in powers of two
		if err := s.flush(); err != nil {
			return err
		}
	}
	s.pending.AppendAll(batch)
	s.places = append(s.places, places...)
	if s.pending.Len >= maxRunRows || s.pending.Size() >= s.runBytes {
		return s.flush()
	}
	return nil
}

// addAll takes the rest of a source's rows into a store of one partition, and flushes them.
func (s *runStore) addAll(source batchSource) error {
	if err := drain(source, func(batch *vector.Batch) error { return s.add(batch, nil) }); err != nil {
		return err
	}
	return s.flush()
}

// flush makes a run of the pending rows.
func (s *runStore) flush() error {
	n, size := s.pending.Len, s.pending.Size()
	if n == 0 {
		return nil
	}
	r, order := &run{input: s.input, starts: make([]int32, s.partitions+1)}, vector.Sequence(min(n, 1<<14))
	if r.starts[s.partitions] = int32(n); s.partitions > 1 {
		s.order = vector.Sized(s.order, n)
		order, r.starts[s.partitions] = s.order, 0
		vector.DealOut(s.places, r.starts, order)
	}
	for p := range s.bytes {
		s.bytes[p] += size * int64(r.starts[p+1]-r.starts[p]) / int64(n)
	}
	s.runs = append(s.runs, r)
	defer func() {
		s.pending.Reset()
		s.places = s.places[:0]
	}()
	// Half of the budget is left for the operators that will read the rows.
	budget := s.task.query.Budget
	if s.arena == nil || s.arena.Used()+size > s.task.spillThreshold || !budget.HasRoom(size+budget.Limit()/2) {
		return s.spill(r, order)
	}
	switch r.rows = vector.NewBatch(s.arena, s.columns); {
	case s.partitions > 1:
		r.rows.Append(s.pending, order)
	case 2*size < s.pendingArena.Used():
		r.rows.AppendAll(s.pending)
	default:
		s.arena.Absorb(s.pendingArena)
		r.rows, s.pending = s.pending, vector.NewBatch(s.pendingArena, s.columns)
		s.pending.Reserve(n)
	}
	return nil
}

func (s *runStore) spill(r *run, order []int32) (err error) {
	if s.codec == nil {
		s.codec, s.piece = s.task.query.newCodec(nil), vector.NewBatch(s.task.scratch, s.columns)
	}
	if s.file == nil {
		if s.file, err = s.task.query.Disk.NewFile(); err != nil {
			return err
		}
	}
	r.file, r.blocks = s.file, make([]block, s.partitions)
	for p := range r.blocks {
		rows := s.pending
		if r.starts[p] == r.starts[p+1] {
			continue
		} else if s.partitions > 1 {
			rows = s.piece
			rows.Reset()
			rows.Append(s.pending, order[r.starts[p]:r.starts[p+1]])
		}
		if r.blocks[p], err = s.codec.write(s.file, rows); err != nil {
			return err
		}
		s.counters.SpilledBytes.Add(int64(r.blocks[p].Size))
		s.task.query.Progress.SpilledBytes.Add(int64(r.blocks[p].Size))
	}
	return nil
}

// Release frees the runs. The store may be written again.
func (s *runStore) Release() {
	s.arena.Release()
	s.file.Close()
	s.file, s.runs = nil, nil
}

// runReader reads a slice of some runs.
type runReader struct {
	codec     *blockCodec
	batchRows int
	runs      []*run
	from, to  int
	// partition is the next of runs[0] to be read.
	partition int
	// skip and left count the rows before and in the wanted part.
	skip, left int64
	// The rows from at up to end of piece are still to come.
	piece, decoded, out *vector.Batch
	at, end             int
}

func (q *Query) newReader(columns []types.Type, arena *memory.Arena) *runReader {
	return &runReader{
		codec: q.newCodec(arena), batchRows: q.batchRows(), decoded: vector.NewBatch(nil, columns), out: vector.NewBatch(nil, columns),
	}
}

// wholePartition is the slice with all rows of one partition.
func wholePartition(p int) physical.Slice { return physical.Slice{From: p, To: p + 1, Parts: 1} }

func (r *runReader) start(runs []*run, slice physical.Slice) {
	var total int64
	for _, run := range runs {
		total += int64(run.start(slice.To) - run.start(slice.From))
	}
	r.runs, r.from, r.to, r.partition, r.at, r.end = runs, slice.From, slice.To, slice.From, 0, 0
	r.skip = total * int64(slice.Part) / int64(slice.Parts)
	r.left = total*int64(slice.Part+1)/int64(slice.Parts) - r.skip
}

func (r *runReader) next() (*vector.Batch, error) {
	for r.at == r.end {
		if r.left == 0 {
			return nil, nil
		}
		if err := r.nextPiece(); err != nil {
			return nil, err
		}
	}
	r.out.Slice(r.piece, r.at, min(r.at+r.batchRows, r.end))
	r.at += r.out.Len
	return r.out, nil
}

// nextPiece moves to the next rows that lie together: all wanted ones of a run in memory, or one block.
func (r *runReader) nextPiece() error {
	if r.partition == r.to {
		r.runs, r.partition = r.runs[1:], r.from
	}
	run, first := r.runs[0], r.partition
	if r.partition++; run.rows != nil {
		r.partition = r.to
	}
	at, n := run.start(first), run.start(r.partition)-run.start(first)
	skipped := min(r.skip, int64(n))
	taken := min(r.left, int64(n)-skipped)
	r.skip, r.left, r.piece = r.skip-skipped, r.left-taken, run.rows
	if run.rows == nil && taken > 0 {
		if err := r.codec.read(run.file, run.blocks[first], n, r.decoded); err != nil {
			return err
		}
		r.piece, at = r.decoded, 0
	}
	r.at, r.end = at+int(skipped), at+int(skipped+taken)
	return nil
}
