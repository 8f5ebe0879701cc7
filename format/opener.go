package format

import (
	"context"
	"fmt"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// ErrNoSchema is raised when files give no columns.
const ErrNoSchema types.ErrorClass = "UNABLE_TO_INFER_SCHEMA"

// Opener prepares to read files of one format. It belongs to a session, and may remember what it has learnt of a file
// for as long as that stays as it is. It is safe for concurrent use.
type Opener interface {
	Open(ctx context.Context, r Request) (Opened, error)
}

// Request says which files to read, and how.
type Request struct {
	// Place names the files in messages.
	Place string
	Files []storage.File
	// Schema is the columns inside the files. It is nil if they are to be found.
	Schema types.Schema
	// Found, if set, is the columns that the same request gave before, which need not be looked for again.
	Found    types.Schema
	Options  *Options
	Settings conf.Settings
	// Skip says which files may be passed over when they cannot be read.
	Skip *Skipper
	// Warn is told what was skipped or ignored. It is not nil.
	Warn func(message string)
}

// Opened is files that are ready to be scanned.
type Opened struct {
	Decoding Decoding
	Schema   types.Schema
	// Settings holds, as text, all that decides the rows besides the files and the schema.
	Settings string
}

// WarnOfSome passes on the first few remarks, which keeps a folder of many files from giving as many warnings.
func WarnOfSome(remarks []string, warn func(string)) {
	const most = 10
	for i, remark := range remarks {
		if i == most {
			warn(fmt.Sprintf("there are %d more warnings about the same files", len(remarks)-most))
			return
		}
		warn(remark)
	}
}
