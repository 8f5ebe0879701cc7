// Package window computes window functions over sorted rows, a few whole partitions at a time. Wide frames are put
// together from a tree of states. A partition that does not fit goes to disk, and is read back through cursors, one for
// each edge of a frame (stored.go). Start at window.go. It is part of the engine's inside, and may change.
package window
