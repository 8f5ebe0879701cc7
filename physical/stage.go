package physical

import (
	"slices"

	"github.com/flint/flint/logical"
)

// The functions here tell the runtime about the plan of one stage: a tree of Nodes whose leaves are sources and
// finished stages. Its root may be the Exchange that ends it.

// Edge is how a node reads one of its inputs.
type Edge struct {
	Input Node
	// Whole is set if every task reads all of the input.
	Whole bool
	// Aligned is set if each partition of the node reads the input's partition with the same number.
	Aligned bool
	// Placed is set if the node relies on which partition a row is in, and CoPartitioned if that has to agree with
	// the node's other inputs.
	Placed, CoPartitioned bool
}

// Edges returns an edge for each input of a node.
func Edges(n Node) []Edge {
	var edges []Edge
	for i, input := range Inputs(n) {
		need := n.requiredDistribution(i).kind
		edges = append(edges, Edge{
			Input:         input,
			Whole:         need == broadcast,
			Aligned:       need != broadcast && n.partitions().kind == oneToOne,
			Placed:        need != broadcast && need != unspecified,
			CoPartitioned: need == coPartitioned,
		})
	}
	return edges
}

// anyNode reports whether some node of a physical plan passes a test.
func anyNode(plan logical.Plan, test func(Node) bool) bool {
	found := false
	logical.Walk(plan, func(p logical.Plan) bool {
		found = found || test(p.(Node))
		return !found
	})
	return found
}

// IsDeterministic reports whether a stage gives the same rows each time that it runs.
func IsDeterministic(stage logical.Plan) bool { return !anyNode(stage, isVolatileNode) }

func isVolatileNode(n Node) bool {
	return !n.deterministic() || slices.ContainsFunc(logical.Exprs(n), isVolatile)
}

// MayDivide reports whether the result of a stage is the same however its scans, and its reads of stages whose rows
// are Anywhere, are cut into partitions.
func MayDivide(stage logical.Plan) bool {
	return !anyNode(stage, func(n Node) bool { return !n.mayDivide() || isVolatileNode(n) })
}

// DependsOnOrder reports whether the rows of a stage have to be read in the order of the partitions that gave them.
func DependsOnOrder(stage logical.Plan) bool { return anyNode(stage, Node.dependsOnOrder) }

// SharingOf returns the most that any node of a stage asks for.
func SharingOf(stage logical.Plan) Sharing {
	most := NoSharing
	logical.Walk(stage, func(p logical.Plan) bool {
		most = max(most, p.(Node).sharing())
		return true
	})
	return most
}

// Read is one read of a finished stage.
type Read struct {
	// Node is the Stage, or the ShuffleRead over it.
	Node  Node
	Stage *Stage
	// Whole is set if every task reads all rows, as on the build side of a broadcast join.
	Whole bool
	// Aligned is set if the partitions of the read are those of the stage that reads.
	Aligned bool
}

// Reads lists the reads of finished stages in a stage, from left to right.
func Reads(stage logical.Plan) []Read {
	var reads []Read
	var visit func(n Node, whole, aligned bool)
	visit = func(n Node, whole, aligned bool) {
		if finished := StageOf(n); finished != nil {
			reads = append(reads, Read{Node: n, Stage: finished, Whole: whole, Aligned: aligned})
			return
		}
		for _, edge := range Edges(n) {
			visit(edge.Input, whole || edge.Whole, aligned && edge.Aligned)
		}
	}
	visit(stage.(Node), false, true)
	return reads
}

// CountPartitions returns how many partitions the tasks of a stage compute. It asks ofLeaf for those of each Scan, and
// of each Read's Node that is not read whole.
func CountPartitions(stage logical.Plan, ofLeaf func(Node) int) int {
	n := stage.(Node)
	mapping := n.partitions()
	if mapping.kind == external {
		return ofLeaf(n)
	}
	var most, total int
	for _, edge := range Edges(n) {
		if !edge.Whole {
			count := CountPartitions(edge.Input, ofLeaf)
			most = max(most, count)
			total += count
		}
	}
	switch mapping.kind {
	case fixed:
		return mapping.count
	case concatenated:
		return total
	case merged:
		return max(min(total, mapping.count), 1)
	default:
		return most
	}
}
