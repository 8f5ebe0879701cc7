// Package join has the operators of all joins. Start at join.go. It is part of the engine's inside, and may change.
//
// All joins match rows in one way. Rows of the build side lie in a joinTable, grouped by key, and a prober lists, tests
// and gives the pairs that each batch of the probe side makes with them. They differ in what the table holds, and in
// how a key is found:
//
//   - A broadcast join has one hash table for all tasks. All cores build it, each in its own range of slots, with no
//     locks. With no keys it is a nested loop.
//   - A shuffled hash join has a hash table of one partition, or of as much of it as fits.
//   - A merge join holds a few batches of its sorted input, and walks their keys in step with the other side's.
//
// Where a key has many rows, or there is no key, the residual may allow most pairs to go untested (search.go). It is
// still tested on those that are listed, so a search only has to find every match, and each once.
//
//   - For inequalities, the rows of each key are sorted, and searched for the stretch that may match (range.go).
//   - For an OR of equalities, array_contains and NOT IN, rows are found by hashes of what must be equal (lookup.go).
//   - If a join only asks whether a row has a match, it tries a few partners first, or passes over those that have
//     one. Under a lone <>, two values of each key stand for all (difference.go).
//
// A broadcast table may hold the preserved side of an outer join, since all tasks of one process share it.
package join
