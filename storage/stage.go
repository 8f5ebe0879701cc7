package storage

import (
	"context"
	"io"
	"os"

	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

// ErrExists is raised for a write to a path that was to be new.
const ErrExists types.ErrorClass = "PATH_ALREADY_EXISTS"

// Stage holds the files of one write to a folder, where no reader sees them, until they are committed. Different files
// may be written at the same time.
type Stage interface {
	// ID is unique, so it suits the names of new files.
	ID() string
	// NewFile returns the name in the stage of a file that is meant for a path in the folder.
	NewFile(target string) string
	// Append has write add to the end of a file, and returns its new size.
	Append(name string, write func(io.Writer) error) (int64, error)
	// Finish is Append for the last bytes of a file.
	Finish(name string, write func(io.Writer) error) (int64, error)
	// WriteFile adds a small file that may go to any path, and returns its name.
	WriteFile(data []byte) (string, error)
	// Commit asks decide what to change, and does that. Only on a disk is the folder locked, and the change atomic.
	Commit(ctx context.Context, decide func(*commit.Change) error) error
	// Close gives up what was not committed.
	Close()
}

// Intent is what a write means to do with its folder.
type Intent uint8

const (
	// AddFiles is for files whose names no other write can have.
	AddFiles Intent = iota
	// CreateFiles is for files that must not exist yet.
	CreateFiles
	// ReplaceFile is for one file, whatever is in the folder.
	ReplaceFile
)

// Begin starts a write to a folder, which the context governs. What is on its way to a store waits in tempDir. The
// caller must call Close.
func (s *Storage) Begin(ctx context.Context, folder string, intent Intent, tempDir string) (Stage, error) {
	if IsWeb(folder) {
		return nil, types.UnsupportedFeature.Errorf("%s: web addresses can only be read", Shown(folder))
	}
	if !s.IsLocal() {
		return beginUploads(ctx, s, folder, intent, tempDir)
	}
	begin := commit.Begin
	if intent == ReplaceFile {
		begin = commit.BeginFile
	}
	stage, err := begin(ctx, folder)
	if err != nil {
		return nil, err
	}
	return LocalStage{stage}, nil
}

// LocalStage is the Stage of a folder on a disk.
type LocalStage struct{ *commit.Stage }

// ID implements Stage.
func (s LocalStage) ID() string { return s.Stage.ID }

// NewFile implements Stage.
func (s LocalStage) NewFile(string) string { return s.NewName() }

// Append implements Stage.
func (s LocalStage) Append(name string, write func(io.Writer) error) (int64, error) {
	return s.Stage.Append(name, func(file *os.File) error { return write(file) })
}

// Finish implements Stage.
func (s LocalStage) Finish(name string, write func(io.Writer) error) (int64, error) {
	return s.Stage.Append(name, func(file *os.File) error {
		if err := write(file); err != nil {
			return err
		}
		return file.Sync()
	})
}
