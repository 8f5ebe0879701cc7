package heap

import (
	"os"
	"runtime/debug"
	"time"
)

// StartTime is longer than a run with one small statement takes.
const StartTime = 50 * time.Millisecond

// startPercent has Go first collect at 16 MiB, which is more than a start allocates.
const startPercent = 400

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(startPercent)
	time.AfterFunc(StartTime, func() { debug.SetGCPercent(usual) })
}
