package delta

import (
	"context"
	"sync"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/storage"
)

// mostKept bounds the tables whose snapshots a session keeps.
const mostKept = 256

// Logs holds the latest snapshot that a session has seen of each table. The zero value is empty and ready. It is safe for
// concurrent use.
type Logs struct {
	mu   sync.Mutex
	kept map[write.Folder]*snapshot
}

func (c *Logs) get(l log) *snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.kept[l.Folder]
}

func (c *Logs) put(s *snapshot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.kept == nil || len(c.kept) >= mostKept {
		c.kept = map[write.Folder]*snapshot{}
	}
	c.kept[s.Folder] = s
}

// latest returns the snapshot of a table's last version, or ErrNoTable.
func (c *Logs) latest(ctx context.Context, l log) (*snapshot, error) {
	known, found, err := c.listNews(ctx, l)
	if err != nil {
		return nil, err
	}
	if found.latest < 0 {
		return nil, ErrNoTable.Errorf("%s is not a Delta table: it has no log in %s", l.Path, storage.DeltaLog)
	}
	s, err := l.load(ctx, known, found, found.latest)
	if err == nil {
		c.put(s)
	}
	return s, err
}

// listNews returns the kept snapshot and the log from there on or, if that is of no use, nil and the recent log.
func (c *Logs) listNews(ctx context.Context, l log) (*snapshot, listing, error) {
	if known := c.get(l); known != nil {
		found, err := l.list(ctx, known.version)
		if err != nil || known.isIn(found) {
			return known, found, err
		}
	}
	found, err := l.listRecent(ctx)
	return nil, found, err
}

// at returns the snapshot of a version that is not after that of another.
func (s *snapshot) at(ctx context.Context, version int64) (*snapshot, error) {
	if version == s.version {
		return s, nil
	}
	if version < 0 || version > s.version {
		return nil, errNoVersion.Errorf("%s has no version %d; its latest is %d", s.Path, version, s.version)
	}
	all, err := s.list(ctx, 0)
	if err != nil {
		return nil, err
	}
	if _, hasFirst := all.commits[0]; !hasFirst && all.checkpointUpTo(version) < 0 {
		return nil, errNoVersion.Errorf("version %d of %s has been cleaned from its log", version, s.Path)
	}
	return s.load(ctx, nil, all, version)
}

// manyCommits is how many are worth reading to save reading a checkpoint.
const manyCommits = 100

// load returns the snapshot of a version. It goes on from an earlier one, if that is not nil.
func (l log) load(ctx context.Context, earlier *snapshot, in listing, version int64) (*snapshot, error) {
	if earlier != nil && earlier.version == version {
		return earlier, nil
	}
	checkpoint := in.checkpointUpTo(version)
	if earlier == nil || checkpoint > earlier.version+manyCommits {
		earlier = &snapshot{log: l, version: -1}
	}
	if earlier.version < 0 && checkpoint >= 0 {
		actions, err := l.readCheckpoint(ctx, in.checkpoints[checkpoint])
		if err != nil {
			return nil, err
		}
		earlier = l.fromCheckpoint(checkpoint, actions)
	}
	commits, err := l.readCommits(ctx, in, earlier.version+1, version)
	if err != nil {
		return nil, err
	}
	s := earlier.after(commits)
	s.mark = in.commits[version]
	if s.mark.Path == "" {
		s.mark = in.checkpoints[version][0]
	}
	return s, s.complete()
}
