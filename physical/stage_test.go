package physical

import (
	"slices"
	"testing"

	"github.com/flint/flint/logical"
)

func TestStageProperties(t *testing.T) {
	hashed := func(id StageID) *Stage { return &Stage{ID: id, Layout: Layout{Placement: Hashed, Partitions: 8}} }
	first, second, table := hashed(1), hashed(2), &Stage{ID: 3}
	coalesced := &ShuffleRead{Slices: EqualParts(8, 2), Input: first}
	counting := &Range{logical.Range{End: 10, Step: 1, Partitions: 5}}
	join := func(strategy Strategy, joinType logical.JoinType, left, right Node) Node {
		return &Join{Strategy: strategy, Join: logical.Join{Type: joinType, Left: left, Right: right}}
	}
	for _, c := range []struct {
		name               string
		stage              Node
		partitions         int
		sharing            Sharing
		undivided, ordered bool
		reads              []Read
	}{
		{
			name: "shuffled join", stage: join(SortMerge, logical.FullOuter, first, second), partitions: 8,
			reads: []Read{{Node: first, Stage: first, Aligned: true}, {Node: second, Stage: second, Aligned: true}},
		},
		{
			name: "broadcast join", stage: join(BroadcastHash, logical.LeftOuter, coalesced, table), partitions: 2,
			reads: []Read{{Node: coalesced, Stage: first, Aligned: true}, {Node: table, Stage: table, Whole: true}},
		},
		{
			name: "preserved table", stage: &LocalLimit{Input: join(BroadcastHash, logical.RightOuter, counting, table)},
			partitions: 5, sharing: MustShare, reads: []Read{{Node: table, Stage: table, Whole: true}},
		},
		{
			name: "limit", stage: &Exchange{Layout: Layout{Placement: Single}, Input: &LocalLimit{Input: counting}},
			partitions: 5, sharing: MayShare, ordered: true,
		},
		{
			name: "union", stage: &Union{logical.Union{Inputs: []logical.Plan{counting, first}}}, partitions: 13,
			reads: []Read{{Node: first, Stage: first}},
		},
		{
			name: "coalesce", stage: &Coalesce{logical.Repartition{Partitions: 3, Input: first}}, partitions: 3, undivided: true,
			reads: []Read{{Node: first, Stage: first}},
		},
		{name: "round robin", stage: &Exchange{Layout: Layout{Placement: RoundRobin}, Input: counting}, partitions: 5, undivided: true},
		{name: "sort by", stage: &OrderBy{logical.Sort{Local: true, Input: counting}}, partitions: 5, undivided: true},
		{name: "Go function", stage: &Transform{logical.Transform{Input: counting}}, partitions: 5, undivided: true},
		{
			name: "aggregate of rows in order", partitions: 5, ordered: true,
			stage: &PartialAggregate{Aggregate: logical.Aggregate{Calls: []logical.AggregateCall{{}}, Input: counting}},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			partitions := CountPartitions(c.stage, func(leaf Node) int {
				if read, ok := leaf.(*ShuffleRead); ok {
					return len(read.Slices)
				}
				return leaf.(*Stage).Partitions
			})
			if partitions != c.partitions {
				t.Errorf("CountPartitions is %d", partitions)
			}
			if got := SharingOf(c.stage); got != c.sharing {
				t.Errorf("SharingOf is %d", got)
			}
			if got := MayDivide(c.stage); got == c.undivided {
				t.Errorf("MayDivide is %t", got)
			}
			if got := DependsOnOrder(c.stage); got != c.ordered {
				t.Errorf("DependsOnOrder is %t", got)
			}
			if got := Reads(c.stage); !slices.Equal(got, c.reads) {
				t.Errorf("Reads is %+v", got)
			}
		})
	}
}

// A node that embeds a logical one and forgets its own Fields compiles, but is no longer physical once it is rewritten.
func TestRewritingKeepsTheKindOfNode(t *testing.T) {
	for _, kind := range Kinds() {
		if _, isDeferred := kind.(*Deferred); isDeferred {
			kind = &Deferred{&logical.With{}}
		}
		rewritten := logical.MapInputs(kind, func(logical.Plan) logical.Plan { return &Values{} })
		if _, ok := rewritten.(Node); !ok {
			t.Errorf("%T becomes %T", kind, rewritten)
		}
	}
}
