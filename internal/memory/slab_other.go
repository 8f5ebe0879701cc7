//go:build !unix

package memory

// Without mmap, slabs are pooled on the Go heap.
func mapSlab(size int) []byte { return make([]byte, size) }

func unmapSlab([]byte) {}
