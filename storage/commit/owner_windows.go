package commit

import "io/fs"

// copyOwner does nothing: a file's mode on Windows says nothing of its owner or its group.
func copyOwner(string, fs.FileInfo) bool { return true }
