package delta

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/storage"
)

// transaction is a commit that has not been made.
type transaction struct {
	*Table
	change *table.Change
	// id tells the commit from any other.
	id      string
	added   []*add
	removed []liveFile
	feed    []*changeFile
	// concerns is nil for a statement that depends on no rows of the table.
	concerns func(context.Context, *folder.Source) (bool, error)
}

func (t *Table) newTransaction(change *table.Change) *transaction {
	x := &transaction{Table: t, change: change, id: uuid.NewString(), concerns: change.Concerns}
	isOwn := func(read *folder.Source) bool { return read.Version == t.identity() }
	if change.Replaces == table.ReplaceAll || slices.ContainsFunc(change.Read, isOwn) {
		x.concerns = table.AnyRow
	}
	return x
}

// written returns the data files of the change.
func (x *transaction) written() []write.Written {
	if x.change.Job == nil {
		return x.change.Published
	}
	return slices.Concat(x.change.Published, x.change.Job.Files)
}

// describe finds the files that the change adds and removes. Each new one is at the path that place gives for now.
func (x *transaction) describe(ctx context.Context, place func(write.Written) string) (err error) {
	files := x.filesOf(x.written(), "")
	for i, written := range x.written() {
		files[i].at = storage.Join(x.base.Path, place(written))
	}
	if x.added, err = x.addsOf(ctx, utc(), files, true); err != nil {
		return err
	}
	feed, err := x.addsOf(ctx, utc(), x.filesOf(x.change.Feed, changeFolder), false)
	if err != nil {
		return err
	}
	for _, a := range feed {
		x.feed = append(x.feed, &changeFile{Path: a.Path, PartitionValues: a.PartitionValues, Size: a.Size})
	}
	for _, a := range x.added {
		a.DataChange = !x.change.KeepsRows
	}
	return x.findRemoved()
}

func (x *transaction) findRemoved() error {
	for _, number := range x.change.Removed {
		x.removed = append(x.removed, x.base.files[number])
	}
	if x.change.Replaces == table.ReplaceWritten {
		return x.removeWrittenPartitions()
	}
	if x.change.Replaces == table.ReplaceAll {
		x.removed = x.base.files
	}
	return nil
}

func (x *transaction) removeWrittenPartitions() error {
	var added []liveFile
	for _, a := range x.added {
		added = append(added, x.base.live(a))
	}
	written, err := x.partitionKeys(added)
	if err != nil {
		return err
	}
	slices.Sort(written)
	isWritten := func(key string) bool {
		_, found := slices.BinarySearch(written, key)
		return found
	}
	existing, err := x.partitionKeys(x.base.files)
	for i, key := range existing {
		if isWritten(key) {
			x.removed = append(x.removed, x.base.files[i])
		}
	}
	if x.concerns == nil {
		x.concerns = func(_ context.Context, files *folder.Source) (bool, error) {
			keys, err := x.partitionKeysOf(files.Files)
			return slices.ContainsFunc(keys, isWritten), err
		}
	}
	return err
}

// changesRows reports whether some rows that the table has would go.
func (x *transaction) changesRows() bool { return len(x.removed) > 0 && !x.change.KeepsRows }

// isEmpty reports whether the commit would do nothing.
func (x *transaction) isEmpty() bool {
	return len(x.added)+len(x.removed) == 0 && x.definition == x.base.definition && x.change.Identity.App == ""
}

// format returns the log file of the commit, to follow a snapshot.
func (x *transaction) format(ctx context.Context, previous *snapshot) ([]byte, error) {
	now := time.Now().UnixMilli()
	info := x.info(now)
	actions := []action{{CommitInfo: info}}
	described := x.metadata
	if x.has(commitTimes) {
		at, err := previous.nextCommitTime(ctx, now)
		if err != nil {
			return nil, err
		}
		setInfo(info, infoTime, at)
		if previous.version >= 0 && !previous.definition.has(commitTimes) {
			described = described.withCommitTimesFrom(previous.version+1, at)
		}
	}
	if x.protocol != x.base.protocol {
		actions = append(actions, action{stateAction: stateAction{Protocol: x.protocol}})
	}
	if described != x.base.metadata {
		actions = append(actions, action{stateAction: stateAction{Metadata: described}})
	}
	if id := x.change.Identity; id.App != "" {
		actions = append(actions, action{stateAction: stateAction{Txn: &txn{AppID: id.App, Version: id.Version, LastUpdated: &now}}})
	}
	for _, file := range x.removed {
		actions = append(actions, action{stateAction: stateAction{Remove: file.removal(now, !x.change.KeepsRows)}})
	}
	for _, a := range x.added {
		actions = append(actions, action{stateAction: stateAction{Add: a}})
	}
	for _, file := range x.feed {
		actions = append(actions, action{Change: file})
	}
	setInfo(info, infoActions, len(actions))
	return formatActions(actions)
}

func (m *metadata) withCommitTimesFrom(version, at int64) *metadata {
	next := *m
	next.Configuration = maps.Clone(m.Configuration)
	next.Configuration[commitTimesVersion.key] = strconv.FormatInt(version, 10)
	next.Configuration[commitTimesStart.key] = strconv.FormatInt(at, 10)
	return &next
}

func (x *transaction) info(now int64) commitInfo {
	metrics := orEmpty(maps.Clone(x.change.Metrics))
	if len(x.added)+len(x.removed) > 0 {
		metrics["numAddedFiles"] = strconv.Itoa(len(x.added))
		metrics["numRemovedFiles"] = strconv.Itoa(len(x.removed))
	}
	if written := x.written(); len(written) > 0 {
		var rows int64
		for _, file := range written {
			rows += file.Rows
		}
		metrics["numOutputRows"] = strconv.FormatInt(rows, 10)
	}
	info := commitInfo{}
	setInfo(info, "timestamp", now)
	setInfo(info, "operation", x.change.Operation)
	setInfo(info, "operationParameters", orEmpty(x.change.Parameters))
	setInfo(info, "operationMetrics", metrics)
	setInfo(info, "isolationLevel", "Serializable")
	setInfo(info, "isBlindAppend", x.concerns == nil && len(x.removed) == 0)
	setInfo(info, "engineInfo", "Flint")
	setInfo(info, infoID, x.id)
	if x.base.version >= 0 {
		setInfo(info, "readVersion", x.base.version)
	}
	if x.change.Note != "" {
		setInfo(info, "userMetadata", x.change.Note)
	}
	return info
}
