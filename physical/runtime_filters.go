package physical

import (
	"slices"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/logical"
)

// RuntimeFilter lets a scan drop the rows whose Column is not among the keys of a join's other side. The scan starts
// only after the stage that makes those.
type RuntimeFilter struct {
	Column logical.Column
	// Stage is the ID of that stage, and Key a position among its columns.
	Stage StageID
	Key   int
}

// maxFilterKeys is the most rows that a build side may be estimated at, and still hold a scan back for its keys.
const maxFilterKeys = 1 << 24

// maxJoinFilters is the most keys of one join that get a filter, each of which reads the whole build side.
const maxJoinFilters = 16

// addRuntimeFilters sends the keys of each join's build side to the scans that feed its probe side.
func (pl *Planner) addRuntimeFilters(n Node) Node {
	if !conf.RuntimeFilters.Get(pl.Env.Settings) && !conf.DynamicPartitionPruning.Get(pl.Env.Settings) {
		return n
	}
	return pl.sendFilters(n, nil)
}

// sendFilters takes filters on the columns of n, whose failing rows nothing above has a use for, down to the scans.
func (pl *Planner) sendFilters(n Node, filters []RuntimeFilter) Node {
	if scan, ok := n.(*Scan); ok {
		return pl.filterScan(scan, filters)
	}
	inputs := Inputs(n)
	below := make([][]RuntimeFilter, len(inputs))
	if len(filters) > 0 && !isVolatileNode(n) {
		trace := n.sources()
		for _, f := range filters {
			for _, s := range trace(f.Column) {
				below[s.input] = append(below[s.input], RuntimeFilter{Column: s.column, Stage: f.Stage, Key: f.Key})
			}
		}
	}
	if j, ok := n.(*Join); ok && !j.keepsUnmatched(j.probeInput()) {
		below[j.probeInput()] = append(below[j.probeInput()], pl.filtersFrom(j)...)
	}
	for i, input := range inputs {
		inputs[i] = pl.sendFilters(input, below[i])
	}
	return withInputs(n, inputs)
}

func (pl *Planner) filterScan(n *Scan, filters []RuntimeFilter) Node {
	if len(filters) == 0 {
		return n
	}
	c := *n
	for _, f := range filters {
		enabled := conf.RuntimeFilters
		if slices.Contains(n.Source.PartitionColumns(), f.Column.Name) {
			enabled = conf.DynamicPartitionPruning
		}
		at := logical.IndexOf(n.Columns, f.Column.ID)
		if at >= 0 && enabled.Get(pl.Env.Settings) && !slices.Contains(c.RuntimeFilters, f) {
			c.RuntimeFilters = append(c.RuntimeFilters, f)
		}
	}
	return &c
}

// filtersFrom returns a filter on each plain key of the probe side, if the build side is a stage of its own.
func (pl *Planner) filtersFrom(j *Join) []RuntimeFilter {
	build, _ := j.Sides()
	build = WithoutSort(build)
	var stage StageID
	switch n := build.(type) {
	case *Exchange:
		stage = n.ID
	case *Stage:
		stage = n.ID
	}
	if stage == 0 || pl.Estimates.Rows(build) > maxFilterKeys {
		return nil
	}
	var filters []RuntimeFilter
	buildKeys, probeKeys := j.SideKeys()
	for i := range buildKeys {
		key, isColumn := keyColumn(buildKeys[i])
		if column, ok := keyColumn(probeKeys[i]); ok && isColumn && !j.NullSafe[i] && !column.Type.IsNested() {
			filters = append(filters, RuntimeFilter{Column: column, Stage: stage, Key: logical.IndexOf(build.Output(), key.ID)})
		}
		if len(filters) == maxJoinFilters {
			break
		}
	}
	return filters
}
