package memory

import (
	"errors"
	"sync/atomic"
)

// Faults makes one reservation, or one operation on a temporary file, go wrong. It is for tests; a nil one does nothing.
type Faults struct {
	// Countdown is how many more steps succeed. It is below 0 once one has failed.
	Countdown atomic.Int64
	// Corrupt limits the faults to reads, which then find a wrong checksum.
	Corrupt bool
	// OpenFiles counts the temporary files.
	OpenFiles atomic.Int64
}

var errInjected = errors.New("an injected fault")

// Step returns an error if it is this step's turn to fail.
func (f *Faults) Step() error {
	if f != nil && !f.Corrupt && f.Countdown.Add(-1) == -1 {
		return errInjected
	}
	return nil
}

// Corrupts reports whether this read is to find a wrong checksum.
func (f *Faults) Corrupts() bool { return f != nil && f.Corrupt && f.Countdown.Add(-1) == -1 }

// CountFiles notes that temporary files were made or removed.
func (f *Faults) CountFiles(change int64) {
	if f != nil {
		f.OpenFiles.Add(change)
	}
}
