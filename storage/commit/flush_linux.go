package commit

import (
	"os"

	"golang.org/x/sys/unix"
)

// startFlush has the system begin to write a file to its disk, so that a later sync has little to wait for. That sync
// reports any failure.
func startFlush(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}
