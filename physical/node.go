package physical

import (
	"slices"

	"github.com/flint/flint/logical"
)

// Node is an operator of a physical plan. Its inputs are Nodes too, though its fields hold them as logical.Plan, so
// that one rewriter serves both kinds of plan.
//
// No method has a default: whatever decides something about a plan asks its nodes.
type Node interface {
	logical.Plan
	// Meaning returns a logical plan with about the same rows, for the estimates.
	Meaning() logical.Plan
	// Explain returns the node's line in EXPLAIN. A node that does no work has no name, and no line.
	Explain() (name, detail string)

	// requiredDistribution says where the rows of an input have to be.
	requiredDistribution(input int) requirement
	// requiredOrder says how each partition of an input has to be sorted. The keys are deterministic.
	requiredOrder(input int) []logical.SortKey
	// distribution says where the node's rows are, given where those of its inputs are.
	distribution(inputs []distribution) distribution
	// order says how each of the node's partitions is sorted, given how those of its inputs are.
	order(inputs []keyList) keyList
	// partitions says how the node's partitions come from those of its inputs.
	partitions() partitionMap
	// sharing says whether the node's tasks share state that they change.
	sharing() Sharing
	// mayDivide reports whether the node's result is the same however the scans under it are cut into partitions.
	mayDivide() bool
	// dependsOnOrder reports whether the next stage has to read the node's rows in the order of its partitions.
	dependsOnOrder() bool
	// deterministic reports whether the same input gives the same rows, provided that the node's expressions do.
	deterministic() bool
	// sources says where a test on one of the node's columns may be made early.
	sources() tracer
}

// Sharing says whether the tasks of a stage share state that they change. Tasks in different processes cannot, and
// nor can two attempts at one task.
type Sharing uint8

const (
	// NoSharing is for tasks that are independent.
	NoSharing Sharing = iota
	// MayShare is for state that saves work. The result is also right if each task has its own.
	MayShare
	// MustShare is for state that the result depends on: all partitions have to see the same.
	MustShare
)

// partitionMap is how the partitions of a node come from those of its inputs, other than the broadcast ones.
type partitionMap struct {
	kind  partitionMapKind
	count int
}

type partitionMapKind uint8

const (
	oneToOne     partitionMapKind = iota // each comes from the partition with the same number of each input
	concatenated                         // those of the inputs, one after another
	merged                               // neighbours are merged, to leave at most count
	fixed                                // a leaf with count of them
	external                             // a leaf that reads files or a stage, which the runtime cuts up
)

var samePartitions = partitionMap{kind: oneToOne}

var kinds []Node

// register declares a type of node, which lets plans that hold it be sent to executors.
func register(example Node) { kinds = append(kinds, example) }

// Kinds returns an example of each type of node, in an order that is the same in every process of one program.
func Kinds() []Node { return slices.Clone(kinds) }

// Inputs returns the inputs of a node.
func Inputs(n Node) []Node {
	var inputs []Node
	logical.MapInputs(n, func(input logical.Plan) logical.Plan {
		inputs = append(inputs, input.(Node))
		return input
	})
	return inputs
}

// withInputs returns n over other inputs.
func withInputs(n Node, inputs []Node) Node {
	next := -1
	return logical.MapInputs(n, func(logical.Plan) logical.Plan {
		next++
		return inputs[next]
	}).(Node)
}
