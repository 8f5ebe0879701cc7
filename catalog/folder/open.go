package folder

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/csv"
	"github.com/flint/flint/format/json"
	"github.com/flint/flint/format/parquet"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

const (
	errUnknownFormat types.ErrorClass = "DATA_SOURCE_NOT_FOUND"
	errNoSchema      types.ErrorClass = "UNABLE_TO_INFER_SCHEMA"
	// mostInferences bounds the cache of what was inferred from text.
	mostInferences = 32
)

// Opener opens files as sources, and holds what a session remembers of files. It is safe for concurrent use.
type Opener struct {
	// Storage is where paths lead, and TempDir where pipes are copied to. They may be set before the first use.
	Storage storage.Storage
	TempDir string

	footers  parquet.Footers
	mu       sync.Mutex
	inferred map[string]*text.Format
	spools   map[string]*spool
}

// NewOpener returns an opener over the local files, with nothing cached.
func NewOpener() *Opener {
	return &Opener{Storage: storage.Local{}, inferred: map[string]*text.Format{}, spools: map[string]*spool{}}
}

// Request names some files, and says how to read them.
type Request struct {
	// Format is parquet, csv or json. If it is empty, the files themselves tell it, and their dialect and types too.
	Format string
	// Paths are files, folders and globs, or - for standard input.
	Paths   []string
	Options map[string]string
	// FS, if set, is where the paths lead. FSIdentity tells it from any other.
	FS         fs.FS
	FSIdentity string
	// Schema is nil if it is to be found from the files.
	Schema types.Schema
	// Partitions names, for a table, the columns of Schema that its folders give. If it is nil, the folders tell.
	Partitions []string
	Settings   conf.Settings
	// Warn, if set, is told what was skipped or ignored. It may be called from any goroutine, during scans too.
	Warn func(message string)
}

// Check returns an error unless a name is that of a format.
func Check(format string) error {
	if format != "parquet" && format != "csv" && format != "json" {
		return errUnknownFormat.Errorf("there is no format %q; Flint has parquet, csv and json", format)
	}
	return nil
}

// Open lists the files, and returns a snapshot of them.
func (f *Opener) Open(ctx context.Context, r Request) (*Source, error) {
	if r.Warn == nil {
		r.Warn = func(string) {}
	}
	if r.Format == "" {
		given := r.Options
		r.Options = map[string]string{"detect": "true"}
		maps.Copy(r.Options, given)
	} else if err := Check(r.Format); err != nil {
		return nil, err
	}
	if r.FS != nil {
		// Its files may have the paths, sizes and times of others, so nothing is remembered of them.
		f = NewOpener()
		f.Storage = &storage.FS{FS: r.FS}
	}
	if zone := format.NewOptions(r.Options).Text("timeZone", ""); zone != "" && r.Partitions == nil {
		// The zone also reads the names of partition folders. A table's are named in the session's.
		var err error
		if r.Settings, err = r.Settings.With(conf.TimeZone.Name, zone); err != nil {
			return nil, format.ErrOption.Errorf("the option timeZone is %q, and must be a time zone, such as Europe/Oslo", zone)
		}
	}
	spec, err := f.describe(ctx, r)
	if err != nil {
		return nil, err
	}
	if r.FS != nil {
		spec.Settings += r.FSIdentity
	}
	return NewSource(kernel.NewEnv(r.Settings), spec)
}

