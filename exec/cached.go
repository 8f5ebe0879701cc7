package exec

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/flint/flint/exec/exchange"
	"github.com/flint/flint/format"
	"github.com/flint/flint/format/packed"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/types"
)

// Caching says where cached rows may be, and what they are called.
type Caching struct {
	Name         string
	Schema       types.Schema
	Memory, Disk bool
	// OnEviction is called, in the driver's process, when some of them leave memory to make room.
	OnEviction func()
}

// keeping lets an executor of a cluster use its disk whatever the level, as the driver cannot pin its memory.
func (c *Caching) keeping(inProcess bool) blocks.Keeping {
	how := blocks.Keeping{NoDisk: inProcess && !c.Disk, OnEviction: c.OnEviction}
	if c.Memory {
		how.MostMemory = math.MaxInt64
	}
	return how
}

// Cached is the rows of a plan, as the outputs of a stage that outlasts its statement: a catalog.Source. They stay where
// they were computed. If some are lost, the lineage of the statement computes them again.
type Cached struct {
	cachedSource
	statistics format.Statistics
	stage      *stage
	lineage    []*stage
	// users counts the owner, and each stage that may have to read the rows again.
	users atomic.Int32
}

// Cache runs a plan whose stages have finished, and keeps its rows until the result is closed. It ends the query.
func (q *Query) Cache(ctx context.Context, p logical.Plan, how Caching) (*Cached, error) {
	s := q.newStage(stageCode{plan: p, layout: physical.Layout{Partitions: 1}, caching: &how, divides: physical.MayDivide(p)}, p)
	if err := s.run(ctx, lastStageName); err != nil {
		return nil, err
	}
	c := &Cached{stage: s, lineage: q.lineage}
	c.cachedSource = cachedSource{name: how.Name, schema: how.Schema, id: s.scheduled.ID, rows: s.sizes().Rows}
	c.statistics = packed.Statistics(ctx, splitsOf(s.result.Outputs(), q.Executor.Fetch), c.schema, c.rows, q.Budget.NewArena("a cache"))
	c.users.Store(1)
	for _, earlier := range q.lineage[:len(q.lineage)-1] {
		earlier.drop()
	}
	env := *q.Env
	env.Context = context.Background()
	q.Env = &env
	q.lineage = nil
	return c, nil
}

// Statistics implements catalog.Source.
func (c *Cached) Statistics() format.Statistics { return c.statistics }

// Pin reports whether the rows can be read, and keeps them so until unpin is called. Only those that may not go to disk
// need that.
func (c *Cached) Pin() (unpin func(), ok bool) {
	var pinned []*blocks.Kept
	unpin = func() {
		for _, kept := range pinned {
			kept.Unpin()
		}
	}
	if c.stage.caching.Disk || !c.stage.isInProcess() {
		return unpin, true
	}
	for _, output := range c.stage.result.Outputs() {
		if kept := c.stage.query.Executor.Kept(output.Attempt); kept != nil && kept.Pin() {
			pinned = append(pinned, kept)
		} else if len(output.Splits) > 0 {
			unpin()
			return nil, false
		}
	}
	return unpin, true
}

// Close frees the rows. No statement may be reading them.
func (c *Cached) Close() {
	c.stage.drop()
	c.releaseLineage()
}

func (c *Cached) releaseLineage() {
	if c.users.Add(-1) == 0 {
		releaseAll(c.lineage)
	}
}

// cachedSource is a Cached as plain data.
type cachedSource struct {
	name   string
	schema types.Schema
	id     dag.StageID
	rows   int64
}

// Name implements catalog.Source.
func (s *cachedSource) Name() string { return s.name }

// Identity implements catalog.Source.
func (s *cachedSource) Identity() string { return fmt.Sprint("cached ", s.id) }

// Schema implements catalog.Source.
func (s *cachedSource) Schema() types.Schema { return s.schema }

// PartitionColumns implements catalog.Source.
func (*cachedSource) PartitionColumns() []string { return nil }

// Statistics implements catalog.Source.
func (s *cachedSource) Statistics() format.Statistics {
	return format.Statistics{Rows: float64(s.rows)}
}

// programKey finds the program that is being compiled, in its context. Only its inputs say where cached rows are now.
type programKey struct{}

type cachedSplit struct {
	exchange.Portion
	fetch core.Fetch
}

// Bytes implements format.Split.
func (s cachedSplit) Bytes() int64 {
	_, bytes := core.SizeOf(s.Segments, s.Slice)
	return max(1, bytes/int64(s.Slice.Parts))
}

// Open implements packed.Split.
func (s cachedSplit) Open(ctx context.Context) packed.Frames {
	return cachedFrames{core.ReadShuffle(ctx, s.fetch, s.Segments, s.Slice)}
}

func splitsOf(outputs []*dag.Output, fetch core.Fetch) (splits []packed.Split) {
	for _, part := range exchange.CachedPortions(outputs) {
		splits = append(splits, cachedSplit{part, fetch})
	}
	return splits
}

// Splits implements catalog.Source, within a program.
func (s *cachedSource) Splits(ctx context.Context, _ *format.Scan) (splits []format.Split, _ error) {
	p := ctx.Value(programKey{}).(*program)
	for _, split := range splitsOf(p.inputs.Outputs[s.id], p.compiler.Executor.Fetch) {
		splits = append(splits, split)
	}
	return splits, nil
}

// NewReader implements catalog.Source.
func (s *cachedSource) NewReader(scan *format.Scan, arena *memory.Arena) (format.Reader, error) {
	return packed.NewReader(s.schema, scan, arena), nil
}

// cachedFrames is a packed.Frames.
type cachedFrames struct{ blocks.Reader }

func (f cachedFrames) Next() (frame []byte, rows, from, to int, _ error) {
	block, err := f.Reader.Next()
	if block.IsEnd() || err != nil {
		return nil, 0, 0, 0, err
	}
	return block.Frame[blocks.HeaderBytes:], blocks.Records(block.Frame), block.From, block.To, nil
}
