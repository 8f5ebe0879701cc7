package write

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

// pieceRows is the most rows in a piece, which is a row group of Parquet.
const pieceRows = 1 << 17

// Task is one goroutine's share of a job. It takes in parts of the input, which are numbered from 0 with no gap, and
// begun in that order.
type Task struct {
	job     *Job
	ctx     context.Context
	wait    func(block func()) error
	arena   *memory.Arena
	encoder format.Encoder
	rows    *vector.Batch

	// For partitions: their keys, and for each its folder and its rows among those that are gathered.
	keys     *keys.Table
	folders  []*partitionFiles
	members  [][]int32
	gathered *vector.Batch
}

// NewTask returns a task. It blocks only inside wait, so that its core can go to others. The caller must call Close.
func (j *Job) NewTask(ctx context.Context, wait func(block func()) error) *Task {
	arena := j.Budget.NewArena("a write")
	t := &Task{job: j, ctx: ctx, wait: wait, arena: arena, encoder: j.Encoding.NewEncoder(arena), rows: newBatch(arena, j.Data)}
	if len(j.Partitions) > 0 {
		var keyTypes []types.Type
		for _, field := range j.Partitions {
			keyTypes = append(keyTypes, field.Type)
		}
		t.keys = keys.NewTable(arena, keyTypes)
		t.gathered = newBatch(arena, j.Data)
	}
	return t
}

// Close releases the task's memory.
func (t *Task) Close() { t.arena.Release() }

// BeginPartition has nothing to do: a part waits for its turn only once it has rows to write.
func (*Task) BeginPartition(int) error { return nil }

// Write takes in some rows of a part.
func (t *Task) Write(part int, batch *vector.Batch) error {
	if !slices.ContainsFunc(t.job.Data, func(f types.Field) bool { return f.Type.IsNested() }) {
		return t.gather(part, batch)
	}
	some := newBatch(nil, slices.Concat(t.job.Data, t.job.Partitions))
	for from := 0; from < batch.Len; from += some.Len {
		some.Slice(batch, from, from+batch.RowsWithin(from, t.job.BufferBytes/bytesPerElement))
		if err := t.gather(part, some); err != nil {
			return err
		}
	}
	return nil
}

// bytesPerElement is about half of what an encoder needs on the Go heap for each element of an array or a map.
const bytesPerElement = 16

// weightOf returns the bytes that count toward a full buffer.
func weightOf(rows *vector.Batch) int64 {
	return max(rows.Size(), bytesPerElement*elementsOf(rows.Columns))
}

func elementsOf(columns []*vector.Vector) (most int64) {
	for _, column := range columns {
		if column.Layout() == vector.Spans {
			most = max(most, int64(column.Children[0].Len()))
		}
		most = max(most, elementsOf(column.Children))
	}
	return most
}

// isFull counts thin rows four times. They only wait here to join the job's rest, in buffers that cost more.
func (t *Task) isFull() bool {
	if t.keys == nil && t.isThin(t.rows) && len(t.rows.Columns) > int(t.job.BufferBytes/leastPerColumn) {
		return 4*weightOf(t.rows) >= t.job.BufferBytes
	}
	return weightOf(t.rows) >= t.job.BufferBytes
}

func (t *Task) gather(part int, batch *vector.Batch) error {
	if t.rows.Len > 0 && (t.isFull() || t.keys == nil && t.rows.Len+batch.Len > pieceRows) {
		if err := t.flush(part); err != nil {
			return err
		}
	}
	if t.keys != nil && batch.Len > 0 {
		t.assign(batch)
	}
	t.rows.AppendAll(batch)
	return nil
}

// EndPartition follows the last rows of a part, even if it had none.
func (t *Task) EndPartition(part int) error {
	if t.keys != nil {
		return nil
	}
	if err := t.flush(part); err != nil {
		return err
	}
	t.job.turns.pass()
	return nil
}

// Finish follows the task's last part.
func (t *Task) Finish() error {
	if t.keys == nil {
		return nil
	}
	return t.flushPartitions()
}

