package resident

import (
	"fmt"
	"os"
	"strings"
)

// PeakMiB returns the most memory that a running process has had resident, or 0 on a system other than Linux.
func PeakMiB(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kib int64
	_, _ = fmt.Sscan(rest, &kib)
	return kib >> 10
}
