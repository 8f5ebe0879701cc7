//go:build unix

package commit

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// The marks of Flint's locks. Each side sets its own before it looks for the other's, so at least one gives way.
const (
	readerMark = iota
	writerMark
)

// tryLock locks the folder itself, which leaves nothing behind. The lock ends with the file, or with the process.
func tryLock(folder string, exclusive bool) (*os.File, error) {
	return openLocked(folder, func(lock *os.File) error {
		how := syscall.LOCK_SH
		mark := int64(readerMark)
		if exclusive {
			how = syscall.LOCK_EX
			mark = writerMark
		}
		err := syscall.Flock(int(lock.Fd()), how|syscall.LOCK_NB)
		if errors.Is(err, syscall.EWOULDBLOCK) {
			if othersHaveMark(lock, writerMark) || exclusive && othersHaveMark(lock, readerMark) {
				return errBusy
			}
			return errUnmarked
		}
		if err != nil {
			return &fs.PathError{Op: "lock", Path: folder, Err: err}
		}
		setMark(lock, mark)
		if exclusive && othersHaveMark(lock, readerMark) {
			return errBusy
		}
		return nil
	})
}

// tryMarkAlone keeps Flint's writers out of a folder that another program has locked, with a reader's mark alone.
func tryMarkAlone(folder string) (*os.File, error) {
	return openLocked(folder, func(lock *os.File) error {
		switch {
		case !setMark(lock, readerMark) || hasUnmarkedStage(folder):
			return errUnmarked
		case othersHaveMark(lock, writerMark):
			return errBusy
		}
		return nil
	})
}

// hasUnmarkedStage reports whether a release of Flint that knows no marks is writing to a folder.
func hasUnmarkedStage(folder string) bool {
	for _, stage := range stagesIn(folder) {
		if lock, err := tryLock(stage, false); err == nil {
			_ = lock.Close()
		} else if errors.Is(err, errUnmarked) {
			return true
		}
	}
	return false
}

func openLocked(folder string, take func(*os.File) error) (*os.File, error) {
	lock, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	err = take(lock)
	if err == nil && !isStillAt(lock, folder) {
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
