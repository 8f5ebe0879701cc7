package flint

import (
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/jdbc"
	"github.com/flint/flint/engine"
	"github.com/flint/flint/logical/frames"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
)

// Reader makes DataFrames over files and tables. Each method that sets something returns a changed copy.
type Reader struct {
	session *Session
	files   unresolved.Files
	err     error
}

// Read returns a reader with Spark's defaults.
func (s *Session) Read() Reader { return Reader{session: s} }

func withOption(options unresolved.Options, key, value string) unresolved.Options {
	changed := unresolved.Options{}
	maps.Copy(changed, options)
	changed[strings.ToLower(key)] = value
	return changed
}

// Format names the format that Load reads, such as delta, parquet or csv.
func (r Reader) Format(name string) Reader {
	r.files.Format = strings.ToLower(name)
	return r
}

// Option sets an option of the format, such as header, mode or versionAsOf.
func (r Reader) Option(key, value string) Reader {
	r.files.Options = withOption(r.files.Options, key, value)
	return r
}

// Schema gives the columns in SQL, as in "id BIGINT, name STRING", in place of those that the files suggest.
func (r Reader) Schema(columns string) Reader {
	r.files.Schema, r.err = sql.ParseSchema(engine.SpellTypes(columns, r.session.local.Settings()))
	return r
}

// FS makes paths lead into a file system, such as an embed.FS, in place of the local files.
func (r Reader) FS(files fs.FS) Reader {
	r.files.FS = files
	return r
}

// Load reads files, folders and globs in the Format that was chosen, or the folder of a Delta table.
func (r Reader) Load(paths ...string) *DataFrame {
	if r.files.Format == "" {
		return r.session.failed(errArgument.Errorf("Load needs a Format"))
	}
	return r.load(r.files.Format, paths)
}

// From reads one file's bytes, in the Format that was chosen, or with none, as Detect does. The first action, or Schema,
// copies the whole input to a temporary file, which serves all later ones. The input must stay open until then, and is
// the caller's to close.
func (r Reader) From(input io.Reader) *DataFrame {
	if input == nil || r.files.FS != nil {
		return r.session.failed(errArgument.Errorf("From needs an input, and takes no FS"))
	}
	return r.FS(folder.NewStream(input)).load(r.files.Format, []string{folder.StreamPath})
}

// Table is Session.Table with the reader's options, such as versionAsOf. The table's own format applies.
func (r Reader) Table(name string) *DataFrame {
	if r.err != nil || r.files.Schema != nil || r.files.FS != nil {
		return r.session.failed(errArgument.Errorf("a table has its own columns and files, so it takes no Schema or FS"))
	}
	parts, err := frames.SplitName(name)
	if err != nil {
		return r.session.failed(err)
	}
	return r.session.frame(&unresolved.Table{Name: parts, Options: r.files.Options})
}

// Parquet reads files, folders and globs.
func (r Reader) Parquet(paths ...string) *DataFrame { return r.load("parquet", paths) }

// CSV reads files, folders and globs. As in Spark, there is no header and all is text, unless options say otherwise.
func (r Reader) CSV(paths ...string) *DataFrame { return r.load("csv", paths) }

// JSON reads files, folders and globs, with an object on each line unless options say otherwise.
func (r Reader) JSON(paths ...string) *DataFrame { return r.load("json", paths) }

// Detect reads files as FROM 'path' does: it finds their format, dialect, header and types.
func (r Reader) Detect(paths ...string) *DataFrame { return r.load("", paths) }

func (r Reader) load(format string, paths []string) *DataFrame {
	r.files.Format = format
	r.files.Paths = slices.Clone(paths)
	if r.err == nil && len(paths) == 0 && format != jdbc.Format { // whose options may name the table
		r.err = errArgument.Errorf("there is no path to read")
	}
	if r.err != nil {
		return r.session.failed(r.err)
	}
	return r.session.frame(&r.files)
}
