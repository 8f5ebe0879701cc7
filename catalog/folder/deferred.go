package folder

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

const errUnforeseen types.ErrorClass = "CONFLICTING_PARTITION_COLUMN_TYPES"

// deferred is the partitions of a remote folder that has many. Each is listed once, when a scan first wants it.
type deferred struct {
	opener  *Opener
	request Request
	listing storage.Listing
	// entries are folders, and the files that lie beside them, in order.
	entries []storage.File
	// sample is the files of the first and perhaps the last entry, and sampled counts those entries.
	sample  []storage.File
	sampled int
	// values has a row for each entry, with the partition columns that all of them name.
	values *vector.Batch

	mu     sync.Mutex
	listed map[string][]storage.File
}

// canSample reports whether the columns of a request can be had without looking at all its files.
func canSample(r Request, options *format.Options) bool {
	f, err := format.ByName(r.Format)
	if err != nil || !f.StatesColumns {
		return r.Schema != nil && !options.Bool("detect", false)
	}
	return r.Schema != nil || !options.Bool("mergeSchema", conf.MergeSchema.Get(r.Settings))
}

// mergesSample reports whether a request would take its columns from all files, if they were not so many.
func (r Request) mergesSample() bool {
	return r.Schema == nil && format.NewOptions(r.Options).Bool("detect", false)
}

// sample returns the files of as few entries as tell the columns.
func (o *Opener) sample(ctx context.Context, r Request, listing storage.Listing, entries []storage.File) (
	[]storage.File, *deferred, error) {
	d := &deferred{opener: o, request: r, listing: listing, entries: entries, listed: map[string][]storage.File{}}
	chosen := []storage.File{entries[0]}
	if r.mergesSample() && len(entries) > 1 { // columns tend to be added over time
		chosen = append(chosen, entries[len(entries)-1])
	}
	var err error
	d.sample, err = d.filesOf(ctx, chosen)
	d.sampled = len(chosen)
	if err == nil && !slices.ContainsFunc(d.sample, func(file storage.File) bool { return file.Size > 0 }) {
		all, err := d.filesOf(ctx, entries)
		return all, nil, err
	}
	return slices.Clone(d.sample), d, err
}

// filesOf returns the files of some entries.
func (d *deferred) filesOf(ctx context.Context, entries []storage.File) (files []storage.File, _ error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	unlisted := slices.DeleteFunc(slices.Clone(entries), func(entry storage.File) bool {
		_, isListed := d.listed[entry.Path]
		return isListed || !entry.IsFolder
	})
	expand := d.listing.Expand
	if 2*len(unlisted) > len(d.entries) {
		expand = d.listAll
	}
	found, err := expand(ctx, unlisted)
	if err != nil {
		return nil, err
	}
	for i, folder := range unlisted {
		d.listed[folder.Path] = found[i]
	}
	for _, entry := range entries {
		if entry.IsFolder {
			files = append(files, d.listed[entry.Path]...)
		} else {
			files = append(files, entry)
		}
	}
	return files, nil
}

// listAll is Listing.Expand for most of the folders, which takes far fewer requests from the top.
func (d *deferred) listAll(ctx context.Context, folders []storage.File) ([][]storage.File, error) {
	listing := d.listing
	listing.Defers = false
	all, err := listing.List(ctx, d.request.Paths)
	found := make([][]storage.File, len(folders))
	positions := map[string][]int{} // a folder that two paths lead to is there twice
	for i, folder := range folders {
		positions[folder.Path] = append(positions[folder.Path], i)
	}
	isTaken := map[string]bool{}
	for _, file := range all {
		if isTaken[file.Path] {
			continue
		}
		isTaken[file.Path] = true
		for path := file.Path; storage.Dir(path) != path; path = storage.Dir(path) {
			for _, at := range positions[storage.Dir(path)] {
				found[at] = append(found[at], file)
			}
		}
	}
	return found, err
}

// standIns returns a file for each entry, with the sample's values for the partition columns that lie deeper.
func (d *deferred) standIns() []storage.File {
	if d == nil {
		return nil
	}
	model := d.sample[0].Partition
	files := slices.Clone(d.entries)
	for i, entry := range files {
		if entry.IsFolder && len(entry.Partition) < len(model) {
			files[i].Partition = slices.Concat(entry.Partition, model[len(entry.Partition):])
		}
	}
	return files
}

