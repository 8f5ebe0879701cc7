package storage

import (
	"cmp"
	"context"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/storage/store"
)

// cleanupTime is how long a write that has been cancelled goes on, to leave nothing behind.
const cleanupTime = 15 * time.Second

// uploadStage is the Stage of a folder in a store. A large file is an upload that stays open until the commit, and a
// small one is not sent before then.
type uploadStage struct {
	ctx     context.Context
	cancel  context.CancelFunc
	storage *Storage
	folder  string
	intent  Intent
	// spool holds the parts that have not been sent.
	spool *commit.Stage

	mu      sync.Mutex
	uploads map[string]*upload
}

func beginUploads(ctx context.Context, storage *Storage, folder string, intent Intent, tempDir string) (Stage, error) {
	spool, err := commit.BeginFile(ctx, cmp.Or(tempDir, os.TempDir()))
	if err != nil {
		return nil, err
	}
	s := &uploadStage{storage: storage, folder: folder, intent: intent, spool: spool, uploads: map[string]*upload{}}
	s.ctx, s.cancel = context.WithCancel(ctx)
	return s, nil
}

// outlasting returns a context that ends cleanupTime after its parent does.
func outlasting(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() { time.AfterFunc(cleanupTime, cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}

func (s *uploadStage) mode() store.Mode {
	if s.intent == CreateFiles {
		return store.IfAbsent
	}
	return store.Replace
}

func (s *uploadStage) ID() string { return s.spool.ID }

func (s *uploadStage) NewFile(target string) string {
	name := s.spool.NewName()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.uploads[name] = &upload{stage: s, path: Join(s.folder, target), part: name}
	return name
}

func (s *uploadStage) upload(name string) *upload {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.uploads[name]
}

func (s *uploadStage) Append(name string, write func(io.Writer) error) (int64, error) {
	u := s.upload(name)
	err := u.append(write)
	return u.size, commit.WriteError(err)
}

func (s *uploadStage) Finish(name string, write func(io.Writer) error) (int64, error) {
	size, err := s.Append(name, write)
	return size, cmp.Or(err, s.upload(name).wait())
}

func (s *uploadStage) WriteFile(data []byte) (string, error) {
	name := s.NewFile("")
	_, err := s.Finish(name, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
	return name, err
}

// withPart lends out a file of the spool, and then removes it.
func (s *uploadStage) withPart(name string, use func(*io.SectionReader) error) error {
	file, err := os.Open(s.spool.Path(name))
	if err != nil {
		return err
	}
	defer func() {
		_ = file.Close()
		_ = os.Remove(file.Name()) // or else it goes with the spool
	}()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return use(io.NewSectionReader(file, 0, info.Size()))
}

// Commit cannot be atomic. It takes the steps in the order that loses no rows in a crash, and has no success file in
// the folder while that is neither as it was nor as it will be.
func (s *uploadStage) Commit(ctx context.Context, decide func(*commit.Change) error) error {
	var change commit.Change
	if err := cmp.Or(decide(&change), ctx.Err()); err != nil {
		return commit.WriteError(err)
	}
	var files, marks []*upload
	isAdded := map[string]bool{}
	for _, move := range change.Add {
		u := s.upload(move.From)
		u.path = Join(s.folder, move.To)
		isAdded[u.path] = true
		if move.To == commit.SuccessFile && s.intent != ReplaceFile {
			marks = append(marks, u)
		} else {
			files = append(files, u)
		}
	}
	var old []string
	for _, path := range change.Remove {
		if path = Join(s.folder, path); !isAdded[path] {
			old = append(old, path)
		}
	}
	if len(marks) > 0 && s.intent == AddFiles {
		if err := s.storage.Delete(ctx, []string{marks[0].path}); err != nil {
			return writeError(marks[0].path, err)
		}
	}
	if err := s.completeAll(ctx, files); err != nil {
		return err
	}
	ctx, cancel := outlasting(ctx)
	defer cancel()
	if err := s.storage.Delete(ctx, old); err != nil {
		return commit.ErrWrite.Errorf("the new files are in %s, but old ones remain beside them; write it again: %w",
			s.folder, err)
	}
	if err := s.completeAll(ctx, marks); err != nil {
		return commit.ErrWrite.Errorf("the rows of %s are written, but not its %s: %w", s.folder, commit.SuccessFile, err)
	}
	return nil
}

// completeAll makes files appear, and removes them again if some cannot.
func (s *uploadStage) completeAll(ctx context.Context, files []*upload) error {
	// A request that is under way must end before its file is removed.
	patient, cancel := outlasting(ctx)
	defer cancel()
	own := make([]string, len(files))
	err := parallel.Each(ctx, len(files), requestsInFlight, func(_ context.Context, i int) error {
		err := files[i].complete(patient)
		if s.intent == AddFiles || s.intent == CreateFiles && err == nil {
			own[i] = files[i].path
		}
		return err
	})
	if err == nil {
		return nil
	}
	own = slices.DeleteFunc(own, func(path string) bool { return path == "" })
	if undoErr := s.storage.Delete(patient, own); undoErr != nil && len(files) > 1 {
		return writeError(s.folder+", where some new files may remain", err)
	}
	return err
}

func (s *uploadStage) Close() {
	s.cancel()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), cleanupTime)
	defer cancel()
	all := slices.Collect(maps.Values(s.uploads))
	_ = parallel.Each(ctx, len(all), requestsInFlight, func(ctx context.Context, i int) error {
		all[i].abort(ctx)
		return nil
	})
	s.spool.Close()
}
