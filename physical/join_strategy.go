package physical

import (
	"fmt"
	"slices"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/logical"
)

const (
	maxDefaultBroadcast     = 1 << 30
	maxDistributedBroadcast = 32 << 20
	// preservedPenalty weighs against building the side whose rows come out last, from one task.
	preservedPenalty = 1.5
)

// side is what the choice of a strategy knows of one input.
type side struct {
	isLeft  bool
	hint    logical.JoinHint
	columns []logical.Column
	// bytes is the size, table the memory that a hash table of it takes, and weight the cost of building one.
	bytes, table, weight float64
	buildable            bool
	// preserved is set if a table of it would have to note which of its rows found a match.
	preserved bool
	// sizes is set if the input is a finished stage.
	sizes  *Sizes
	layout Layout
}

func (pl *Planner) sideOf(n *logical.Join, keys logical.JoinKeys, isLeft bool) side {
	input := n.Right
	s := side{hint: n.RightHint, buildable: true}
	if isLeft {
		input = n.Left
		s = side{isLeft: true, hint: n.LeftHint, buildable: n.Type != logical.LeftSingle && !n.NullAware}
	}
	const bytesPerEntry = 16
	rows := pl.Estimates.Rows(input)
	s.columns = input.Output()
	s.bytes = pl.Estimates.Bytes(input)
	s.weight = s.bytes + bytesPerEntry*rows
	s.table = tableBytes(s.columns, rows, s.bytes)
	if len(keys.LeftKeys) == 0 {
		s.table += searchBytes(keys.Residual, input, rows, s.bytes)
	}
	s.preserved = (&Join{Join: *n, BuildLeft: isLeft}).EmitsBuildRows()
	if s.preserved {
		s.weight *= preservedPenalty
	}
	if stage := StageOf(input); stage != nil {
		s.sizes, s.layout = stage.Sizes, stage.Layout
	}
	return s
}

func (s side) String() string {
	name, certainty := "right", "is estimated at"
	if s.isLeft {
		name = "left"
	}
	if s.sizes != nil {
		certainty = "has"
	}
	return fmt.Sprintf("the %s side %s %s", name, certainty, memory.FormatBytes(int64(min(s.bytes, 1<<62))))
}

func (pl *Planner) join(n *logical.Join) Node {
	if plain := pl.withoutBroadcast(n); plain != nil {
		return pl.plan(plain)
	}
	j := &Join{Join: *n, JoinKeys: n.Keys()}
	pl.choose(j, n)
	left, right := pl.plan(n.Left), pl.plan(n.Right)
	if j.Strategy == SortMerge {
		pl.followOrder(j, left, right)
	}
	j = pl.ensure(j, left, right).(*Join)
	j.Skewed = j.gainsFromSplit(pl.Env.Settings)
	j.ForcesSplit = j.Skewed && conf.ForceSkewJoin.Get(pl.Env.Settings)
	return j
}

// followOrder lists the keys of a merge join in the order in which an input is sorted by them already, if one is.
func (pl *Planner) followOrder(j *Join, inputs ...Node) {
	for i, input := range inputs {
		if positions := pl.orderOf(input).permutationOf(j.keysOf(i)); positions != nil {
			j.LeftKeys = pick(j.LeftKeys, positions)
			j.RightKeys = pick(j.RightKeys, positions)
			j.NullSafe = pick(j.NullSafe, positions)
			return
		}
	}
}

// choose sets the strategy and the build side: by hints if there are any, and otherwise by size.
func (pl *Planner) choose(j *Join, n *logical.Join) {
	sides := []side{pl.sideOf(n, j.JoinKeys, false), pl.sideOf(n, j.JoinKeys, true)}
	if sides[1].weight < sides[0].weight {
		slices.Reverse(sides)
	}
	for _, c := range pl.candidates(j, sides) {
		if j.adopt(c, sides) {
			break
		}
	}
	if j.Strategy == NestedLoop && len(j.LeftKeys) > 0 {
		j.JoinKeys = logical.JoinKeys{Residual: n.Condition}
	}
	for _, s := range sides {
		pl.warnIfIgnored(j, s)
	}
	if j.Strategy == NestedLoop {
		pl.chunkIfLarge(j)
	}
}

