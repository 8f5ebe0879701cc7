//go:build !linux

package memory

// UseHugePagesForHeap does nothing on this system.
func UseHugePagesForHeap(int) {}
