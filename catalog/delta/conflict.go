package delta

import (
	"context"
	"slices"

	"github.com/flint/flint/types"
)

const (
	errMetadataChanged types.ErrorClass = "DELTA_METADATA_CHANGED"
	errAppended        types.ErrorClass = "DELTA_CONCURRENT_APPEND"
	errDeleteRead      types.ErrorClass = "DELTA_CONCURRENT_DELETE_READ"
	errDeleteDelete    types.ErrorClass = "DELTA_CONCURRENT_DELETE_DELETE"
	errSameApp         types.ErrorClass = "DELTA_CONCURRENT_TRANSACTION"
)

func (x *transaction) conflict(class types.ErrorClass, what string) error {
	return class.Errorf("another writer %s %s meanwhile; nothing was changed, so run the statement again", what, x.shownName())
}

// catchUp returns the latest snapshot, unless a commit since an earlier one conflicts with the transaction.
func (x *transaction) catchUp(ctx context.Context, earlier *snapshot) (*snapshot, error) {
	found, err := earlier.list(ctx, max(0, earlier.version))
	switch {
	case err != nil:
		return nil, err
	case earlier.version < 0 && found.latest >= 0:
		return nil, x.conflict(ErrCreated, "created")
	case earlier.version >= 0 && !earlier.isIn(found):
		return nil, x.conflict(errMetadataChanged, "dropped or replaced")
	case found.latest == earlier.version:
		return earlier, nil
	}
	commits, err := earlier.readCommits(ctx, found, earlier.version+1, found.latest)
	if err != nil {
		return nil, err
	}
	if err := x.checkWinners(ctx, earlier, slices.Concat(commits...)); err != nil {
		return nil, err
	}
	latest := earlier.after(commits)
	latest.mark = found.commits[found.latest]
	return latest, nil
}

// checkWinners applies Delta's rules to the actions of the commits that followed a snapshot.
func (x *transaction) checkWinners(ctx context.Context, earlier *snapshot, actions []action) error {
	var appended []liveFile
	isRemoved := map[string]bool{}
	known := slices.Clip(earlier.files)
	for _, a := range actions {
		switch {
		case a.Protocol != nil:
			return x.conflict(ErrCreated, "changed the protocol of")
		case a.Metadata != nil:
			return x.conflict(errMetadataChanged, "changed the columns or properties of")
		case a.Txn != nil && a.Txn.AppID == x.change.Identity.App:
			return x.conflict(errSameApp, "with the same txnAppId wrote to")
		case a.Remove != nil:
			isRemoved[earlier.dead(a.Remove).key.location] = true
		case a.Add != nil && a.Add.DataChange:
			appended = append(appended, earlier.live(a.Add))
		case a.Add != nil:
			known = append(known, earlier.live(a.Add))
		}
	}
	isKept := func(file liveFile) bool { return !isRemoved[file.key.location] }
	if err := x.checkUnconcerned(ctx, appended, errAppended, "added rows that the statement depends on to"); err != nil {
		return err
	}
	removed := slices.DeleteFunc(slices.Clone(known), isKept)
	if err := x.checkUnconcerned(ctx, removed, errDeleteRead, "removed a file that the statement read from"); err != nil {
		return err
	}
	if slices.ContainsFunc(x.removed, func(file liveFile) bool { return !isKept(file) }) {
		return x.conflict(errDeleteDelete, "removed a file that the statement also removes from")
	}
	return nil
}

// checkUnconcerned returns a conflict if the statement depends on the rows of some files.
func (x *transaction) checkUnconcerned(ctx context.Context, files []liveFile, class types.ErrorClass, what string) error {
	if x.concerns == nil || len(files) == 0 {
		return nil
	}
	source, err := x.scanSome(ctx, files)
	if err != nil {
		return err
	}
	isConcerned, err := x.concerns(ctx, source)
	if isConcerned && err == nil {
		return x.conflict(class, what)
	}
	return err
}