// chunkIfLarge has a nested loop take chunks if its build side is finished, and does not fit. The work is then much the
// same whichever side is held, so it holds one that lets all cores probe.
func (pl *Planner) chunkIfLarge(j *Join) {
	build, other := pl.sideOf(&j.Join, j.JoinKeys, j.BuildLeft), pl.sideOf(&j.Join, j.JoinKeys, !j.BuildLeft)
	if build.sizes == nil || build.table <= pl.forcedTableRoom() {
		return
	}
	j.Chunked = true
	j.Reason = build.String() + ", too much for one table"
	if build.preserved && !other.preserved && other.buildable {
		j.BuildLeft = other.isLeft
	}
}

// candidate is a strategy, with a function that says why it should run with some side as its build side, or gives "".
type candidate struct {
	strategy Strategy
	reason   func(side) string
}

// candidates lists the strategies for a join, the most preferred first. The last always has a reason.
func (pl *Planner) candidates(j *Join, sides []side) []candidate {
	switch {
	case len(j.LeftKeys) == 0:
		return []candidate{{NestedLoop, whyHinted(logical.BroadcastHint)}, {NestedLoop, side.String}}
	case j.NullAware:
		return []candidate{{BroadcastHash, side.String}}
	}
	list := []candidate{
		{BroadcastHash, pl.whyHintedBroadcast},
		{SortMerge, whyHinted(logical.MergeHint)},
		{ShuffledHash, whyHinted(logical.ShuffleHashHint)},
	}
	if j.Type == logical.Inner {
		list = append(list, candidate{NestedLoop, whyHinted(logical.NestedLoopHint)})
	}
	return append(list,
		candidate{BroadcastHash, func(s side) string { return reasonIf(pl.repaysCopies(s, sides), pl.whyBroadcast(s)) }},
		candidate{ShuffledHash, pl.whyHashedAtRunTime},
		candidate{ShuffledHash, func(s side) string { return pl.whyHashed(s, sides) }},
		candidate{SortMerge, pl.whyMerged},
	)
}

// adopt takes a strategy with the first side that it has a reason for, and reports whether there is one.
func (n *Join) adopt(c candidate, sides []side) bool {
	for _, s := range sides {
		if why := c.reason(s); why != "" && s.buildable {
			n.Strategy = c.strategy
			n.BuildLeft = s.isLeft
			n.Reason = why
			n.PlannedTable = s.table
			return true
		}
	}
	return false
}

func whyHinted(hint logical.JoinHint) func(side) string {
	return func(s side) string { return reasonIf(s.hint == hint, "a "+hint.String()+" hint asks for it") }
}

func (pl *Planner) whyHintedBroadcast(s side) string {
	hasRoom := s.sizes == nil || s.table < pl.share(stageTablesShare)
	return reasonIf(hasRoom, whyHinted(logical.BroadcastHint)(s))
}

func (pl *Planner) whyMerged(s side) string {
	return fmt.Sprintf("%s, against a broadcast threshold of %s", s, formatLimit(pl.broadcastThreshold(s)))
}

func reasonIf(condition bool, reason string) string {
	if condition {
		return reason
	}
	return ""
}

func formatLimit(bytes int64) string {
	if bytes < 0 {
		return "none"
	}
	return memory.FormatBytes(bytes)
}

