package commit

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/flint/flint/types"
)

const stagePrefix = "_flint_stage_"

// largeFile is the size from which a file goes to the disk while it is still being written.
const largeFile = 4 << 20

// ErrWrite is raised when the file system refuses a write.
const ErrWrite types.ErrorClass = "TASK_WRITE_FAILED"

// WriteError gives an error a class if it has none. Nil and a cancellation stay as they are.
func WriteError(err error) error {
	_, named := errors.AsType[*types.Error](err)
	if err == nil || named || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return ErrWrite.Errorf("%w", err)
}

// Stage holds the files of one write until they are committed. Its lock tells others that its writer is alive.
type Stage struct {
	// ID is unique, so it suits the names of new files.
	ID           string
	folder, name string
	made         []string // the folders that did not exist, outermost first
	lock         *os.File
	hook         Hook
	files        atomic.Int64
	isForFile    bool
	pending      bool // the journal is in place, so the stage's files belong to it
}

// newID starts with the time, so that a folder's files are listed in the order of their writes.
func newID() string {
	return fmt.Sprintf("%014x%s", time.Now().UnixMicro(), strings.ToLower(rand.Text()[:10]))
}

// Begin makes the folder if need be, and a stage in it. The caller must call Close.
func Begin(ctx context.Context, folder string) (*Stage, error) { return begin(ctx, folder, false) }

// BeginFile is Begin for a commit that adds or replaces one file of the folder, whatever else is there. That is one
// rename, so it needs only a reader's lock. The stage is private, as the file that it replaces may be.
func BeginFile(ctx context.Context, folder string) (*Stage, error) { return begin(ctx, folder, true) }

func begin(ctx context.Context, folder string, isForFile bool) (*Stage, error) {
	s := &Stage{ID: newID(), folder: folder, hook: hookOf(ctx), isForFile: isForFile}
	s.name = stagePrefix + s.ID
	for attempt := 0; ; attempt++ {
		err := s.create(ctx)
		if err == nil {
			return s, nil
		}
		if !errors.Is(err, fs.ErrNotExist) || attempt == 3 { // another writer may take back a folder it made
			s.Close()
			return nil, WriteError(err)
		}
	}
}

func (s *Stage) create(ctx context.Context) (err error) {
	s.made, err = MakeFolder(ctx, s.folder)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o777)
	if s.isForFile {
		mode = 0o700
		tidyIfFree(s.folder)
	}
	release, err := s.lockFolder(ctx)
	if err != nil {
		return err
	}
	defer release()
	if !s.isForFile {
		removeAbandonedStages(s.folder)
	}
	if err := s.hook.step("stage", func() error { return os.Mkdir(s.Path(s.name), mode) }); err != nil {
		return err
	}
	s.lock, err = waitForLock(ctx, s.Path(s.name), exclusive)
	return err
}

func (s *Stage) lockFolder(ctx context.Context) (release func(), err error) {
	if s.isForFile {
		return Hold(ctx, s.folder)
	}
	return Lock(ctx, s.folder)
}

// removeAbandonedStages is for a locked folder that has no journal. What it cannot remove is hidden, and does no harm.
func removeAbandonedStages(folder string) {
	for _, path := range stagesIn(folder) {
		if lock, err := tryLock(path, true); err == nil {
			_ = os.RemoveAll(path)
			_ = lock.Close()
		}
	}
}

// tidyIfFree removes the abandoned stages of a folder that is not locked and has no journal.
func tidyIfFree(folder string) {
	lock, err := tryLock(folder, true)
	if err != nil {
		return
	}
	if _, err := os.Lstat(filepath.Join(folder, journalName)); errors.Is(err, fs.ErrNotExist) {
		removeAbandonedStages(folder)
	}
	_ = lock.Close()
}

func stagesIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), stagePrefix) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// IsReserved reports whether a name in a folder is one that Flint keeps for itself, as a stage's is.
func IsReserved(name string) bool { return strings.HasPrefix(name, "_flint_") }

// Path returns the whole path of something that is named relative to the folder.
func (s *Stage) Path(relative string) string { return filepath.Join(s.folder, relative) }

