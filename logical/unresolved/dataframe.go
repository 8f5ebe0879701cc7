package unresolved

import (
	"sync/atomic"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// The nodes in this file have no SQL of their own: they are there for DataFrames.

// Invalid stands for an expression or a plan that could not be built. Resolving it fails with Err.
type Invalid struct {
	sited
	spelling
	Err error
}

// UpdateField is a struct with the field at a path set to Value, or if that is nil, without it.
type UpdateField struct {
	spelling
	Input, Value Expr
	Path         []string
}

// Deferred is a plan whose shape depends on the columns of its input. Build must use the input that it is given once.
type Deferred struct {
	sited
	Build func(input Plan, columns types.Schema) Plan
	Input Plan
}

// Transform passes each partition through a Go function. With Grouped, the rows with an equal first column come
// together, and in the order of that column.
type Transform struct {
	sited
	Name      string
	Bind      logical.BindTransform
	Origin    *logical.Origin
	Grouped   bool
	IsForeign bool
	Input     Plan
}

// Cached keeps the rows of its input between statements. The node's address is the key that they are kept under.
type Cached struct {
	sited
	// Memory and Disk say where they may be.
	Memory, Disk bool
	Input        Plan
	// SameAs, if set, is a node with an equal input, which is the key in place of this one.
	SameAs *Cached
	// Dropped is set by an Unpersist.
	Dropped atomic.Bool
}

// SaveMode says what a Save does if its target exists.
type SaveMode uint8

// The modes of Spark's DataFrameWriter.
const (
	ErrorIfExists SaveMode = iota
	Append
	Overwrite
	Ignore
)

// Save writes a query to the folder Path, or else to Table.
type Save struct {
	Query        Plan
	Mode         SaveMode
	Path, Format string
	Table        []string
	Options      Options
	PartitionBy  []string
}

// Unpersist drops the rows that are kept for a node, and keeps none for it again.
type Unpersist struct{ Node *Cached }

// Verbatim is SQL for a backend to parse. It is a plan if it is a query, and otherwise a statement.
type Verbatim struct {
	sited
	Text       string
	Parameters Parameters
	// Parsed is what Flint makes of the text, or nil if it cannot read it.
	Parsed Statement
}

func (*Verbatim) isPlan()       {}
func (*Verbatim) isStatement()  {}
func (*Invalid) isPlan()        {}
func (*Deferred) isPlan()       {}
func (*Transform) isPlan()      {}
func (*Cached) isPlan()         {}
func (*Save) isStatement()      {}
func (*Unpersist) isStatement() {}
