package storage

import (
	"io/fs"
	"os"
)

// Copied returns a file that has a path, and the bytes of a local copy. The copy must stay open while the file is used.
func Copied(path string, copied *os.File) (File, error) {
	info, err := copied.Stat()
	if err != nil {
		return File{}, ReadError(path, err)
	}
	storage := &Storage{store: &fsStore{files: oneFile{copied}}}
	return File{Info: infoOf(path, info), Storage: storage}, nil
}

// oneFile is a file system in which every name leads to the same open file.
type oneFile struct{ *os.File }

func (f oneFile) Open(string) (fs.File, error) { return f, nil }
func (oneFile) Close() error                   { return nil }
