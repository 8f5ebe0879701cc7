package iceberg

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	ice "github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/storage/commit"
)

// newSnapshot writes the manifests and the list of the change, as made on top of a table's snapshot.
func (x *transaction) newSnapshot(ctx context.Context, base *Table) (*snapshot, error) {
	m := base.metadata
	manifests, removed, err := x.carryOver(ctx, base)
	if err != nil {
		return nil, err
	}
	manifests, err = x.merged(ctx, base, manifests)
	if err != nil {
		return nil, err
	}
	if x.newManifest != nil {
		manifests = slices.Insert(manifests, 0, x.newManifest)
	}
	s := &snapshot{
		ID: x.snapshotID, ParentID: m.SnapshotID, Millis: time.Now().UnixMilli(), SchemaID: &m.SchemaID,
		List:    fmt.Sprintf("%s/snap-%d-1-%s.avro", x.folderFor(metadataFolder), x.snapshotID, uuid.NewString()),
		Summary: x.summarize(base.snapshot, removed),
	}
	var list bytes.Buffer
	writer, err := newListWriter(&list, m, s)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(writer.AddManifests(manifests), writer.Close()); err != nil {
		return nil, commit.WriteError(err)
	}
	if s.FirstRowID != nil {
		s.AddedRows = new(*writer.NextRowID() - *s.FirstRowID)
	}
	x.scratch = append(x.scratch, s.List)
	return s, x.put(ctx, s.List, list.Bytes())
}

// newListWriter also gives a snapshot the numbers that its version has.
func newListWriter(out io.Writer, m *metadata, s *snapshot) (*ice.ManifestListWriter, error) {
	if m.Version == 1 {
		return ice.NewManifestListWriterV1(out, s.ID, s.ParentID)
	}
	s.Sequence = m.LastSequence + 1
	if m.Version == 2 {
		return ice.NewManifestListWriterV2(out, s.ID, s.Sequence, s.ParentID)
	}
	s.FirstRowID = &m.NextRowID
	return ice.NewManifestListWriterV3(out, s.ID, s.Sequence, m.NextRowID, s.ParentID)
}

// carryOver returns the manifests of a table, with any that has a file which the change removes written anew.
func (x *transaction) carryOver(ctx context.Context, base *Table) (kept []ice.ManifestFile, removed []*file, _ error) {
	manifests, err := base.manifests(ctx)
	if err != nil {
		return nil, nil, err
	}
	if len(x.rewritten) > 0 || x.change.Replaces != table.ReplaceNone {
		removed, err = x.removedFrom(ctx, base)
	}
	if x.pending.Updates != nil || err != nil { // a new definition starts with no manifests
		return nil, removed, err
	}
	isRemoved := map[entryKey]bool{}
	for _, f := range removed {
		isRemoved[f.key()] = true
	}
	for _, manifest := range manifests {
		if !manifest.HasAddedFiles() && !manifest.HasExistingFiles() {
			continue
		}
		if len(removed) > 0 {
			manifest, err = x.without(ctx, base, manifest, isRemoved)
		}
		if err != nil {
			return nil, nil, err
		}
		kept = append(kept, manifest)
	}
	return kept, removed, nil
}

// removedFrom returns the files of a table that the change ends, with the deletes that are for those alone.
func (x *transaction) removedFrom(ctx context.Context, base *Table) ([]*file, error) {
	files, err := base.allFiles(ctx)
	if x.change.Replaces == table.ReplaceAll || err != nil {
		return files, err
	}
	isReplaced := map[string]bool{}
	spec := x.metadata.spec(x.metadata.SpecID)
	if x.change.Replaces == table.ReplaceWritten {
		if slices.ContainsFunc(files, func(f *file) bool { return f.content == ice.EntryContentData && f.spec.ID != spec.ID }) {
			return nil, errFeature.Errorf("%s has files of an earlier partition spec, whose rows a dynamic overwrite would leave; "+
				"use INSERT INTO ... REPLACE WHERE", x.shownName)
		}
		for _, added := range x.added {
			f, err := newFile(added, 0, spec)
			if err != nil {
				return nil, err
			}
			isReplaced[f.partitionKey] = true
		}
	}
	return slices.DeleteFunc(files, func(f *file) bool {
		return !isReplaced[f.partitionKey] && !x.rewritten[cmp.Or(f.referenced, f.path)]
	}), nil
}

// without returns a manifest as it is, or another in which some of its files are deleted.
func (x *transaction) without(ctx context.Context, base *Table, manifest ice.ManifestFile, isRemoved map[entryKey]bool) (ice.ManifestFile, error) {
	files, err := base.filesIn(ctx, manifest)
	if err != nil || !slices.ContainsFunc(files, func(f *file) bool { return isRemoved[f.key()] }) {
		return manifest, err
	}
	entries, err := base.readEntries(ctx, manifest)
	if err != nil {
		return nil, err
	}
	written, err := x.writeManifest(ctx, files[0].spec, manifest.ManifestContent(), func(w *ice.ManifestWriter) error {
		for i, entry := range entries {
			add := w.Existing
			if isRemoved[files[i].key()] {
				add = w.Delete
			}
			if err := add(entry); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		x.scratch = append(x.scratch, written.FilePath())
	}
	return written, err
}
