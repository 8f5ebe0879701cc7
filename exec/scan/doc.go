// Package scan has the operators with no input: scans of sources, VALUES and range. Start at scan.go.
// It is part of the engine's inside, and may change.
//
// A scan tests its conditions a few columns at a time, in the order that has dropped most rows for its cost, and decodes
// each column only for the rows that are left. Under a top-n it starts with the most promising row groups, and skips
// those that cannot win.
//
// The last row groups are divided, so that the cores end together however few the groups are. The parts share their
// large pages, and a reader that waits for one decompresses another column's. Nothing is divided for a write, or where a
// result could show it, as that of rand(1) or monotonically_increasing_id() would.
package scan