func (pl *Planner) warnIfIgnored(j *Join, s side) {
	honoured := [...]bool{
		logical.NoHint:          true,
		logical.BroadcastHint:   j.Strategy.IsBroadcast() && j.BuildLeft == s.isLeft,
		logical.MergeHint:       j.Strategy == SortMerge,
		logical.ShuffleHashHint: j.Strategy == ShuffledHash && j.BuildLeft == s.isLeft,
		logical.NestedLoopHint:  j.Strategy == NestedLoop,
	}[s.hint]
	if honoured {
		return
	}
	why := "another hint wins"
	switch {
	case len(j.LeftKeys) == 0 && s.hint != logical.BroadcastHint:
		why = "the join has no equality between its sides"
	case s.hint == logical.BroadcastHint && s.sizes != nil && s.buildable && !j.Strategy.IsBroadcast():
		why = s.String() + ", too much for the memory budget"
	case !s.buildable || j.NullAware || s.hint == logical.NestedLoopHint && j.Type != logical.Inner:
		why = "this " + j.Type.String() + " join cannot run that way"
	}
	pl.Warn(fmt.Sprintf("the %s hint is ignored: %s", s.hint, why))
}

func (pl *Planner) broadcastThreshold(s side) int64 {
	most := int64(maxDefaultBroadcast)
	if pl.Distributed && s.preserved {
		return -1 // processes do not share what has matched, so one task would have to probe alone
	} else if pl.Distributed {
		most = maxDistributedBroadcast
	}
	threshold := conf.BroadcastThreshold.GetOr(pl.Env.Settings, min(pl.Memory()/8, most))
	if s.sizes != nil {
		return conf.AdaptiveBroadcastThreshold.GetOr(pl.Env.Settings, threshold)
	}
	return threshold
}

// repaysCopies reports whether a side is worth a table on every executor. One that is larger than the other side is
// better shuffled: the other side's keys then filter it, and each of its rows is hashed once.
func (pl *Planner) repaysCopies(s side, sides []side) bool {
	const negligible = 1 << 20
	return !pl.Distributed || s.bytes <= negligible || !slices.ContainsFunc(sides, func(other side) bool { return other.bytes < s.bytes })
}

func (pl *Planner) whyBroadcast(s side) string {
	threshold := pl.broadcastThreshold(s)
	if threshold < 0 || s.bytes > float64(threshold) || s.table > pl.share(oneTableShare) {
		return ""
	}
	if s.sizes != nil && s.layout.Placement == Hashed {
		filled := len(slices.DeleteFunc(slices.Clone(s.sizes.PartitionRows), func(rows int64) bool { return rows == 0 }))
		if ratio := float64(filled) / float64(s.layout.Partitions); ratio < conf.NonEmptyPartitionRatio.Get(pl.Env.Settings) {
			return ""
		}
	}
	return fmt.Sprintf("%s, within the broadcast threshold of %s", s, memory.FormatBytes(threshold))
}

func (pl *Planner) whyHashedAtRunTime(s side) string {
	if s.sizes == nil || s.layout.Placement != Hashed {
		return ""
	}
	threshold := conf.LocalHashThreshold.GetOr(pl.Env.Settings, pl.Memory()/int64(4*pl.Cores))
	largest := slices.Max(s.sizes.PartitionBytes)
	table := tableBytes(s.columns, float64(slices.Max(s.sizes.PartitionRows)), float64(largest))
	fitsOnAllCores := table*float64(pl.Cores) <= pl.share(stageTablesShare)
	return reasonIf(threshold > 0 && largest <= threshold && fitsOnAllCores, fmt.Sprintf(
		"%s, and its largest partition %s, within the %s allowed for a hash table",
		s, memory.FormatBytes(largest), memory.FormatBytes(threshold)))
}

func (pl *Planner) whyHashed(s side, sides []side) string {
	settings := pl.Env.Settings
	fits := s.bytes < float64(pl.broadcastThreshold(s))*float64(pl.shufflePartitions())
	muchSmaller := s.bytes*conf.ShuffledHashJoinFactor.Get(settings) <= max(sides[0].bytes, sides[1].bytes)
	return reasonIf(!conf.PreferSortMergeJoin.Get(settings) && fits && muchSmaller,
		s.String()+", much less than the other")
}
