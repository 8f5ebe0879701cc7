package join

import (
	"cmp"
	"slices"
	"sort"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
)

// mergeIndex finds sorted keys in a sorted table, by walking both in step. The number of a key is that of its run of
// equal rows.
type mergeIndex struct {
	env    *kernel.Env
	orders []sorting.Order
	// runKeys has a row for each run.
	runKeys *vector.Batch
	// runValues has the values of each of its columns that holds integers and no NULL, and nil for the others.
	runValues [][]int64

	// The rest is scratch space.
	tableKeys   []*vector.Vector
	flat        []*vector.Vector
	widenedRuns [][]int64
	widened     []int64
	candidates  []runRange
	ids         []int32
}

// runRange is the runs from one up to another.
type runRange struct{ from, to int32 }

func newMergeIndex(t *operator.Task, shape *joinShape) *mergeIndex {
	keyTypes := shape.build.keyTypes()
	return &mergeIndex{
		env:         t.Env,
		orders:      sorting.Ascending(len(keyTypes)),
		runKeys:     vector.NewBatch(t.Scratch, keyTypes),
		runValues:   make([][]int64, len(keyTypes)),
		widenedRuns: make([][]int64, len(keyTypes)),
		flat:        vector.NewBatch(t.Scratch, shape.probe.keyTypes()).Columns,
	}
}

func (m *mergeIndex) index(table *joinTable) error {
	m.runKeys.Len = 0
	if table.rows.Len == 0 {
		return nil
	}
	m.tableKeys = operator.Pick(m.tableKeys, table.rows, table.shape.build.keys)
	m.findRuns(table)
	m.runKeys.Len = table.keyCount
	for i, column := range m.runKeys.Columns {
		if table.unique {
			column.Reference(m.tableKeys[i])
		} else {
			column.Gather(m.tableKeys[i], table.starts[:table.keyCount])
		}
		m.runValues[i] = nil
		if isPlainInteger(column) {
			m.runValues[i] = column.Integers(&m.widenedRuns[i])
		}
	}
	table.prepare(m.env)
	return nil
}

// findRuns groups the rows of a table by key, which leaves them where they are.
func (m *mergeIndex) findRuns(table *joinTable) {
	n := table.rows.Len
	changes := sorting.MarkChanges(memory.Make[uint8](table.arena, n), m.tableKeys, len(m.tableKeys), n)
	defer memory.Free(table.arena, changes)
	table.ids = memory.Resize(table.arena, table.ids[:0], n)
	table.starts = memory.Resize(table.arena, table.starts[:0], n+1)
	ids := table.ids
	starts := table.starts
	runs := 0
	for row, change := range changes {
		starts[runs] = int32(row)
		runs += vector.OneIf(change != 0)
		ids[row] = int32(runs - 1)
	}
	starts[runs] = int32(n)
	table.keyCount = runs
	table.unique = runs == n
	table.inOrder = table.unique
	if !table.unique {
		table.order = memory.Resize(table.arena, table.order[:0], n)
		for row := range table.order {
			table.order[row] = int32(row)
		}
	}
}

func isPlainInteger(flat *vector.Vector) bool {
	return flat.Layout().IsInteger() && !slices.Contains(flat.Nulls, true)
}

// Find implements keyFinder. The rows ascend, and NULL equals NULL.
func (m *mergeIndex) Find(columns []*vector.Vector, n int) []int32 {
	m.ids = vector.Sized(m.ids, n)
	reached := m.runsReachedBy(columns, n)
	if reached.from == reached.to {
		vector.Fill(m.ids, keys.Absent)
		return m.ids
	}
	if len(columns) == 1 {
		if values := m.integersOf(columns, 0); values != nil {
			mergeIntegers(m.ids, values[:n], m.runValues[0][:reached.to], int(reached.from))
			return m.ids
		}
	}
	m.candidates = vector.Sized(m.candidates, n)
	vector.Fill(m.candidates, reached)
	for i := range columns {
		narrowRuns(m.candidates, m.comparer(columns, i))
	}
	for row, runs := range m.candidates {
		m.ids[row] = runs.from
		if runs.from == runs.to {
			m.ids[row] = keys.Absent
		}
	}
	return m.ids
}

// runsReachedBy returns the runs whose keys lie between those of the first and the last of n rows.
func (m *mergeIndex) runsReachedBy(columns []*vector.Vector, n int) runRange {
	compare := func(run, row int) int { return sorting.Compare(m.orders, m.runKeys.Columns, run, columns, row) }
	from := sort.Search(m.runKeys.Len, func(run int) bool { return compare(run, 0) >= 0 })
	to := sort.Search(m.runKeys.Len, func(run int) bool { return compare(run, n-1) > 0 })
	return runRange{int32(from), int32(to)}
}

// integersOf returns one of the probe side's keys, as a loan, if it holds integers and no NULL on both sides.
func (m *mergeIndex) integersOf(columns []*vector.Vector, key int) []int64 {
	if m.runValues[key] == nil {
		return nil
	}
	flat := columns[key].Flat(m.flat[key])
	if !isPlainInteger(flat) {
		return nil
	}
	return flat.Integers(&m.widened)
}

// comparer returns a function that orders a run and a row by one key.
func (m *mergeIndex) comparer(columns []*vector.Vector, key int) func(run, row int) int {
	if values := m.integersOf(columns, key); values != nil {
		runValues := m.runValues[key]
		return func(run, row int) int { return cmp.Compare(runValues[run], values[row]) }
	}
	runs, rows := m.runKeys.Columns[key], columns[key]
	return func(run, row int) int { return vector.Compare(runs, run, rows, row) }
}

// mergeIntegers writes the position of each value among the runs, from one on. Both ascend, and runs has no repeats.
func mergeIntegers(ids []int32, values, runs []int64, run int) {
	row := 0
	// Which side is behind cannot be predicted, so the loop does not branch on it.
	for row < len(values) && run < len(runs) {
		value, key := values[row], runs[run]
		id := int32(run)
		if value != key {
			id = keys.Absent
		}
		ids[row] = id
		row += vector.OneIf(value <= key)
		run += vector.OneIf(value > key)
	}
	vector.Fill(ids[row:], keys.Absent)
}

// narrowRuns takes, for each row, the runs that agree with it on the earlier keys, and leaves those that agree on one
// more. Rows with the same candidates are neighbours, and both they and the candidates ascend by that key.
func narrowRuns(candidates []runRange, compare func(run, row int) int) {
	// before and after are the candidates of the previous row.
	var before, after runRange
	for row, runs := range candidates {
		if runs.from == runs.to {
			continue
		}
		if runs != before {
			before, after = runs, runRange{runs.from, runs.from}
		}
		if after.from == after.to || compare(int(after.from), row) != 0 {
			after = equalRuns(runRange{after.to, runs.to}, row, compare)
		}
		candidates[row] = after
	}
}

// equalRuns returns those of some runs that equal a row; if none does, an empty range where they would be.
func equalRuns(runs runRange, row int, compare func(run, row int) int) runRange {
	equal := runRange{runs.from, runs.from}
	for ; equal.to < runs.to; equal.to++ {
		order := compare(int(equal.to), row)
		if order > 0 {
			break
		}
		if order < 0 {
			equal.from++
		}
	}
	return equal
}
