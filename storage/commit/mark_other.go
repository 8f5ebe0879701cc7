//go:build unix && !linux

package commit

import "os"

// These systems have no lock on a folder that is apart from flock's, so every lock is unmarked.

func setMark(*os.File, int64) bool { return false }

func othersHaveMark(*os.File, int64) bool { return false }
