package object

import (
	"strings"

	"github.com/flint/flint/storage/store"
)

// Listing gathers a page from the keys that a server lists.
type Listing struct {
	// Path has the Key that all wanted keys start with.
	Path
	Page store.Page
}

// NewListing returns the empty answer to a query.
func NewListing(query store.Query) (*Listing, error) {
	path, err := Parse(query.Folder + "/")
	path.Key += query.Prefix
	return &Listing{Path: path}, err
}

// AddFile adds an object, unless it only marks a folder.
func (l *Listing) AddFile(key string, info store.Info) {
	if info.Size == 0 && strings.HasSuffix(key, "/") {
		return
	}
	l.add(key, info)
}

// AddFolder adds a common prefix.
func (l *Listing) AddFolder(prefix string) {
	l.add(prefix, store.Info{IsFolder: true})
}

func (l *Listing) add(key string, info store.Info) {
	if !strings.HasPrefix(key, l.Key) {
		return
	}
	if info.IsFolder {
		key = strings.TrimSuffix(key, "/")
	}
	info.Path = l.Scheme + "://" + l.Bucket + "/" + key
	l.Page.Entries = append(l.Page.Entries, info)
}
