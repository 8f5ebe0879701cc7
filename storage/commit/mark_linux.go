package commit

import (
	"os"

	"golang.org/x/sys/unix"
)

// A mark is a read lock on one byte of an open folder. Such a lock is apart from flock's, and ends with the file.

func setMark(open *os.File, mark int64) bool {
	return unix.FcntlFlock(open.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_RDLCK, Start: mark, Len: 1}) == nil
}

// othersHaveMark reports whether the folder has a mark through any file but this one.
func othersHaveMark(open *os.File, mark int64) bool {
	probe := unix.Flock_t{Type: unix.F_WRLCK, Start: mark, Len: 1}
	return unix.FcntlFlock(open.Fd(), unix.F_OFD_GETLK, &probe) == nil && probe.Type != unix.F_UNLCK
}