// deferTo makes a source over a sample stand for all the entries, if there are any.
func (s *Source) deferTo(d *deferred) (err error) {
	if d == nil {
		return nil
	}
	depth := len(s.Partitions)
	for _, entry := range d.standIns() {
		if err := checkPartition(entry, s.Partitions); err != nil {
			return err
		}
	}
	for _, entry := range d.entries {
		depth = min(depth, len(entry.Partition))
	}
	partitions := make([][]storage.PartitionValue, len(d.entries))
	for i, entry := range d.entries {
		partitions[i] = entry.Partition
	}
	s.rest = d
	s.identity += storage.Fingerprint(d.entries)
	d.values, err = PartitionBatch(s.env, partitions, s.Partitions[:depth])
	return err
}

// Listed returns a source that has all the files that a scan may want.
func (s *Source) Listed(ctx context.Context, scan *format.Scan) (*Source, error) {
	if s.Manifest != nil {
		selected, err := s.selected(ctx, scan)
		if err != nil {
			return nil, err
		}
		kept, err := selected.wantedFiles(scan)
		if err != nil {
			return nil, err
		}
		return selected.subset(kept)
	}
	if s.rest == nil {
		return s, nil
	}
	entries, err := s.wantedEntries(scan)
	if err != nil {
		return nil, err
	}
	return s.over(ctx, entries)
}

func (s *Source) wantedEntries(scan *format.Scan) (entries []storage.File, _ error) {
	wanted, err := s.wantedPartitions(s.rest.values, scan)
	for i, isWanted := range wanted {
		if isWanted {
			entries = append(entries, s.rest.entries[i])
		}
	}
	return entries, err
}

// over returns the source with the files of some entries, after checking that the sample has foretold them.
func (s *Source) over(ctx context.Context, entries []storage.File) (*Source, error) {
	d := s.rest
	files, err := d.filesOf(ctx, entries)
	if err != nil {
		return nil, err
	}
	if d.request.Format == "" {
		_, files, err = detectFormat(ctx, slices.Concat(s.Files, files))
		if err != nil {
			return nil, err
		}
		files = files[len(s.Files):]
	}
	if err := s.checkForeseen(ctx, files); err != nil {
		return nil, err
	}
	listed := *s
	listed.rest = nil
	listed.Files = files
	return &listed, listed.findPartitions()
}

func (s *Source) checkForeseen(ctx context.Context, files []storage.File) error {
	d := s.rest
	options := format.NewOptions(d.request.Options)
	if len(d.values.Columns) < len(s.Partitions) {
		found, err := partitionColumns(d.request, slices.Concat(s.Files, d.standIns(), files), options.Bool("detect", false))
		if err != nil {
			return err
		}
		if !found.Equal(s.Partitions) {
			return errUnforeseen.Errorf("the partition columns of %s were taken to be %s from a sample, and are %s; "+
				"give the columns, or read it with the option mergeSchema", placeOf(s.Paths), s.Partitions, found)
		}
	}
	if !d.request.mergesSample() {
		return nil
	}
	wider := s.Spec
	wider.Files = slices.Concat(s.Files, files)
	wider.Data = nil
	if err := d.opener.openFormat(ctx, &wider, options, func(string) {}); err != nil {
		return err
	}
	if !wider.Data.Equal(s.Data) {
		d.request.Warn(fmt.Sprintf("the columns of %s were taken from its first and last partitions, and others have %s; "+
			"the option mergeSchema takes them from all", placeOf(s.Paths), wider.Data))
	}
	return nil
}

// Seen returns the paths that have been listed for the source, and the files that were found there.
func (s *Source) Seen() (paths []string, files []storage.File) {
	if s.rest == nil {
		return s.Paths, s.Files
	}
	s.rest.mu.Lock()
	defer s.rest.mu.Unlock()
	if len(s.rest.listed) == len(s.rest.entries) {
		paths = s.Paths
	}
	for folder, inside := range s.rest.listed {
		files = append(files, inside...)
		if len(s.rest.listed) < len(s.rest.entries) {
			paths = append(paths, folder)
		}
	}
	return paths, files
}

// IsSample reports whether Files lacks those of partitions that are listed only when they are wanted.
func (s *Source) IsSample() bool {
	selector, ok := s.Manifest.(Selector)
	return s.rest != nil || ok && selector.IsSample()
}
