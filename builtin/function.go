package builtin

import (
	"strings"

	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Kind is the role that a function plays in a query.
type Kind uint8

const (
	// Scalar gives one value per row.
	Scalar Kind = iota
	// Aggregate gives one value per group, or per window frame.
	Aggregate
	// WindowOnly is a function, such as rank or lag, that needs an OVER clause. The window operator computes it, by name.
	WindowOnly
	// Generator gives rows. Its kernel returns them as an array of structs, whose fields name the columns.
	Generator
	// Special is a form, such as coalesce, that is declared only for its doc: the analyzer has a node for it.
	Special
)

// Function declares a SQL function or operator.
type Function struct {
	// Name is in lower case; an operator's is its symbol.
	Name    string
	Aliases []string
	// Foreign is set for a function in another language.
	Foreign *Foreign
	// Declared is the name by which executors know a function of the user's, if it has one.
	Declared string
	Kind     Kind
	// Sig shows the call to people: "repeat(str STRING, n INT) STRING".
	Sig      string
	Doc      string
	Examples []Example

	// Resolve checks a call. The analyzer casts each argument to its parameter's type.
	Resolve func(call *Call) (params []types.Type, result types.Type, err error)
	// Compile returns the kernel of a scalar function or generator, for one goroutine. The call's arguments have the
	// types that Resolve asked for, and its Result is set.
	Compile func(call *Call) (kernel.Func, error)
	// NewAccumulator is Compile for an aggregate. Its states are allocated from the arena, which may be nil.
	NewAccumulator func(call *Call, arena *memory.Arena) (Accumulator, error)
	// LambdaParams returns the types that a higher-order function offers the lambda at a position. The arguments
	// that are not lambdas, and the lambdas before it, have their types. A lambda may take only the first few.
	LambdaParams func(call *Call, position int) ([]types.Type, error)

	// Volatile functions may give different results for the same arguments.
	Volatile bool
	// Strict functions give NULL whenever an argument is NULL.
	Strict bool
	// Total functions never raise an error at run time, so the optimizer may run them on rows they would not see.
	Total bool
	// TakesNarrow kernels accept long decimals in the encoding vector.Narrow.
	TakesNarrow bool
	// Collects marks an aggregate whose state is its rows, so that merging some of them early saves nothing.
	Collects bool
	// Hidden functions are written by the optimizer or the server, and left out of Names.
	Hidden bool
}

// Foreign says how a function in another language is called.
type Foreign struct {
	// Title is the name as its user wrote it.
	Title string
	// Aggregates is set if its one argument is a list of structs, which has those of the call for each row of a group.
	Aggregates bool
	// WithNames returns the function for a call. It is given the name of each argument that is passed by one.
	WithNames func(names []string) *Function
	// Prepare is set for a table function, and returns how one call runs. It is told the position of the argument that
	// is a table, whose type is that of a row, or else -1.
	Prepare func(call *Call, table int) (*TableCall, error)
}

// Example is a SQL expression or query, and its result as text. Examples run as tests.
type Example struct{ SQL, Result string }

// Query returns the example as a whole statement.
func (e Example) Query() string { return "SELECT " + strings.TrimPrefix(e.SQL, "SELECT ") }

// Call is one use of a function.
type Call struct {
	*kernel.Env
	Function *Function
	Args     []Arg
	// Result is set for Compile and NewAccumulator.
	Result types.Type
	// Task is set for Compile when a task runs the kernel, and nil when a constant is folded.
	Task *Task
}

// Task tells a volatile kernel where it runs. A task changes it as it moves from one partition to the next.
type Task struct{ Partition int }

// Arg is what is known of an argument before any row is seen.
type Arg struct {
	// Type is the argument's type, or a lambda's result type.
	Type types.Type
	// Constant is the value, as a constant of one row, if it is the same for every row and can be computed.
	Constant *vector.Vector
	// Literal is set if the argument is written as a literal. Beside a decimal, such an integer counts its digits.
	Literal bool
	// Name is the name of the column, field or alias that the argument is, if it is one.
	Name string
	// Arity is the number of parameters of a lambda, and 0 for any other argument.
	Arity int
	// Lambda is set for Compile if the argument is one. The kernel gets nil in its place.
	Lambda Lambda
}

// Lambda evaluates the body of a lambda, as a loan until its next call. Each of params holds one value per
// evaluation, and surplus ones are ignored; rows gives the row of the kernel's arguments that each belongs to.
// The result is flat.
type Lambda func(params []*vector.Vector, rows []int32) (*vector.Vector, error)

// Accumulator holds the states of one aggregate for groups that are numbered from 0.
type Accumulator interface {
	// StateType returns the type in which State writes partial results.
	StateType() types.Type
	// Resize sets the number of groups. Added groups start empty, and Resize(0) forgets everything.
	Resize(groups int)
	// Update adds row i of args to the group groups[i]. The arguments are flat, or narrow if the function takes that.
	Update(groups []int32, args []*vector.Vector) error
	// Merge adds the partial result in row i of states, which is flat, to the group groups[i], after what it has.
	Merge(groups []int32, states *vector.Vector) error
	// State resets out to the partial results of the groups from from up to to. It changes no state.
	State(from, to int, out *vector.Vector) error
	// Final is State for the results themselves.
	Final(from, to int, out *vector.Vector) error
}

// SlidingAccumulator is an Accumulator that can sum ranges as the differences of running totals, where that is exact.
type SlidingAccumulator interface {
	// SetRanges gives each group, which is empty, the rows of args, which are flat, from its start up to its end. It
	// reports false, and changes nothing, if the values do not allow that.
	SetRanges(args []*vector.Vector, starts, ends []int32) bool
}

// RunningAccumulator is an Accumulator with a quick way to give a running result.
type RunningAccumulator interface {
	// Run adds all rows of args, which are flat, to the only group. It resets out to the result after each of counts,
	// which never fall, and end with the number of rows.
	Run(args []*vector.Vector, counts []int32, out *vector.Vector) error
}

// GrowingAccumulator is an Accumulator whose states may be long: collections, strings, sketches.
type GrowingAccumulator interface {
	Accumulator
	// Size returns about the bytes that State or Final writes for the groups from from up to to.
	Size(from, to int) int64
	// KeepsRows reports whether a state may grow with each row. It is then an array of entries, which may be merged
	// in pieces. Any other is at most as long as an empty state and one row.
	KeepsRows() bool
}

// TallyAccumulator is a GrowingAccumulator whose result follows from how often each value occurs, such as a median.
// It can therefore finish a group that does not fit in memory, and take rows out of a window's frame.
type TallyAccumulator interface {
	GrowingAccumulator
	// Tally lends all states as entries: a group, a value that is not NULL, and a BIGINT count of rows. They may repeat.
	Tally() (groups []int32, values, counts *vector.Vector)
	// FinalOfSorted appends to out the result of a group of so many rows, above 0. Each call of next lends more of its
	// entries, in ascending order, and at the end gives no counts. It need not be called up to there.
	FinalOfSorted(rows int64, next func() (values *vector.Vector, counts []int64), out *vector.Vector)
	// NewFrame returns an empty frame over n rows of flat arguments, which must outlast it, with its memory in an arena.
	// Rows count only where filter, if there is one, is true.
	NewFrame(args []*vector.Vector, filter *vector.Vector, n int, arena *memory.Arena) Frame
}

// Frame is the state of an aggregate over a range of rows that moves forward.
type Frame interface {
	// MoveTo makes the range the rows from start up to end, neither of which may fall, and appends its result to out.
	MoveTo(start, end int32, out *vector.Vector) error
}
