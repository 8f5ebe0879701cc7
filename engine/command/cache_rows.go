package command

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/exec"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/types"
)

// cachedRows is the rows of a plan, for as long as all that they were computed from has its signature.
type cachedRows struct {
	signature string
	// source is nil if the rows did not fit.
	source     *catalog.Batches
	collectors []*collector
	// users counts the catalog, and each statement that reads the rows.
	users atomic.Int32
	// lastUse orders entries for eviction. The catalog's mutex guards it.
	lastUse int
}

func (r *cachedRows) release() {
	if r != nil && r.users.Add(-1) == 0 {
		r.free()
	}
}

func (r *cachedRows) free() {
	for _, c := range r.collectors {
		c.arena.Release()
		c.file.Close()
	}
	r.collectors = nil
}

func (r *cachedRows) memoryUsed() (bytes int64) {
	for _, c := range r.collectors {
		bytes += c.arena.Used()
	}
	return bytes
}

// storageLevel says where rows may be kept. With neither, they go to the Go heap, uncounted.
type storageLevel struct{ memory, disk bool }

var errTooLarge = errors.New("the rows do not fit the cache")

// collect returns the rows of a plan in order, in storage that it gives to the owner.
func (s *Statement) collect(ctx context.Context, plan logical.Plan, level storageLevel, owner *cachedRows) ([]catalog.Piece, error) {
	var mu sync.Mutex
	disk := &memory.Disk{Dir: s.formats.TempDir, Quota: conf.SpillQuota.Get(s.host.Query.Env.Settings)}
	err := s.host.Run(ctx, plan, func(task *core.Task) (exec.Sink, error) {
		scratch := s.budget.NewArena("a cached table")
		task.OnCompletion(scratch.Release)
		c := &collector{
			level: level, budget: s.budget, disk: disk, arena: s.budget.NewArena("a cached table"),
			columns: logical.TypesOf(plan.Output()), pieces: map[int][]catalog.Piece{},
		}
		c.pending = vector.NewBatch(scratch, c.columns)
		mu.Lock()
		defer mu.Unlock()
		owner.collectors = append(owner.collectors, c)
		return c, nil
	})
	byPartition := map[int][]catalog.Piece{}
	for _, c := range owner.collectors {
		maps.Copy(byPartition, c.pieces)
	}
	var pieces []catalog.Piece
	for _, partition := range slices.Sorted(maps.Keys(byPartition)) {
		pieces = append(pieces, byPartition[partition]...)
	}
	return pieces, err
}

// A piece, the unit of parallel work, ends at about so many rows or bytes.
const pieceRows, pieceBytes = 1 << 16, 4 << 20

type collector struct {
	level   storageLevel
	budget  *memory.Budget
	disk    *memory.Disk
	columns []types.Type
	pending *vector.Batch
	arena   *memory.Arena
	file    *memory.File
	pieces  map[int][]catalog.Piece
}

func (c *collector) Write(partition int, batch *vector.Batch) error {
	if c.pending.AppendAll(batch); c.pending.Len < pieceRows && c.pending.Size() < pieceBytes {
		return nil
	}
	return c.EndPartition(partition)
}

// EndPartition keeps rows in memory only while half of the budget stays free for the queries that read them.
func (c *collector) EndPartition(partition int) (err error) {
	if c.pending.Len == 0 {
		return nil
	}
	piece := catalog.Piece{Len: c.pending.Len}
	switch {
	case c.level == storageLevel{}:
		piece.Batch = vector.NewBatch(nil, c.columns)
	case c.level.memory && c.budget.HasRoom(c.pending.Size()+c.budget.Limit()/2):
		piece.Batch = vector.NewBatch(c.arena, c.columns)
	case c.level.disk:
		err = c.store(&piece)
	default:
		return errTooLarge
	}
	if piece.Batch != nil {
		piece.Batch.AppendAll(c.pending)
	}
	c.pending.Reset()
	c.pieces[partition] = append(c.pieces[partition], piece)
	return err
}

func (c *collector) store(piece *catalog.Piece) (err error) {
	if c.file == nil {
		if c.file, err = c.disk.NewFile(); err != nil {
			return err
		}
	}
	var encoded []byte
	for _, column := range c.pending.Columns {
		encoded = vector.Encode(encoded, column)
	}
	piece.File = c.file
	piece.Extent, err = c.file.Append(encoded)
	return err
}

func (c *collector) Finish() error { return nil }
