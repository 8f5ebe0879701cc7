// Package flinttest compares DataFrames in tests, and shows the columns or the rows that differ.
//
// Names are compared without regard to case, and types exactly. NULL equals NULL, and NaN equals NaN. A map's entries
// have no order. Since the order of a sum changes its last digits, two DOUBLEs are equal if they differ by at most one
// part in a billion, and two FLOATs by one in 100,000. Both results must fit in memory, and may be of different sessions.
package flinttest
