//go:build !unix

package blocks

import "os"

// Without a lock on folders, none can be told to be stale.
func hold(string) *os.File { return nil }