// NewName returns an unused path in the stage, relative to the folder. It has no extension that a glob could match.
// It is safe for concurrent use.
func (s *Stage) NewName() string { return filepath.Join(s.name, strconv.FormatInt(s.files.Add(1), 10)) }

// Append opens a file of the stage, which need not exist, for write to add to. It returns the file's new size.
func (s *Stage) Append(name string, write func(*os.File) error) (size int64, err error) {
	err = s.hook.step("data", func() error {
		file, err := os.OpenFile(s.Path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		if err != nil {
			return err
		}
		err = write(file)
		if err == nil {
			size, err = file.Seek(0, io.SeekEnd)
		}
		if size >= largeFile {
			startFlush(file)
		}
		return errors.Join(err, file.Close())
	})
	return size, WriteError(err)
}

// WriteFile puts a small file in the stage, durably, and returns its name there.
func (s *Stage) WriteFile(data []byte) (string, error) {
	name := s.NewName()
	return name, s.hook.step("write", func() error {
		file, err := os.Create(s.Path(name))
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		return errors.Join(err, file.Sync(), file.Close())
	})
}

// Commit locks the folder, asks decide what to change, and does that. The files to add must have been synced.
func (s *Stage) Commit(ctx context.Context, decide func(*Change) error) error {
	release, err := s.lockFolder(ctx)
	if err != nil {
		return WriteError(err)
	}
	defer release()
	if _, err := os.Stat(s.Path(s.name)); err != nil {
		return ErrWrite.Errorf("%s was moved or dropped during the write, so nothing was written", s.folder)
	}
	var change Change
	if err := decide(&change); err != nil {
		return WriteError(err)
	}
	if err := cmp.Or(s.checkTargets(change), ctx.Err()); err != nil {
		return WriteError(err)
	}
	if change.isOneRename() {
		return WriteError(s.moveOne(change.Add[0]))
	}
	return s.commitByJournal(change)
}

// isOneRename reports whether the change only puts one file directly in the folder.
func (c Change) isOneRename() bool {
	return len(c.Add) == 1 && len(c.Remove)+len(c.Make) == 0 && filepath.Dir(c.Add[0].To) == "."
}

func (s *Stage) commitByJournal(change Change) error {
	if err := s.placeJournal(change); err != nil {
		return WriteError(err)
	}
	s.pending = true
	s.made = nil
	err := s.hook.step("sync journal", func() error { return SyncFolder(s.folder) })
	if err == nil {
		err = finishJournal(s.hook, s.folder)
	}
	if err != nil {
		return ErrWrite.Errorf("the write to %s is committed, and will be completed when it is next used: %w", s.folder, err)
	}
	s.pending = false
	return nil
}

// moveOne needs no journal, since one rename is atomic.
func (s *Stage) moveOne(move Move) error {
	if err := s.hook.step("move", func() error { return os.Rename(s.Path(move.From), s.Path(move.To)) }); err != nil {
		return err
	}
	return s.hook.step("sync", func() error { return SyncFolder(s.folder) })
}

func (s *Stage) placeJournal(change Change) error {
	change, err := s.stageFolders(change)
	if err != nil {
		return err
	}
	change.Remove = append(change.Remove, s.name)
	data, err := json.Marshal(journal{journalVersion, change.mapPaths(filepath.ToSlash)})
	if err != nil {
		return err
	}
	name, err := s.WriteFile(data)
	if err != nil {
		return err
	}
	if err := SyncFolder(s.Path(s.name)); err != nil {
		return err
	}
	return s.hook.step("journal", func() error { return os.Rename(s.Path(name), s.Path(journalName)) })
}

// Close removes the stage, with whatever was not committed, and the folders that were made in vain.
func (s *Stage) Close() {
	if !s.pending {
		_ = os.RemoveAll(s.Path(s.name)) // the next writer removes what is left
	}
	if s.lock != nil {
		_ = s.lock.Close()
	}
	for _, folder := range slices.Backward(s.made) {
		_ = os.Remove(folder) // it fails, as it should, if another writer has started there
	}
}
