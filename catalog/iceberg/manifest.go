package iceberg

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	ice "github.com/apache/iceberg-go"

	"github.com/flint/flint/builtin/transform"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
)

// file is a live entry of a manifest: a data file, or one of deletes. It never changes.
type file struct {
	content ice.ManifestEntryContent
	// path and referenced, the one data file that deletes are for if that is known, are as they are stored.
	path, referenced     string
	format               ice.FileFormat
	size, rows, sequence int64

	spec *storedSpec
	// partition has a value for each field of the spec. partitionKey is equal just for the files of one partition.
	partition    []encoded
	partitionKey string

	// The figures of the columns, by field id.
	lower, upper        map[int][]byte
	values, nulls, nans map[int]int64

	equalityIDs []int
	// vector is where a deletion vector lies in its file.
	vector      storage.Range
	isEncrypted bool
}

// The field ids in a file of deletes by position.
const (
	deletedPathID     = 2147483546
	deletedPositionID = 2147483545
)

func newFile(stored ice.DataFile, sequence int64, spec *storedSpec) (*file, error) {
	f := &file{
		content: stored.ContentType(), path: stored.FilePath(), referenced: valueOf(stored.ReferencedDataFile()),
		format: ice.FileFormat(strings.ToUpper(string(stored.FileFormat()))), size: stored.FileSizeBytes(), rows: stored.Count(),
		sequence: sequence, spec: spec, lower: stored.LowerBoundValues(), upper: stored.UpperBoundValues(),
		values: stored.ValueCounts(), nulls: stored.NullValueCounts(), nans: stored.NaNValueCounts(),
		equalityIDs: slices.Sorted(slices.Values(stored.EqualityFieldIDs())), isEncrypted: len(stored.KeyMetadata()) > 0,
	}
	f.vector.Start = valueOf(stored.ContentOffset())
	f.vector.End = f.vector.Start + valueOf(stored.ContentSizeInBytes())
	if first := f.lower[deletedPathID]; f.referenced == "" && bytes.Equal(first, f.upper[deletedPathID]) {
		f.referenced = string(first)
	}
	if sequence < 0 {
		return nil, fmt.Errorf("%s has no sequence number", f.path)
	}
	return f, f.setPartition(stored.Partition())
}

func (f *file) setPartition(values map[int]any) error {
	key := binary.AppendVarint(nil, int64(f.spec.ID))
	for _, p := range f.spec.Fields {
		stored, isThere := values[p.FieldID]
		if !isThere && transformOf(p).Kind != transform.Void {
			return fmt.Errorf("%s has no value for the partition field %s", f.path, p.Name)
		}
		value, err := encodePartitionValue(stored)
		if err != nil {
			return err
		}
		f.partition = append(f.partition, value)
		key = binary.AppendUvarint(key, uint64(len(value)+vector.OneIf(value != nil)))
		key = append(key, value...)
	}
	f.partitionKey = string(key)
	return nil
}

// entryKey tells a file from the others of its table. Several deletion vectors may share a path.
type entryKey struct {
	path   string
	vector storage.Range
}

func (f *file) key() entryKey { return entryKey{f.path, f.vector} }

// bytes is about what the file takes of the heap.
func (f *file) bytes() int64 { return int64(500 + len(f.path) + 200*len(f.values) + 200*len(f.lower)) }

func (s *storedSpec) isUnpartitioned() bool {
	return !slices.ContainsFunc(s.Fields, func(p ice.PartitionField) bool { return transformOf(p).Kind != transform.Void })
}

// manifests returns those of the table's snapshot.
func (t *Table) manifests(ctx context.Context) ([]ice.ManifestFile, error) {
	s := t.snapshot
	switch {
	case s == nil:
		return nil, nil
	case s.KeyID != "":
		return nil, errEncrypted()
	case s.List == "" && s.Manifests == nil:
		return nil, errDamaged.Errorf("the snapshot %d of %s has no manifests", s.ID, t.shownName)
	}
	return t.lake.lists.get(t.snapshotKey(), func() (list []ice.ManifestFile, _ int64, err error) {
		if s.List == "" {
			list, err = parallel.Map(ctx, s.Manifests, func(path string) (ice.ManifestFile, error) { return t.describeManifest(ctx, path) })
		} else {
			list, err = t.readList(ctx, s.List)
		}
		return list, 600 * int64(len(list)), err
	})
}

// snapshotKey tells the table's snapshot from any other.
func (t *Table) snapshotKey() string {
	s := valueOf(t.snapshot)
	return fmt.Sprintln(t.folder, t.metadata.UUID, s.ID, s.List)
}

