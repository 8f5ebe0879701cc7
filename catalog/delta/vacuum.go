package delta

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

// Unneeded returns the files in the table's folder that no version of the recent past needs, and that are not so recent
// themselves. Without a retention, that past is as long as the table says.
func (t *Table) Unneeded(ctx context.Context, retention *time.Duration) ([]string, error) {
	least, err := t.duration(deletedFileRetention)
	if err := cmp.Or(err, t.protocol.checkWritable(t.base.Path)); err != nil {
		return nil, err
	}
	if retention == nil {
		retention = &least
	} else if *retention < least && conf.RetentionCheck.Get(t.env.Settings) {
		return nil, types.ErrorClass("DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT").Errorf("%s keeps files for %g hours, as a reader "+
			"or a writer that is at work may need them; if none is, SET %s = false", t.shownName(), least.Hours(), conf.RetentionCheck.Name)
	}
	cutoff := time.Now().Add(-*retention)
	// The log is read after the folder, so that it knows of every commit that came before the end of the listing.
	present, err := t.base.Storage.List(ctx, store.Query{Folder: t.base.Path, Recursive: true})
	if err != nil {
		return nil, storage.ReadError(t.base.Path, err)
	}
	latest, err := t.env.Logs.latest(ctx, t.base.log)
	if err != nil {
		return nil, err
	}
	needed, err := latest.neededSince(ctx, cutoff)
	if err != nil {
		return nil, err
	}
	var unneeded []string
	for _, file := range t.ownAmong(present) {
		if file.Modified.Before(cutoff) && !needed.has(file.Path) {
			unneeded = append(unneeded, file.Path)
		}
	}
	return unneeded, nil
}

// ownAmong leaves out hidden files, and those of any other table inside the folder.
func (t *Table) ownAmong(files []store.Info) []store.Info {
	const separator = string(filepath.Separator)
	relative := func(file store.Info) string {
		path, _ := storage.Within(t.base.Path, file.Path)
		return path
	}
	others := map[string]bool{}
	for _, file := range files {
		if inner, _, ok := strings.Cut(relative(file), separator+storage.DeltaLog+separator); ok {
			others[inner] = true
		}
	}
	return slices.DeleteFunc(files, func(file store.Info) bool {
		for path := relative(file); path != filepath.Dir(path); path = filepath.Dir(path) {
			name := filepath.Base(path)
			if others[path] || storage.IsHidden(name) && name != changeFolder {
				return true
			}
		}
		return file.IsFolder || file.Size == store.UnknownSize
	})
}

// fileSet is the files that some actions name.
type fileSet struct {
	table string
	paths map[string]bool
	// names has the last parts of the paths that are not written as inside the table, which may lead there all the same.
	names map[string]bool
}

func (s fileSet) has(path string) bool { return s.paths[path] || s.names[filepath.Base(path)] }

func (s fileSet) add(uri string, vector *deletionVector) error {
	vectorPath, err := vector.location(s.table)
	for _, path := range []string{storage.Clean(locate(s.table, uri)), vectorPath} {
		s.paths[path] = true
		if _, isInside := storage.Within(s.table, path); !isInside {
			s.names[filepath.Base(path)] = true
		}
	}
	return err
}

// neededSince returns the files of every version that the table has had since a time.
func (s *snapshot) neededSince(ctx context.Context, cutoff time.Time) (needed fileSet, err error) {
	needed = fileSet{table: s.Path, paths: map[string]bool{}, names: map[string]bool{}}
	for _, file := range s.files {
		err = cmp.Or(err, needed.add(file.Path, file.DeletionVector))
	}
	for _, t := range s.tombstones {
		if valueOf(t.DeletionTimestamp) >= cutoff.UnixMilli() {
			err = cmp.Or(err, needed.add(t.Path, t.DeletionVector))
		}
	}
	// The commits also tell of tombstones that a checkpoint has dropped, and of the files of the feed.
	line, listErr := s.timeline(ctx)
	if err := cmp.Or(err, listErr); err != nil {
		return needed, err
	}
	older, err := line.lastUpTo(ctx, cutoff)
	if err != nil {
		return needed, err
	}
	recent, err := s.readCommits(ctx, line.listing, older+1, s.version)
	for _, a := range slices.Concat(recent...) {
		if a.Remove != nil {
			err = cmp.Or(err, needed.add(a.Remove.Path, a.Remove.DeletionVector))
		} else if a.Change != nil {
			err = cmp.Or(err, needed.add(a.Change.Path, nil))
		}
	}
	return needed, err
}

// Delete removes what Unneeded has found, and on a disk the folders that this leaves empty.
func (t *Table) Delete(ctx context.Context, paths []string) error {
	if err := t.base.Storage.Delete(ctx, paths); err != nil || !t.base.Storage.IsLocal() {
		return commit.WriteError(err)
	}
	// The lock keeps a folder from going just as a write moves a file into it.
	return commit.Do(ctx, t.base.Path, func(_ *commit.Stage, change *commit.Change) error {
		folders := map[string]bool{}
		for _, path := range paths {
			relative, _ := storage.Within(t.base.Path, path)
			for parent := filepath.Dir(relative); parent != "."; parent = filepath.Dir(parent) {
				folders[parent] = true
			}
		}
		change.Remove = slices.SortedFunc(maps.Keys(folders), func(a, b string) int { return len(b) - len(a) })
		return nil
	})
}
