package exec

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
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
	stage   *stage
	lineage []*stage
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
	c.users.Store(1)
	for _, earlier := range q.lineage[:len(q.lineage)-1] {
		earlier.drop()
	}
	env := *q.Env
	env.Context = context.Background()
	q.Env, q.lineage = &env, nil
	return c, nil
}

// Pin reports whether the rows can be read, and keeps them so until unpin is called. Only those that may not go to disk
// need that.
func (c *Cached) Pin() (unpin func(), ok bool) {
	var pinned []*blocks.Kept
	unpin = func() {
		for _, kept := range pinned {
			kept.Unpin()
		}
	}
	if c.stage.caching.Disk {
		return unpin, true
	}
	for _, output := range c.stage.result.Outputs() {
		if kept, isHere := output.Local.(*blocks.Kept); isHere && kept.Pin() {
			pinned = append(pinned, kept)
		} else if isHere {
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

func (c *Cached) retainLineage() { c.users.Add(1) }

func (c *Cached) releaseLineage() {
	if c.users.Add(-1) == 0 {
		releaseAll(c.lineage)
	}
}

// cachedSource is a Cached as plain data. A program gives it the outputs, since only its inputs say where they are.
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

var errUnbound = types.InternalError.Errorf("cached rows are read outside a stage")

// Splits implements catalog.Source.
func (*cachedSource) Splits(context.Context, *format.Scan) ([]format.Split, error) {
	return nil, errUnbound
}

// NewReader implements catalog.Source.
func (*cachedSource) NewReader(*format.Scan, *memory.Arena) (format.Reader, error) {
	return nil, errUnbound
}

func (s *cachedSource) bind(c *compiler) catalog.Source {
	return &boundSource{s, c.outputs[s.id], c.executor.Fetch}
}

// sourceOf returns the source of a scan, as this program reads it.
func (c *compiler) sourceOf(n *physical.Scan) catalog.Source {
	if cached, ok := n.Source.(interface {
		bind(*compiler) catalog.Source
	}); ok {
		return cached.bind(c)
	}
	return n.Source
}

type boundSource struct {
	*cachedSource
	outputs []*dag.Output
	fetch   core.Fetch
}

// cachedPortions returns the units of parallel work, of which there is at least one.
func cachedPortions(outputs []*dag.Output) (portions []portion) {
	const portionRows, portionBytes = 2 * maxRunRows, 2 * maxRunBytes
	all := core.Partition(0)
	for segments := range slices.Chunk(core.Segments(outputs...), 1) {
		rows, bytes := sizeOf(segments, all)
		portions = append(portions, equalPortions(segments, all, int(max((rows-1)/portionRows, bytes/portionBytes))+1)...)
	}
	if portions == nil {
		return equalPortions(nil, all, 1)
	}
	return portions
}

// Bytes implements format.Split.
func (p portion) Bytes() int64 {
	_, bytes := sizeOf(p.segments, p.slice)
	return max(1, bytes/int64(p.slice.Parts))
}

func (s *boundSource) Splits(context.Context, *format.Scan) (splits []format.Split, _ error) {
	for _, part := range cachedPortions(s.outputs) {
		splits = append(splits, part)
	}
	return splits, nil
}

func (s *boundSource) NewReader(scan *format.Scan, arena *memory.Arena) (format.Reader, error) {
	var columns []types.Type
	for _, field := range s.schema {
		columns = append(columns, field.Type)
	}
	feed := cachedFeed{newBatchReader(context.Background(), columns, scan.BatchRows, arena), s.fetch}
	return catalog.NewBatchReader(s.schema, scan, arena, feed), nil
}

// cachedFeed is a catalog.Feed.
type cachedFeed struct {
	reader *batchReader
	fetch  core.Fetch
}

func (f cachedFeed) Open(ctx context.Context, split format.Split) {
	f.reader.ctx = ctx
	f.reader.start(f.fetch, split.(portion).segments, split.(portion).slice)
}

func (f cachedFeed) Next() (*vector.Batch, error) { return f.reader.next() }
func (f cachedFeed) Close()                       { f.reader.close() }