// isSmall reports whether rows would fill less than 1/share of a piece.
func (t *Task) isSmall(rows *vector.Batch, share int) bool {
	return rows.Len < pieceRows/share && weightOf(rows) < t.job.BufferBytes/int64(share)
}

const leastPerColumn = 16 << 10

// isThin reports whether rows have so little of each column that a footer's entry for each would be a burden, and the
// budget has room for more.
func (t *Task) isThin(rows *vector.Batch) bool {
	return rows.Len < pieceRows/8 && weightOf(rows) < min(leastPerColumn*int64(len(rows.Columns)), t.job.Budget.Limit()/20)
}

// flush encodes the rows while the parts before are still being written, and adds them after those.
func (t *Task) flush(part int) (err error) {
	if t.keys != nil {
		return t.flushPartitions()
	}
	j := t.job
	defer t.rows.Reset()
	var piece format.Piece
	small := t.isSmall(t.rows, 8) || t.isThin(t.rows)
	if !small && j.MaxRecords <= 0 {
		piece, err = t.encoder.Encode(t.rows)
		if err != nil {
			return commit.WriteError(err)
		}
	}
	if err := t.awaitTurn(part); err != nil {
		return err
	}
	if small {
		j.rest.AppendAll(t.rows)
		if t.isSmall(j.rest, 2) || t.isThin(j.rest) {
			return nil
		}
	}
	err = j.flushRest()
	if small || err != nil {
		return err
	}
	return j.add(j.folder(""), t.encoder, t.rows, piece)
}

func (j *Job) flushRest() error {
	if j.rest.Len == 0 {
		return nil
	}
	arena := j.Budget.NewArena("a write")
	defer arena.Release()
	defer j.rest.Reset()
	return j.add(j.folder(""), j.Encoding.NewEncoder(arena), j.rest, nil)
}

func (t *Task) awaitTurn(part int) error {
	for changed := t.job.turns.before(part); changed != nil; changed = t.job.turns.before(part) {
		err := t.wait(func() {
			select {
			case <-changed:
			case <-t.ctx.Done():
			}
		})
		if err := cmp.Or(err, context.Cause(t.ctx)); err != nil {
			return err
		}
	}
	return nil
}

// turns lets parts write one after another.
type turns struct {
	mu      sync.Mutex
	now     int
	changed chan struct{}
}

// before returns nil if it is the part's turn, and otherwise a channel that is closed when the turn moves on.
func (t *turns) before(part int) chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.now == part {
		return nil
	}
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	return t.changed
}

func (t *turns) pass() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.now++
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}

// assign notes the partition of each row that is about to be gathered.
func (t *Task) assign(batch *vector.Batch) {
	values := batch.Columns[len(t.job.Data):]
	for row, id := range t.keys.Insert(values, batch.Len) {
		for int(id) >= len(t.folders) {
			t.folders = append(t.folders, nil)
			t.members = append(t.members, nil)
		}
		if t.folders[id] == nil {
			t.folders[id] = t.job.folderOf(values, row)
		}
		t.members[id] = append(t.members[id], int32(t.rows.Len+row))
	}
}

// PartitionPath returns the folder of the partition whose values are in a row, relative to its table's.
func PartitionPath(columns types.Schema, values []*vector.Vector, row int, zone *time.Location) (path string) {
	for i, column := range columns {
		value := storage.PartitionValue{Column: column.Name}
		if !values[i].IsNull(row) {
			value.Text = string(cast.AppendText(nil, zone, values[i], row))
		}
		path = filepath.Join(path, value.Folder())
	}
	return path
}

func (t *Task) flushPartitions() error {
	defer t.rows.Reset()
	for id, members := range t.members {
		for rows := range slices.Chunk(members, pieceRows) {
			t.gathered.Gather(t.rows, rows)
			piece, err := t.encoder.Encode(t.gathered)
			if err := cmp.Or(commit.WriteError(err), t.ctx.Err()); err != nil {
				return err
			}
			if err := t.job.add(t.folders[id], t.encoder, t.gathered, piece); err != nil {
				return err
			}
		}
		t.members[id] = nil
	}
	return nil
}
