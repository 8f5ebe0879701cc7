//go:build unix

package commit

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// tryLock locks the folder itself, which leaves nothing behind. The lock ends with the file, or with the process.
func tryLock(folder string, exclusive bool) (*os.File, error) {
	lock, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	how := syscall.LOCK_SH
	if exclusive {
		how = syscall.LOCK_EX
	}
	if err = syscall.Flock(int(lock.Fd()), how|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		err = errBusy
	} else if err != nil {
		err = &fs.PathError{Op: "lock", Path: folder, Err: err}
	} else if !isStillAt(lock, folder) {
		err = errBusy
	}
	if err != nil {
		_ = lock.Close()
		return nil, err
	}
	return lock, nil
}

// isStillAt reports whether nobody moved a folder between its opening and its locking.
func isStillAt(open *os.File, path string) bool {
	held, heldErr := open.Stat()
	named, namedErr := os.Stat(path)
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

// SyncFolder makes the names in a folder durable.
func SyncFolder(folder string) error {
	open, err := os.Open(folder)
	if err != nil {
		return err
	}
	return errors.Join(open.Sync(), open.Close())
}
