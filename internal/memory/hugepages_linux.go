package memory

import (
	"runtime"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// adviseHugePages spares a large slab most of its page faults and TLB misses. The advice may be refused.
func adviseHugePages(slab []byte) {
	if len(slab) >= hugePage {
		_ = unix.Madvise(slab, unix.MADV_HUGEPAGE)
	}
}

// UseHugePagesForHeap asks for huge pages under the next so many bytes of the Go heap. Planning allocates its way through
// memory that is long out of the TLB, and Go gives no such advice itself. The advice is given for a buffer that is never
// touched, and outlasts it. This runs the collector, so it is for a program's start, and not for a library.
func UseHugePagesForHeap(bytes int) {
	adviseHugePages(make([]byte, bytes))
	runtime.GC()
}
