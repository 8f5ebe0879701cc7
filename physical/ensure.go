package physical

import (
	"slices"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/logical"
)

// ensure returns n over some planned inputs, with an exchange and a sort on top of each that needs one. No other step
// adds a sort, or an exchange that the query did not ask for.
func (pl *Planner) ensure(n Node, inputs ...Node) Node {
	planned := pl.meetRequirements(n, slices.Clone(inputs))
	if len(inputs) > 1 && pl.endStagesBelow(planned, inputs) {
		return pl.meetRequirements(n, inputs)
	}
	return planned
}

func (pl *Planner) meetRequirements(n Node, inputs []Node) Node {
	if len(inputs) > 0 && n.requiredDistribution(0).kind == coPartitioned {
		pl.coPartition(n, inputs)
	}
	for i, input := range inputs {
		order := n.requiredOrder(i)
		input = pl.distribute(input, n.requiredDistribution(i), order)
		if len(order) > 0 && !pl.orderOf(input).startsWith(order) {
			input = &Sort{Keys: order, Input: input}
		}
		inputs[i] = input
	}
	return withInputs(n, inputs)
}

// distribute returns input, exchanged unless its rows are where they need to be. It takes the order that is wanted
// next, which gathering sorted ranges into one partition keeps.
func (pl *Planner) distribute(input Node, need requirement, order []logical.SortKey) Node {
	switch need.kind {
	case broadcast:
		if StageOf(input) == nil {
			return pl.Exchange(Layout{Origin: ForBroadcast}, input)
		}
	case dealt:
		if stage := StageOf(input); !pl.isSingle(input) && (stage == nil || stage.Placement != RoundRobin) {
			return pl.Exchange(Layout{Placement: RoundRobin, Partitions: pl.Cores}, input)
		}
	case ranged:
		if !pl.distributionOf(input).ranges(need.order) {
			return pl.Exchange(Layout{Placement: Ranged, Keys: need.order}, input)
		}
	case clustered:
		switch {
		case pl.distributionOf(input).clusters(need.keys):
		case len(need.keys) > 0:
			return pl.Exchange(Layout{Placement: Hashed, Keys: ascending(need.keys)}, input)
		case pl.isSortedBy(input, order):
			return pl.Exchange(Layout{Placement: Single, Order: order}, input)
		default:
			return pl.Exchange(Layout{Placement: Single}, input)
		}
	case unspecified, coPartitioned:
	}
	return input
}

// coPartition brings rows with equal keys to the same partition of all inputs. If some are hashed in a way that
// serves, the one with the most keys stays, and the others follow it.
func (pl *Planner) coPartition(n Node, inputs []Node) {
	if !slices.ContainsFunc(inputs, func(input Node) bool { return !pl.isSingle(input) }) {
		return
	}
	// leading lists the keys that the input to follow is hashed by, as positions among the required ones.
	var leading []int
	var partitions int
	for i, input := range inputs {
		d, need := pl.distributionOf(input), n.requiredDistribution(i)
		if positions := d.keys.positionsIn(need.keys); need.accepts(d) && len(positions) > len(leading) {
			leading, partitions = positions, d.partitions
		}
	}
	for i, input := range inputs {
		d, need := pl.distributionOf(input), n.requiredDistribution(i)
		keys := need.keys
		if leading != nil {
			keys = pick(keys, leading)
		}
		if need.accepts(d) && d.partitions == partitions && slices.EqualFunc(d.keys, keys, key.has) {
			continue
		}
		inputs[i] = pl.Exchange(Layout{
			Placement: Hashed, Origin: ForJoin, Partitions: partitions, Keys: ascending(keys),
			ScatterNulls: need.keepsNulls && !need.nullsMatch,
		}, input)
	}
}

// accepts reports whether the other inputs of a node could be partitioned like d.
func (need requirement) accepts(d distribution) bool {
	return d.placement == Hashed && (!d.nullsScatter || !need.nullsMatch)
}

// Exchange returns a new exchange. A layout that leaves the number of partitions open gets the session's.
func (pl *Planner) Exchange(layout Layout, input logical.Plan) *Exchange {
	pl.lastStage++
	if layout.Placement == Anywhere || layout.Placement == Single {
		layout.Partitions = 1
	} else if layout.Partitions == 0 {
		layout.Partitions = pl.shufflePartitions()
	}
	return &Exchange{ID: pl.lastStage, Layout: layout, Input: input}
}

func (pl *Planner) shufflePartitions() int {
	settings := pl.Env.Settings
	partitions := conf.ShufflePartitions.Get(settings)
	if conf.Adaptive.Get(settings) && conf.CoalescePartitions.Get(settings) {
		return conf.InitialPartitions.GetOr(settings, partitions)
	}
	return partitions
}
