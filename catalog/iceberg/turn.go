package iceberg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"

	"github.com/flint/flint/catalog/iceberg/rest"
	"github.com/flint/flint/storage/store"
)

// takeTurn waits until no other Flint is committing on top of a table's snapshot, and returns what ends the turn.
//
// A sound catalog needs none of this. But SeaweedFS 4.18 checks and stores a commit in two steps, so that it accepts two
// which come together, and keeps one. The turn is a file that only one writer can create. If that cannot be had, as after
// a crash of its holder, the commit goes ahead, and the catalog alone decides.
func (x *transaction) takeTurn(ctx context.Context, base *Table) (release func(), _ error) {
	const poll = 25 * time.Millisecond
	id := uuid.NewSHA1(uuid.NameSpaceURL, fmt.Append(nil, base.location, " ", valueOf(base.metadata.SnapshotID)))
	path := fmt.Sprintf("%s/%s-m0.avro", x.folderFor(metadataFolder), id) // a bucket for tables takes only Iceberg's names
	text := fmt.Appendf(nil, "Flint is committing the snapshot %d.\n", x.snapshotID)
	release = func() { x.discard(ctx, []string{path}) }
	deadline := time.Now().Add(settleTime)
	for {
		err := x.putAs(ctx, path, text, store.IfAbsent)
		if err == nil {
			return release, nil
		}
		if ctx.Err() != nil || !errors.Is(err, fs.ErrExist) || time.Now().After(deadline) {
			return release, ctx.Err()
		}
		rest.Pause(ctx, poll+rand.N(poll))
	}
}
