//go:build unix

package commit

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner gives a file the owner and the group of another, as far as this user may, and reports whether it has the
// group.
func copyOwner(path string, model fs.FileInfo) bool {
	owner, ok := model.Sys().(*syscall.Stat_t)
	return ok && (os.Chown(path, int(owner.Uid), int(owner.Gid)) == nil || os.Chown(path, -1, int(owner.Gid)) == nil)
}
