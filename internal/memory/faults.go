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

// step returns an error if it is this step's turn to fail.
func (f *Faults) step() error {
	if f != nil && !f.Corrupt && f.Countdown.Add(-1) == -1 {
		return errInjected
	}
	return nil
}

func (f *Faults) corrupts() bool { return f != nil && f.Corrupt && f.Countdown.Add(-1) == -1 }

func (f *Faults) countFiles(change int64) {
	if f != nil {
		f.OpenFiles.Add(change)
	}
}
