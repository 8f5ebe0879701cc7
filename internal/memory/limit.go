package memory

import (
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// DefaultLimit returns 60 % of the least of GOMEMLIMIT, the container's limit and the machine's memory.
func DefaultLimit() int64 {
	least := uint64(debug.SetMemoryLimit(-1)) // a negative limit only reads it
	for _, provider := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		if limit, err := provider(); err == nil {
			least = min(least, limit)
		}
	}
	return int64(least / 10 * 6)
}
