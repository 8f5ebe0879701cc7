package commit

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// tryLock locks a byte of one shared file, at an offset that follows from the path: Windows cannot lock a folder.
func tryLock(folder string, exclusive bool) (*os.File, error) {
	path, err := filepath.Abs(folder)
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(filepath.Join(os.TempDir(), "flint.lock"), os.O_CREATE|os.O_RDWR, 0o666)
	if err != nil {
		return nil, err
	}
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if exclusive {
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	hash := sha256.Sum256([]byte(strings.ToLower(path)))
	at := windows.Overlapped{Offset: binary.BigEndian.Uint32(hash[:]), OffsetHigh: binary.BigEndian.Uint32(hash[4:]) >> 1}
	err = windows.LockFileEx(windows.Handle(lock.Fd()), flags, 0, 1, 0, &at)
	if err == nil {
		return lock, nil
	}
	_ = lock.Close()
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return nil, errBusy
	}
	return nil, fmt.Errorf("lock %s: %w", folder, err)
}

// tryMarkAlone is never needed, since no other program takes these locks.
func tryMarkAlone(string) (*os.File, error) { return nil, errUnmarked }

// SyncFolder does nothing: Windows offers no way to flush a folder.
func SyncFolder(string) error { return nil }
