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
	_ "github.com/flint/flint/format/all" // fills the registry
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// Opener opens files as sources, and holds what a session remembers of files. It is safe for concurrent use.
type Opener struct {
	// Storage is where paths lead, and TempDir where pipes are copied to. They may be set before the first use.
	Storage storage.Storage
	TempDir string

	mu      sync.Mutex
	formats map[*format.Format]format.Opener
	spools  map[string]*spool
}

// NewOpener returns an opener over the local files, with nothing cached.
func NewOpener() *Opener {
	return &Opener{Storage: storage.Local{}, formats: map[*format.Format]format.Opener{}, spools: map[string]*spool{}}
}

// Request names some files, and says how to read them.
type Request struct {
	// Format is the name of one. If it is empty, the files themselves tell it, and their dialect and types too.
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

// Open lists the files, and returns a snapshot of them.
func (o *Opener) Open(ctx context.Context, r Request) (*Source, error) {
	r, err := r.completed()
	if err != nil {
		return nil, err
	}
	if r.FS != nil {
		// Its files may have the paths, sizes and times of others, so nothing is remembered of them.
		o = NewOpener()
		o.Storage = &storage.FS{FS: r.FS}
	}
	spec, err := o.describe(ctx, r)
	if err != nil {
		return nil, err
	}
	if r.FS != nil {
		spec.Settings += r.FSIdentity
	}
	return NewSource(kernel.NewEnv(r.Settings), spec)
}

// completed checks a request, and returns it with its defaults.
func (r Request) completed() (Request, error) {
	if r.Warn == nil {
		r.Warn = func(string) {}
	}
	if r.Format == "" {
		options := map[string]string{"detect": "true"}
		maps.Copy(options, r.Options)
		r.Options = options
	} else if _, err := format.ByName(r.Format); err != nil {
		return r, err
	}
	if zone := format.NewOptions(r.Options).Text("timeZone", ""); zone != "" && r.Partitions == nil {
		// The zone also reads the names of partition folders. A table's are named in the session's.
		settings, err := r.Settings.With(conf.TimeZone.Name, zone)
		if err != nil {
			return r, format.ErrOption.Errorf("the option timeZone is %q, and must be a time zone, such as Europe/Oslo", zone)
		}
		r.Settings = settings
	}
	return r, nil
}

// describe finds the files of a request, their format and their columns.
func (o *Opener) describe(ctx context.Context, r Request) (Spec, error) {
	options := format.NewOptions(r.Options)
	detect := options.Bool("detect", false)
	place := strings.Join(r.Paths, ", ")
	files, err := o.list(ctx, r, options)
	if err != nil {
		return Spec{}, err
	}
	if len(files) == 0 && (r.Schema == nil || r.Format == "") {
		return Spec{}, format.ErrNoSchema.Errorf("%s holds no files to take columns from", place)
	}
	if r.Format == "" {
		r.Format, files, err = detectFormat(files)
		if err != nil {
			return Spec{}, err
		}
	}
	format.WarnOfOptions(r.Format, r.Options, r.Warn)
	partitions, err := partitionColumns(r, files, detect)
	if err != nil {
		return Spec{}, err
	}
	given := slices.DeleteFunc(slices.Clone(r.Schema), func(column types.Field) bool { return partitions.Index(column.Name) >= 0 })
	spec := Spec{
		Name: r.Format + " " + place, Paths: r.Paths, Files: files, Partitions: partitions,
		Recipe: Recipe{Format: r.Format, Options: r.Options, Given: given, Settings: r.Settings},
	}
	if err := o.openFormat(ctx, &spec, options, r.Warn); err != nil {
		return Spec{}, err
	}
	if detect && len(spec.Data) == 0 && r.Schema == nil {
		return Spec{}, format.ErrNoSchema.Errorf("%s is empty, so it has no columns", place)
	}
	return spec, cmp.Or(options.Err(), format.CheckNames(format.Names(spec.Data)))
}

// openFormat follows the recipe of a spec, and gives that its Decoding, Data, Settings and Skip.
func (o *Opener) openFormat(ctx context.Context, spec *Spec, options *format.Options, warn func(string)) error {
	recipe := spec.Recipe
	f, err := format.ByName(recipe.Format)
	if err != nil {
		return err
	}
	spec.Skip = format.NewSkipper(options, recipe.Settings, warn)
	opened, err := o.openerOf(f).Open(ctx, format.Request{
		Place: strings.Join(spec.Paths, ", "), Files: spec.Files, Schema: recipe.Given, Found: spec.Data,
		Options: options, Settings: recipe.Settings, Skip: spec.Skip, Warn: warn,
	})
	if err != nil {
		return err
	}
	spec.Decoding = opened.Decoding
	spec.Data = opened.Schema
	// The options and the zone also decide the values of the partition columns.
	spec.Settings = fmt.Sprintln(options, conf.TimeZone.Get(recipe.Settings), opened.Settings)
	return nil
}

func (o *Opener) openerOf(f *format.Format) format.Opener {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.formats[f] == nil {
		o.formats[f] = f.NewOpener()
	}
	return o.formats[f]
}

func (o *Opener) list(ctx context.Context, r Request, options *format.Options) ([]storage.File, error) {
	if len(r.Paths) == 1 && o.isPipe(r.Paths[0]) {
		return o.spool(ctx, r.Paths[0])
	}
	options.Refuse("modifiedBefore", "")
	options.Refuse("modifiedAfter", "")
	flatten := options.Bool("recursiveFileLookup", false)
	var skipped []string
	listing := storage.Listing{
		Storage:   o.Storage,
		Recursive: flatten || options.Bool("detect", false),
		Base:      options.Text("basePath", ""),
		Pattern:   options.Text("pathGlobFilter", ""),
		Skipped: func(folder string) {
			skipped = append(skipped, folder+" is skipped, as it is not a partition; the option recursiveFileLookup reads it")
		},
	}
	all, err := listing.List(ctx, r.Paths)
	format.WarnOfSome(skipped, r.Warn)
	if flatten {
		for i := range all {
			all[i].Partition = nil
		}
	}
	return all, err
}

// partitionColumns returns the columns that the folders give, with the types that the request has for them, if any.
func partitionColumns(r Request, all []storage.File, detect bool) (types.Schema, error) {
	var columns types.Schema
	for _, name := range r.Partitions {
		columns = append(columns, types.Field{Name: name})
	}
	if r.Partitions == nil {
		inferred, err := InferPartitions(all, detect)
		if err != nil {
			return nil, err
		}
		columns = inferred
	}
	for i, column := range columns {
		if at := r.Schema.Index(column.Name); at >= 0 {
			columns[i] = r.Schema[at]
		} else if !conf.InferPartitionTypes.Get(r.Settings) {
			columns[i].Type = types.String
		}
	}
	return columns, nil
}
