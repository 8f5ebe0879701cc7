//go:build unix

package blocks

import (
	"os"

	"golang.org/x/sys/unix"
)

// hold locks a folder until the file is closed or the process ends. It returns nil if it cannot.
func hold(path string) *os.File {
	folder, err := os.Open(path)
	if err != nil {
		return nil
	}
	if unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		_ = folder.Close()
		return nil
	}
	return folder
}
