package folder

import (
	"context"
	"errors"
	"slices"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/storage"
)

// Find returns the storage that holds a clean path, if the session may reach that.
func (o *Opener) Find(settings conf.Settings, path string) (*storage.Storage, error) {
	if o.only != nil {
		return o.only, nil
	}
	return o.Stores.Find(settings, path)
}

// list returns the files of a request, or else a sample of them and the means to find the rest.
func (o *Opener) list(ctx context.Context, r Request, options *format.Options) ([]storage.File, *deferred, error) {
	if len(r.Paths) == 1 && o.isPipe(r.Paths[0]) {
		files, err := o.spool(ctx, r)
		return files, nil, err
	}
	flatten := options.Bool("recursiveFileLookup", false)
	var skipped []string
	listing := storage.Listing{
		Find:      func(path string) (*storage.Storage, error) { return o.Find(r.Settings, path) },
		Recursive: flatten || options.Bool("detect", false),
		Base:      options.Text("basePath", ""),
		Pattern:   options.Text("pathGlobFilter", ""),
		Skipped: func(folder string) {
			skipped = append(skipped, folder+" is skipped, as it is not a partition; the option recursiveFileLookup reads it")
		},
		Defers: r.Defers && !flatten && (r.Format == "" || canSample(r, options)),
	}
	all, err := listing.List(ctx, r.Paths)
	if errors.Is(err, storage.ErrNotFound) && r.isOfTableInStore() {
		return nil, nil, nil // a store has no empty folders
	}
	if errors.Is(err, storage.ErrNotFound) && len(r.Paths) == 1 && options.Bool("allowEmpty", false) {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	slices.Sort(skipped)
	format.WarnOfSome(skipped, r.Warn)
	if slices.ContainsFunc(all, isFolder) {
		listing.Skipped = nil
		return o.sample(ctx, r, listing, all)
	}
	if flatten {
		for i := range all {
			all[i].Partition = nil
		}
	}
	return all, nil, o.downloadUnsized(ctx, all)
}

func isFolder(file storage.File) bool { return file.IsFolder }

func (r Request) isOfTableInStore() bool {
	return r.Partitions != nil && storage.IsURL(r.Paths[0]) && !storage.IsWeb(r.Paths[0]) && !storage.HasWildcards(r.Paths[0])
}
