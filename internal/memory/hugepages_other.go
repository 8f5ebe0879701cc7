//go:build !linux

package memory

func adviseHugePages([]byte) {}

// UseHugePagesForHeap does nothing on this system.
func UseHugePagesForHeap(int) {}
