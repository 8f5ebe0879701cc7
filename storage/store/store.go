package store

import (
	"context"
	"io"
	"time"
)

// Store holds files. It is safe for concurrent use.
//
// A path is a whole URL, such as s3://bucket/sales/day=1/a b.csv. But for http and https, nothing in it is
// percent-decoded, and ? and # are ordinary characters. A folder is the start of some paths up to a slash, and is
// written without that slash. A store that cannot list or write returns errors.ErrUnsupported.
//
// A store that is also an io.Closer is closed with each session that used it, to drop idle connections. It must still
// work afterwards.
type Store interface {
	// Schemes returns those of the URLs that lead here, in lower case.
	Schemes() []string
	// Stat describes a file. If there is none, the error is fs.ErrNotExist, though a folder may have the path.
	Stat(ctx context.Context, path string) (Info, error)
	// List returns one page of what is in a folder, in any order. A folder that does not exist is empty.
	List(ctx context.Context, query Query) (Page, error)
	// Read returns length bytes of a file, which lie within its Size. If the file has no longer that Version, the error
	// is ErrChanged, or fs.ErrNotExist; with no Version, any will do. A file of UnknownSize is read whole, whatever the
	// offset and the length.
	Read(ctx context.Context, file Info, offset, length int64) (io.ReadCloser, error)
	// Put writes a file, which appears whole or not at all.
	Put(ctx context.Context, path string, data *io.SectionReader, mode Mode) error
	// Begin starts a file that is written in parts.
	Begin(ctx context.Context, path string, mode Mode) (Upload, error)
	// Delete removes from 1 to MostDeleted files of one bucket. It is no error if some are gone already.
	Delete(ctx context.Context, paths []string) error
}

const (
	// UnknownSize is the Size of a file that can be read only as a whole.
	UnknownSize = -1
	// MostDeleted is the most paths in one call of Delete.
	MostDeleted = 1000
	// PartUnit divides the size of every part of an upload but the last.
	PartUnit = 8 << 20
)

// Info describes a file or a folder.
type Info struct {
	Path     string
	IsFolder bool
	Size     int64
	Modified time.Time
	// Version, such as an ETag, changes whenever the file does. Stat and List give the same one.
	Version string
}

// Query says what to list.
type Query struct {
	Folder string
	// Prefix is the start of the wanted names in the folder. It has no slash.
	Prefix string
	// After, if set, is a name in the folder. Only what sorts after it is wanted, and a store may leave out the rest.
	After string
	// Recursive asks for the files at every depth, and no folders.
	Recursive bool
	// Token is the Next of the page before, and is empty for the first.
	Token string
}

// Page is a part of a listing. Its paths start with the Folder of the query, as that was spelt.
type Page struct {
	Entries []Info
	// Next is empty on the last page.
	Next string
}

// Mode says what a write does if its file exists.
type Mode uint8

const (
	// Replace takes its place.
	Replace Mode = iota
	// IfAbsent fails with fs.ErrExist, at any step. Of several such writes to one path, one succeeds.
	IfAbsent
)

// Upload is a file that is being written. Its calls come one after another, and one that failed may come again.
type Upload interface {
	// Add sends a part that is not the last.
	Add(ctx context.Context, part Part) error
	// Complete sends the last part, which is not empty, and makes the file appear.
	Complete(ctx context.Context, last Part) error
	// Abort drops the parts. It is no error if they are gone already.
	Abort(ctx context.Context) error
}

// Part is a piece of an upload. Parts come in order, and there are at most 10,000.
type Part struct {
	// Number counts from 1. Offset is where the part starts in the file.
	Number int
	Offset int64
	Data   *io.SectionReader
}

// Configurable is a store that follows the settings of a session.
type Configurable interface {
	Store
	// Configure returns the store to use from then on, and leaves this one as it is. It makes no request.
	Configure(config Config) (Store, error)
}

// Config is what a session tells its stores.
type Config struct {
	// Settings has the keys that start with "fs.", such as fs.s3a.endpoint, without any "spark.hadoop." before them.
	Settings map[string]string
	// Allow returns an error for a URL that the session must not reach. A store asks it before it follows a redirect.
	Allow func(url string) error
}