func (f *Opener) describe(ctx context.Context, r Request) (spec Spec, err error) {
	options, paths := format.NewOptions(r.Options), strings.Join(r.Paths, ", ")
	detect := options.Bool("detect", false)
	spec = Spec{Paths: r.Paths, Settings: fmt.Sprint(r.Options, conf.TimeZone.Get(r.Settings),
		conf.SampleSize.Get(r.Settings), conf.TextSplitSize.Get(r.Settings), conf.CorruptRecordColumn.Get(r.Settings))}
	if spec.Files, err = f.list(ctx, r, options); err != nil {
		return spec, err
	} else if len(spec.Files) == 0 && r.Schema == nil {
		return spec, errNoSchema.Errorf("%s holds no files to take columns from", paths)
	}
	if r.Format == "" {
		if r.Format, spec.Files, err = detectFormat(spec.Files); err != nil {
			return spec, err
		}
	}
	WarnOfOptions(r.Format, r.Options, r.Warn)
	if spec.Partitions, err = partitionColumns(r, spec.Files, detect); err != nil {
		return spec, err
	}
	spec.Name, spec.Data = r.Format+" "+paths, slices.DeleteFunc(slices.Clone(r.Schema), func(column types.Field) bool {
		return spec.Partitions.Index(column.Name) >= 0
	})
	spec.Recipe = Recipe{Format: r.Format, Options: r.Options, Given: spec.Data, Settings: r.Settings}
	if r.Format != "parquet" {
		err = f.openTextSkipping(ctx, r, &spec, options)
	} else {
		err = f.openParquet(ctx, r, &spec, options)
	}
	if err == nil && detect && len(spec.Data) == 0 && r.Schema == nil {
		err = errNoSchema.Errorf("%s is empty, so it has no columns", paths)
	}
	return spec, cmp.Or(err, options.Err(), format.CheckNames(format.Names(spec.Data)))
}

// openText reads text to infer its columns only once, for as long as the files stay as they are.
func (f *Opener) openText(ctx context.Context, r Request, spec *Spec, options *format.Options) (err error) {
	key := fmt.Sprint(r.Format, spec.Settings, r.Schema == nil, spec.Data, storage.Fingerprint(spec.Files))
	f.mu.Lock()
	format := f.inferred[key]
	f.mu.Unlock()
	if format == nil {
		open := csv.Open
		if r.Format == "json" {
			open = json.Open
		}
		if format, err = open(ctx, spec.Files, spec.Data, options, r.Settings); err != nil {
			return err
		}
		format.Remarks = append(format.Remarks, options.Ignored()...)
		f.mu.Lock()
		if len(f.inferred) >= mostInferences {
			clear(f.inferred)
		}
		f.inferred[key] = format
		f.mu.Unlock()
	}
	spec.Decoding, spec.Data = format, format.Schema
	warnOfSome(format.Remarks, r.Warn)
	if at := spec.Data.Index(format.Settings.CorruptColumn); at >= 0 && spec.Data[at].Type != types.String {
		return types.ErrorClass("INVALID_CORRUPT_RECORD_TYPE").Errorf("the column %s has to be a string", spec.Data[at].Name)
	}
	return nil
}

// warnOfSome keeps a folder of many files from giving as many warnings.
func warnOfSome(remarks []string, warn func(string)) {
	const most = 10
	for i := 0; warn != nil && i < len(remarks); i++ {
		if i == most {
			warn(fmt.Sprintf("there are %d more warnings about the same files", len(remarks)-most))
			return
		}
		warn(remarks[i])
	}
}

func (f *Opener) list(ctx context.Context, r Request, options *format.Options) ([]storage.File, error) {
	if len(r.Paths) == 1 && f.Storage == (storage.Local{}) && f.isPipe(r.Paths[0]) {
		return f.spool(ctx, r.Paths[0])
	}
	options.Refuse("modifiedBefore", "")
	options.Refuse("modifiedAfter", "")
	flatten := options.Bool("recursiveFileLookup", false)
	listing := storage.Listing{Storage: f.Storage, Recursive: flatten || options.Bool("detect", false),
		Base: options.Text("basePath", ""), Pattern: options.Text("pathGlobFilter", "")}
	var skipped []string
	listing.Skipped = func(folder string) {
		skipped = append(skipped, folder+" is skipped, as it is not a partition; the option recursiveFileLookup reads it")
	}
	all, err := listing.List(ctx, r.Paths)
	warnOfSome(skipped, r.Warn)
	for i := 0; flatten && i < len(all); i++ {
		all[i].Partition = nil
	}
	return all, err
}

func partitionColumns(r Request, all []storage.File, detect bool) (columns types.Schema, err error) {
	for _, name := range r.Partitions {
		columns = append(columns, types.Field{Name: name})
	}
	if r.Partitions == nil {
		columns, err = InferPartitions(all, detect)
	}
	for i, column := range columns {
		if !conf.InferPartitionTypes.Get(r.Settings) {
			columns[i].Type = types.String
		}
		if at := r.Schema.Index(column.Name); at >= 0 {
			columns[i] = r.Schema[at]
		}
	}
	return columns, err
}
