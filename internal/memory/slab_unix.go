//go:build unix

package memory

import "golang.org/x/sys/unix"

// mapSlab returns size fresh bytes. If the system refuses the mapping they come from the Go heap, and unmapSlab
// leaves them to the collector, because unix.Munmap rejects what unix.Mmap did not return.
func mapSlab(size int) []byte {
	slab, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return make([]byte, size)
	}
	adviseHugePages(slab)
	return slab
}

func unmapSlab(slab []byte) { _ = unix.Munmap(slab) }
