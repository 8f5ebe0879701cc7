package commit

import (
	"os"
	"path/filepath"
)

// Name returns the stage's path in its folder, by which other processes join it.
func (s *Stage) Name() string { return s.name }

// Join returns a part of another process's stage, in which files can be named and written for that one to commit. It
// needs no Close. Since the name is random, it fails unless both processes see the same folder.
func Join(folder, name string) (*Stage, error) {
	s := &Stage{folder: folder, name: filepath.Join(name, newID())}
	return s, os.Mkdir(s.Path(s.name), 0o777)
}

// Sync makes the names of the stage's files durable.
func (s *Stage) Sync() error { return SyncFolder(s.Path(s.name)) }
