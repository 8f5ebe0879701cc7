package iceberg

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	ice "github.com/apache/iceberg-go"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/iceberg/rest"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/format/parquet"
	"github.com/flint/flint/internal/parallel"
)

// settleTime is how long a commit that was cancelled goes on, to learn whether it was made, or to clean up.
const settleTime = 15 * time.Second

// defaultRetries is higher than Iceberg's own, which a few busy writers use up.
const defaultRetries = 100

// transaction is a change on its way into a table. It serves one goroutine.
type transaction struct {
	*Table
	change *table.Change
	// snapshotID is the same in every attempt, so it tells whether one has succeeded.
	snapshotID int64
	added      []ice.DataFile
	// rewritten has the stored paths of the files that the change names as Removed.
	rewritten map[string]bool
	// newManifest lists the added files. scratch has the other files that the present attempt has written.
	newManifest ice.ManifestFile
	scratch     []string
}

// Commit implements table.Table.
func (t *Table) Commit(ctx context.Context, change *table.Change) error {
	if change.Identity.App != "" {
		return errFeature.Errorf("txnAppId and txnVersion need a Delta table")
	}
	if err := t.CheckWritable(true); err != nil {
		return err
	}
	var written []write.Written
	if change.Job != nil {
		if err := change.Job.Publish(ctx); err != nil {
			return err
		}
		written = change.Job.Files
	}
	x := &transaction{Table: t, change: change, snapshotID: 1 + rand.Int64N(math.MaxInt64-1), rewritten: map[string]bool{}}
	err := x.describe(ctx, written)
	if err == nil {
		err = x.commit(ctx)
	}
	if err != nil && !errors.Is(err, errUnknown) {
		for _, file := range written {
			x.scratch = append(x.scratch, t.storedPath(file))
		}
		if x.newManifest != nil {
			x.scratch = append(x.scratch, x.newManifest.FilePath())
		}
		t.discard(ctx, x.scratch)
	}
	return err
}

// describe finds the files that the change adds and rewrites, and writes the manifest of the new ones.
func (x *transaction) describe(ctx context.Context, written []write.Written) (err error) {
	if len(x.change.Removed) > 0 {
		files, err := x.allFiles(ctx)
		if err != nil {
			return err
		}
		files = slices.DeleteFunc(files, func(f *file) bool { return f.content != ice.EntryContentData }) // as Scan numbers them
		for _, number := range x.change.Removed {
			x.rewritten[files[number].path] = true
		}
	}
	decoding := parquet.NewPlainFormat(nil)
	x.added, err = parallel.MapOn(ctx, manifestsAtOnce, written, func(file write.Written) (ice.DataFile, error) {
		return x.describeFile(ctx, decoding, file)
	})
	if err != nil || len(x.added) == 0 {
		return err
	}
	x.newManifest, err = x.writeManifest(ctx, x.metadata.spec(x.metadata.SpecID), ice.ManifestContentData, func(w *ice.ManifestWriter) error {
		for _, file := range x.added {
			if err := w.Add(ice.NewManifestEntry(ice.EntryStatusADDED, &x.snapshotID, nil, nil, file)); err != nil {
				return err
			}
		}
		return nil
	})
	return err
}

// commit has made no commit if it fails, unless the error is errUnknown.
func (x *transaction) commit(ctx context.Context) error {
	if len(x.added)+len(x.rewritten)+len(x.pending.Updates) == 0 && x.change.Replaces != table.ReplaceAll {
		return nil
	}
	retries := x.metadata.number("commit.retry.num-retries", defaultRetries)
	base := x.Table
	for attempt := 0; ; attempt++ {
		latest, err := x.attempt(ctx, base)
		if latest == nil {
			return err
		}
		if attempt >= retries {
			return x.conflict(fmt.Sprintf("came first %d times in a row at", attempt+1))
		}
		x.discard(ctx, x.scratch)
		x.scratch = nil
		if err := x.checkWinners(ctx, base, latest); err != nil {
			return err
		}
		base = latest
	}
}

// attempt asks the catalog to add a snapshot on top of a table's. If another writer came first, it returns the table as
// it is now.
func (x *transaction) attempt(ctx context.Context, base *Table) (latest *Table, _ error) {
	began := time.Now()
	next, err := x.newSnapshot(ctx, base)
	if err != nil {
		return nil, err
	}
	commitErr := x.send(ctx, base, next)
	isLost := errors.Is(commitErr, rest.ErrConflict)
	if commitErr == nil || !isLost && !errors.Is(commitErr, rest.ErrNoAnswer) {
		return nil, commitErr
	}
	// Writers that have collided must not do so again and again.
	rest.Pause(ctx, rand.N(min(4*time.Since(began), time.Second)+1))

	// The request may have been carried out all the same, even if a proxy that repeated it was told of a conflict.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleTime)
	defer cancel()
	latest, err = x.catalog.load(ctx, x.name)
	switch {
	case err == nil && latest.metadata.snapshot(x.snapshotID) != nil:
		return nil, nil
	case err == nil && isLost:
		return latest, nil
	}
	return nil, errUnknown.Errorf("the snapshot %d of %s may or may not have been committed; the table's snapshots will tell, "+
		"and no file was deleted: %v", x.snapshotID, x.shownName, cmp.Or(err, commitErr))
}

func (x *transaction) send(ctx context.Context, base *Table, next *snapshot) error {
	release, err := x.takeTurn(ctx, base)
	if err != nil {
		return err
	}
	defer release()
	return x.catalog.CommitTable(ctx, x.name, x.request(base, next))
}

func (x *transaction) request(base *Table, next *snapshot) rest.Commit {
	m := base.metadata
	commit := rest.Commit{Requirements: slices.Clone(x.pending.Requirements), Updates: slices.Clone(x.pending.Updates)}
	if commit.Requirements == nil {
		commit.Requirements = []rest.Requirement{
			{Type: "assert-table-uuid", UUID: m.UUID}, {Type: "assert-current-schema-id", SchemaID: &m.SchemaID},
		}
	}
	if !x.isStaged() {
		commit.Requirements = append(commit.Requirements, rest.RefIs(mainBranch, m.SnapshotID))
	}
	text, _ := json.Marshal(next) // it has nothing that JSON lacks
	kept := m.Refs[mainBranch].retention
	commit.Updates = append(commit.Updates, rest.Update{Action: "add-snapshot", Snapshot: text}, rest.Update{
		Action: "set-snapshot-ref", Ref: mainBranch, RefType: "branch", SnapshotID: next.ID,
		MaxRefAge: kept.MaxAge, MinSnapshots: kept.MinSnapshots, MaxSnapshotAge: kept.MaxSnapshotAge,
	})
	return commit
}

func (t *Table) isStaged() bool {
	return slices.ContainsFunc(t.pending.Requirements, func(r rest.Requirement) bool { return r.Type == rest.AssertCreate })
}
