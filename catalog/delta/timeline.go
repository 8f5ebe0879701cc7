package delta

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sort"
	"time"

	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// commitTime returns when a version was made, by a table that keeps that in its commits.
func (s *snapshot) commitTime(ctx context.Context, version int64) (int64, error) {
	path := s.pathOf(commitName(version))
	info, err := s.Storage.Stat(ctx, path)
	if err != nil {
		return 0, storage.ReadError(path, err)
	}
	actions, err := s.readActions(ctx, info)
	if err != nil {
		return 0, err
	}
	at := infoValue[int64](infoOf(actions), infoTime)
	if at == nil {
		return 0, damaged(path, errors.New("it lacks its "+infoTime))
	}
	return *at, nil
}

// nextCommitTime returns the time to write in the commit after the snapshot.
func (s *snapshot) nextCommitTime(ctx context.Context, now int64) (int64, error) {
	if s.version < 0 {
		return now, nil
	}
	if !s.definition.has(commitTimes) {
		return max(now, s.mark.Modified.UnixMilli()+1), nil
	}
	last, err := s.commitTime(ctx, s.version)
	return max(now, last+1), err
}

// timeline is the commits that a log still has, up to a snapshot's, with no gap.
type timeline struct {
	*snapshot
	listing
	first int64
	// fileTimes has, from first on, the times of their files, made to ascend.
	fileTimes []int64
}

func (s *snapshot) timeline(ctx context.Context) (*timeline, error) {
	all, err := s.list(ctx, 0)
	if err != nil {
		return nil, err
	}
	t := &timeline{snapshot: s, listing: all, first: s.version + 1}
	for all.commits[t.first-1].Path != "" {
		t.first--
	}
	last := int64(math.MinInt64)
	for version := t.first; version <= s.version; version++ {
		last = max(last+1, all.commits[version].Modified.UnixMilli())
		t.fileTimes = append(t.fileTimes, last)
	}
	return t, nil
}

func (t *timeline) keepsTime(version int64) bool {
	return t.definition.has(commitTimes) && version >= t.definition.number(commitTimesVersion)
}

// timeOf returns when a version was made, whose actions are at hand.
func (t *timeline) timeOf(version int64, actions []action) time.Time {
	if at := infoValue[int64](infoOf(actions), infoTime); at != nil && t.keepsTime(version) {
		return time.UnixMilli(*at)
	}
	return time.UnixMilli(t.fileTimes[version-t.first])
}

func (t *timeline) readTime(ctx context.Context, version int64) (time.Time, error) {
	if !t.keepsTime(version) {
		return t.timeOf(version, nil), nil
	}
	at, err := t.commitTime(ctx, version)
	return time.UnixMilli(at), err
}

// lastUpTo returns the last version that was made at or before a time, or else the one before the first.
func (t *timeline) lastUpTo(ctx context.Context, at time.Time) (_ int64, err error) {
	first := t.first
	// In a table that was copied, the files before the first time that it keeps may be younger than that.
	if from := max(first, t.definition.number(commitTimesVersion)); t.keepsTime(from) && from <= t.version {
		start, err := t.readTime(ctx, from)
		if err != nil {
			return 0, err
		}
		if !start.After(at) {
			first = from
		}
	}
	later := sort.Search(int(t.version-first+1), func(i int) bool {
		made, readErr := t.readTime(ctx, first+int64(i))
		err = cmp.Or(err, readErr)
		return made.After(at)
	})
	return first + int64(later) - 1, err
}

const errTooLate types.ErrorClass = "DELTA_TIMESTAMP_GREATER_THAN_COMMIT"

// VersionAt returns the version that the table had at a time. A time after its last commit is an error, unless mayBeLater
// is set, since the answer could still change.
func (t *Table) VersionAt(ctx context.Context, at time.Time, mayBeLater bool) (int64, error) {
	line, err := t.base.timeline(ctx)
	if err != nil {
		return 0, err
	}
	version, err := line.lastUpTo(ctx, at)
	if err != nil {
		return 0, err
	}
	if version < line.first {
		return 0, types.ErrorClass("DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION").Errorf("the log of %s starts after %s",
			t.shownName(), t.shownTime(at))
	}
	if version < t.base.version || mayBeLater {
		return version, nil
	}
	last, err := line.readTime(ctx, version)
	if err == nil && at.Truncate(time.Millisecond).After(last) {
		return 0, errTooLate.Errorf("%s is after the last commit of %s, at %s", t.shownTime(at), t.shownName(), t.shownTime(last))
	}
	return version, err
}

// VersionFrom returns the first version that was made at or after a time.
func (t *Table) VersionFrom(ctx context.Context, at time.Time) (int64, error) {
	line, err := t.base.timeline(ctx)
	if err != nil {
		return 0, err
	}
	before, err := line.lastUpTo(ctx, at.Add(-time.Microsecond))
	if err == nil && before == t.base.version {
		return 0, errTooLate.Errorf("%s is after the last commit of %s", t.shownTime(at), t.shownName())
	}
	return before + 1, err
}

func (t *Table) shownTime(at time.Time) string {
	return at.In(t.env.Zone).Format("2006-01-02 15:04:05.999")
}
