package iceberg

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	ice "github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/storage/commit"
)

func (x *transaction) writeManifest(ctx context.Context, spec *storedSpec, content ice.ManifestContent,
	fill func(*ice.ManifestWriter) error) (ice.ManifestFile, error) {
	var sources []int
	for _, p := range spec.Fields {
		sources = append(sources, p.SourceID())
	}
	schema := cmp.Or(x.schemaHaving(sources...), x.schema)
	var data bytes.Buffer
	writer, err := ice.NewManifestWriter(x.metadata.Version, &data, spec.forLibrary(), schema.Schema, x.snapshotID,
		ice.WithManifestWriterContent(content))
	if err != nil {
		return nil, commit.WriteError(err)
	}
	if err := errors.Join(fill(writer), writer.Close()); err != nil {
		return nil, commit.WriteError(err)
	}
	path := fmt.Sprintf("%s/%s-m0.avro", x.folderFor(metadataFolder), uuid.NewString())
	manifest, err := writer.ToManifestFile(path, int64(data.Len()))
	if err != nil {
		return nil, commit.WriteError(err)
	}
	return withEmptyBounds(manifest), x.put(ctx, path, data.Bytes())
}

// withEmptyBounds mends the library's summary of a partition whose bound is the empty string. It would be written as NULL,
// which tells readers that the manifest has no other value.
func withEmptyBounds(m ice.ManifestFile) ice.ManifestFile {
	summaries := m.Partitions()
	for _, summary := range summaries {
		for _, bound := range []*[]byte{summary.LowerBound, summary.UpperBound} {
			if bound != nil && *bound == nil {
				*bound = []byte{}
			}
		}
	}
	mended := ice.NewManifestFile(m.Version(), m.FilePath(), m.Length(), m.PartitionSpecID(), m.SnapshotID())
	mended.Content(m.ManifestContent()).SequenceNum(m.SequenceNum(), m.MinSequenceNum()).Partitions(summaries)
	mended.AddedFiles(m.AddedDataFiles()).ExistingFiles(m.ExistingDataFiles()).DeletedFiles(m.DeletedDataFiles())
	return mended.AddedRows(m.AddedRows()).ExistingRows(m.ExistingRows()).DeletedRows(m.DeletedRows()).Build()
}

// The defaults of Iceberg for merging manifests.
const (
	manifestsToMerge = 100
	manifestBytes    = 8 << 20
)

// merged returns some manifests with the small ones of data in one, if there are many. Each commit would otherwise make every
// later commit and scan slower.
func (x *transaction) merged(ctx context.Context, base *Table, manifests []ice.ManifestFile) ([]ice.ManifestFile, error) {
	var small, others []ice.ManifestFile
	room := int64(manifestBytes)
	for _, m := range manifests {
		isAlike := m.ManifestContent() == ice.ManifestContentData && int(m.PartitionSpecID()) == x.metadata.SpecID
		// Files of version 3 that have no row ids yet get them by the order of their manifests.
		isSettled := m.SnapshotID() != x.snapshotID && (x.metadata.Version < 3 || m.FirstRowID() != nil)
		if isAlike && isSettled && m.Length() <= room {
			small = append(small, m)
			room -= m.Length()
		} else {
			others = append(others, m)
		}
	}
	if len(small) < x.metadata.number("commit.manifest.min-count-to-merge", manifestsToMerge) || len(small) < 2 ||
		strings.EqualFold(x.metadata.Properties["commit.manifest-merge.enabled"], "false") {
		return manifests, nil
	}
	entries, err := parallel.MapOn(ctx, manifestsAtOnce, small, func(m ice.ManifestFile) ([]ice.ManifestEntry, error) { return base.readEntries(ctx, m) })
	if err != nil {
		return nil, err
	}
	one, err := x.writeManifest(ctx, x.metadata.spec(x.metadata.SpecID), ice.ManifestContentData, func(w *ice.ManifestWriter) error {
		for _, entry := range slices.Concat(entries...) {
			if err := w.Existing(entry); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	x.scratch = append(x.scratch, one.FilePath())
	return slices.Insert(others, 0, one), nil
}
