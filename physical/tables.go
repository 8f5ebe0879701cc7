package physical

import (
	"math"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// Hash tables get parts of the statement's share of the budget. The rest is for batches, and for what can spill.
const (
	// oneTableShare is for a broadcast table, and stageTablesShare for all tables that one stage has at once.
	oneTableShare    = 1.0 / 3
	stageTablesShare = 1.0 / 2
)

func (pl *Planner) share(fraction float64) float64 { return fraction * float64(pl.Memory()) }

// slabBytes returns what an allocation takes.
func slabBytes(size float64) float64 { return math.Exp2(math.Ceil(math.Log2(max(size, 1)))) }

// tableBytes returns about the most memory that a join's table takes while it is made.
func tableBytes(columns []logical.Column, rows, bytes float64) float64 {
	// Each row has the number of its key and its place among the rows with that key, a packed key, and two slots.
	table := 2*slabBytes(4*rows) + slabBytes(8*rows) + slabBytes(16*rows)
	for _, c := range columns {
		fixed := rows * float64(vector.LayoutOf(c.Type).Width())
		table += slabBytes(fixed)
		bytes -= fixed
	}
	const slack = 1.5 // of buffers that grow as they are filled
	return table + slack*max(bytes, 0)
}

// HashedPartitionBytes returns how much of a finished stage one task may make a hash table of, while all cores do.
func (pl *Planner) HashedPartitionBytes(stage *Stage) int64 {
	bytes := float64(stage.Sizes.Bytes)
	tables := tableBytes(stage.Columns, float64(stage.Sizes.Rows), bytes)
	return int64(bytes / tables * pl.share(stageTablesShare) / float64(pl.Cores))
}

// searchBytes returns about what a table takes besides, to be searched by a condition that is not a key.
func searchBytes(residual logical.Expr, input logical.Plan, rows, bytes float64) float64 {
	const bytesPerEntry, bytesPerElement, mostEntriesPerRow = 64, 4, 8
	own := logical.SetOf(input.Output())
	entriesPerRow, elements := 0.0, 0.0
	for _, term := range logical.Conjuncts(residual) {
		logical.WalkExpr(term, func(e logical.Expr) bool {
			if read := logical.References(e); read.Len() == 0 || !read.SubsetOf(own) {
				return true
			}
			entriesPerRow++
			if e.Type().Kind() == types.KindArray {
				elements = bytes / bytesPerElement
			}
			return false
		})
	}
	return bytesPerEntry * (min(entriesPerRow, mostEntriesPerRow)*rows + elements)
}

// forcedTableRoom is the room for a table that a join has to broadcast, for want of a key to shuffle by.
func (pl *Planner) forcedTableRoom() float64 {
	return min(pl.share(oneTableShare), float64(conf.SpillThreshold.GetOr(pl.Env.Settings, math.MaxInt64)))
}

// ownTableBytes returns the memory that a node holds for as long as its stage runs, and cannot spill.
func (pl *Planner) ownTableBytes(n Node) float64 {
	j, ok := n.(*Join)
	if !ok || !j.Strategy.IsBroadcast() || j.Chunked {
		return 0
	}
	build := j.Right
	if j.BuildLeft {
		build = j.Left
	}
	if StageOf(build) == nil {
		return min(j.PlannedTable, pl.share(stageTablesShare)) // if it does turn out larger, it is not broadcast
	}
	return pl.sideOf(&j.Join, j.JoinKeys, j.BuildLeft).table
}

// endStagesBelow makes room for the tables of a planned node's stage: each of its inputs that has too many is made a
// stage of its own, and its rows are kept. It takes the inputs as they were before their requirements were met, and
// reports whether it changed any.
func (pl *Planner) endStagesBelow(planned Node, inputs []Node) (changed bool) {
	held := pl.ownTableBytes(planned)
	for i, input := range Inputs(planned) {
		tables := pl.tablesBelow(input)
		if tables > 0 && held > 0 && held+tables > pl.share(stageTablesShare) {
			inputs[i] = pl.Exchange(Layout{Origin: ForMemory}, inputs[i])
			changed = true
		} else {
			held += tables
		}
	}
	return changed
}

// tablesBelow returns the bytes of the tables that an input adds to the stage of its reader.
func (pl *Planner) tablesBelow(input Node) float64 {
	if _, endsStage := input.(*Exchange); endsStage {
		return 0
	}
	return pl.propertiesOf(input).tables
}

// Overcommits reports whether, by the sizes that are known now, some stage of a plan has broadcast tables that do not
// fit. Such a plan has to be made again, with or without adaptive execution.
func (pl *Planner) Overcommits(p logical.Plan) bool {
	if pl.hasOnlySmallStages(p) {
		return false
	}
	clear(pl.properties)
	return anyNode(p, func(n Node) bool {
		j, isJoin := n.(*Join)
		isForced := isJoin && (j.Strategy == NestedLoop || j.NullAware)
		if isForced && StageOf(Inputs(j)[1-j.probeInput()]) != nil && pl.ownTableBytes(j) > pl.forcedTableRoom() {
			return true
		}
		return pl.propertiesOf(n).tables > pl.share(stageTablesShare)
	})
}

// hasOnlySmallStages reports whether the finished stages of a plan fit with ease, whatever tables are made of them.
// That is so for most queries, and far cheaper to see than the tables' sizes.
func (pl *Planner) hasOnlySmallStages(p logical.Plan) bool {
	const mostPerRow, mostPerByte = 1 << 10, 32
	room := pl.forcedTableRoom()
	return !anyNode(p, func(n Node) bool {
		if stage, isStage := n.(*Stage); isStage {
			room -= mostPerRow*float64(stage.Sizes.Rows) + mostPerByte*float64(stage.Sizes.Bytes)
		}
		return room < 0
	})
}
