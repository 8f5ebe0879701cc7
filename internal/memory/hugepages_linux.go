package memory

import "golang.org/x/sys/unix"

const hugePage = 2 << 20

// adviseHugePages spares a large slab most of its page faults and TLB misses. The advice may be refused.
func adviseHugePages(slab []byte) {
	if len(slab) >= hugePage {
		_ = unix.Madvise(slab, unix.MADV_HUGEPAGE)
	}
}
