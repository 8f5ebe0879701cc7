package storage

import (
	"slices"

	"github.com/flint/flint/storage/store"
)

// folderTree has the entries of each of some folders, in order.
type folderTree map[string][]store.Info

// listFlat lists all that is below a remote folder in one series of pages, which beats a request for each folder if
// those hold few files each. If the first page shows that they do not, it returns nil.
func (w *walker) listFlat(folder string) (folderTree, error) {
	query := store.Query{Folder: folder, Recursive: true}
	first, err := w.storage.listPage(w.ctx, query)
	if err != nil {
		return nil, err
	}
	tree := folderTree{}
	tree.add(folder, first.Entries)
	if first.Next != "" {
		if len(tree) < requestsInFlight {
			return nil, nil
		}
		query.Token = first.Next
		rest, err := w.storage.List(w.ctx, query)
		if err != nil {
			return nil, err
		}
		tree.add(folder, rest)
	}
	for _, entries := range tree {
		slices.SortFunc(entries, comparePaths)
	}
	return tree, nil
}

// add enters files, and the folders between them and the root.
func (t folderTree) add(root string, files []store.Info) {
	for _, entry := range files {
		for len(entry.Path) > len(root) {
			parent := Dir(entry.Path)
			isKnown := t[parent] != nil
			t[parent] = append(t[parent], entry)
			if isKnown {
				break
			}
			entry = store.Info{Path: parent, IsFolder: true}
		}
	}
}