func (t *Table) readList(ctx context.Context, path string) (list []ice.ManifestFile, _ error) {
	data, err := t.read(ctx, path, 0)
	if err != nil {
		return nil, err
	}
	return list, damaged(t.locate(path), parallel.Protect(func() error {
		list, err = ice.ReadManifestList(bytes.NewReader(data))
		if total := cmp.Or(t.snapshot.Summary["total-data-files"], "0"); err == nil && len(list) == 0 && total != "0" {
			return fmt.Errorf("it is empty, and its snapshot has %s files", total)
		}
		return err
	}))
}

// describeManifest returns what a list would say of a manifest that a snapshot of version 1 names itself.
func (t *Table) describeManifest(ctx context.Context, path string) (ice.ManifestFile, error) {
	data, err := t.read(ctx, path, 0)
	if err != nil {
		return nil, err
	}
	withSpec := func(id int) ice.ManifestFile {
		return ice.NewManifestFile(1, path, int64(len(data)), int32(id), t.snapshot.ID).AddedFiles(-1).AddedRows(-1).Build()
	}
	reader, err := ice.NewManifestReader(withSpec(0), bytes.NewReader(data))
	if err != nil {
		return nil, damaged(t.locate(path), err)
	}
	defer func() { _ = reader.Close() }()
	id, _ := reader.PartitionSpecID() // the earliest manifests have none, which means 0
	return withSpec(id), nil
}

func (t *Table) specOf(manifest ice.ManifestFile) (*storedSpec, error) {
	spec := t.metadata.spec(int(manifest.PartitionSpecID()))
	if spec == nil {
		return nil, errDamaged.Errorf("%s lacks its partition spec %d", t.shownName, manifest.PartitionSpecID())
	}
	return spec, nil
}

// readEntries returns the live entries of a manifest.
func (t *Table) readEntries(ctx context.Context, manifest ice.ManifestFile) (entries []ice.ManifestEntry, _ error) {
	if len(manifest.KeyMetadata()) > 0 {
		return nil, errEncrypted()
	}
	data, err := t.read(ctx, manifest.FilePath(), manifest.Length())
	if err != nil {
		return nil, err
	}
	return entries, damaged(t.locate(manifest.FilePath()), parallel.Protect(func() error {
		entries, err = ice.ReadManifest(manifest, bytes.NewReader(data), true)
		if err == nil && hasCounts(manifest) && len(entries) != int(manifest.AddedDataFiles()+manifest.ExistingDataFiles()) {
			return fmt.Errorf("it has %d files, which is not what the manifest list says", len(entries))
		}
		return err
	}))
}

// hasCounts reports whether the list tells how many files and rows a manifest has, as version 1 need not.
func hasCounts(manifest ice.ManifestFile) bool {
	return min(manifest.AddedDataFiles(), manifest.ExistingDataFiles()) >= 0 && manifest.AddedRows()+manifest.ExistingRows() > 0
}

func (t *Table) filesIn(ctx context.Context, manifest ice.ManifestFile) ([]*file, error) {
	key := fmt.Sprintln(t.locate(manifest.FilePath()), manifest.Length(), manifest.SequenceNum(), t.metadata.UUID)
	return t.lake.manifests.get(key, func() (files []*file, bytes int64, _ error) {
		spec, err := t.specOf(manifest)
		if err != nil {
			return nil, 0, err
		}
		entries, err := t.readEntries(ctx, manifest)
		if err != nil {
			return nil, 0, err
		}
		for _, entry := range entries {
			f, err := newFile(entry.DataFile(), entry.SequenceNum(), spec)
			if err != nil {
				return nil, 0, damaged(t.locate(manifest.FilePath()), err)
			}
			files = append(files, f)
			bytes += f.bytes()
		}
		return files, bytes, nil
	})
}

// manifestsAtOnce is how many are read at a time, which from a store is mostly waiting.
const manifestsAtOnce = 16

// filesOf returns the live files of some manifests, in order.
func (t *Table) filesOf(ctx context.Context, manifests []ice.ManifestFile) ([]*file, error) {
	perManifest, err := parallel.MapOn(ctx, manifestsAtOnce, manifests, func(m ice.ManifestFile) ([]*file, error) { return t.filesIn(ctx, m) })
	return slices.Concat(perManifest...), err
}

// split returns the manifests of data, and those of deletes.
func split(manifests []ice.ManifestFile) (data, deletes []ice.ManifestFile) {
	for _, manifest := range manifests {
		if manifest.ManifestContent() == ice.ManifestContentData {
			data = append(data, manifest)
		} else {
			deletes = append(deletes, manifest)
		}
	}
	return data, deletes
}

// checkReadable refuses a file that is not plain Parquet, or a deletion vector.
func (f *file) checkReadable() error {
	if f.isEncrypted {
		return errEncrypted()
	}
	if f.format != ice.ParquetFile && !f.isVector() {
		return errFeature.Errorf("%s is in %s, and Flint reads Iceberg tables in Parquet", f.path, f.format)
	}
	return nil
}

func (f *file) isVector() bool {
	return f.format == ice.PuffinFile && f.content == ice.EntryContentPosDeletes
}
