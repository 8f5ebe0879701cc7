package format

import (
	"maps"
	"slices"
	"strings"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/types"
)

// ErrUnknown is raised for a name, or a file, that belongs to no format.
const ErrUnknown types.ErrorClass = "DATA_SOURCE_NOT_FOUND"

// Format declares a file format.
type Format struct {
	// Name is the word after USING, in lower case.
	Name string
	// Extensions end the names of its files. They are in lower case, and start with a dot.
	Extensions []string
	// Recognizes, if set, reports whether a file with no known extension is in the format, from its first bytes.
	Recognizes func(head []byte) bool
	// Options names, with spaces between, the options that it honours, refuses, or can ignore since no answer depends
	// on them. One list serves for reading and writing, as a table has the options of both.
	Options string
	// IsPositional is set if columns go by their position in a file, so that their names may repeat.
	IsPositional bool
	// StatesColumns is set if each file says what its columns and their types are.
	StatesColumns bool

	// NewOpener returns the opener for one session.
	NewOpener func() Opener
	// NewEncoding returns a writer of these columns, with Spark's options and defaults. It is nil if the format is only read.
	NewEncoding func(schema types.Schema, o *Options, session conf.Settings) (Encoding, error)
	// FileOptions, if set, returns the options with which to write a single file that other programs read with none.
	FileOptions func(name FileName) map[string]string
}

// The registry is filled at start-up, and only read afterwards.
var (
	byName      = map[string]*Format{}
	byExtension = map[string]*Format{}
)

// Register adds a format. It is for the init function of the format's package.
func Register(f *Format) {
	if byName[f.Name] != nil {
		panic("two formats are named " + f.Name)
	}
	byName[f.Name] = f
	for _, extension := range f.Extensions {
		if byExtension[extension] != nil {
			panic("two formats have the extension " + extension)
		}
		byExtension[extension] = f
	}
}

// ByName returns the format with a name.
func ByName(name string) (*Format, error) {
	f := byName[name]
	if f == nil {
		return nil, ErrUnknown.Errorf("there is no format %q; Flint has %s", name, listKeys(byName))
	}
	return f, nil
}

// ByExtension returns the format whose files have an extension, such as .tsv, or nil.
func ByExtension(extension string) *Format { return byExtension[extension] }

// ByContent returns the format that recognizes the first bytes of a file, or nil.
func ByContent(head []byte) *Format {
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if f := byName[name]; f.Recognizes != nil && f.Recognizes(head) {
			return f
		}
	}
	return nil
}

func listKeys(formats map[string]*Format) string {
	return strings.Join(slices.Sorted(maps.Keys(formats)), ", ")
}
