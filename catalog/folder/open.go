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
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/nearest"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// Opener opens files as sources, and holds what a session remembers of files. It is safe for concurrent use.
type Opener struct {
	// Stores is where paths lead, and TempDir where pipes are copied to. They may be set before the first use.
	Stores  *storage.Stores
	TempDir string
	// only, if set, is where all paths lead.
	only *storage.Storage

	mu      sync.Mutex
	formats map[*format.Format]format.Opener
	spools  map[string]*spool
}

// NewOpener returns an opener over the local files, with nothing cached.
func NewOpener() *Opener {
	return &Opener{formats: map[*format.Format]format.Opener{}, spools: map[string]*spool{}}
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
	// Defers allows the partitions of a remote folder to be listed only once a scan wants them. The source's Files and
	// Identity then cover only a sample.
	Defers bool
}

// Open lists the files, and returns a snapshot of them.
func (o *Opener) Open(ctx context.Context, r Request) (*Source, error) {
	r, err := r.completed()
	if err != nil {
		return nil, err
	}
	if stream, isStream := r.FS.(*Stream); isStream {
		if err := stream.fill(ctx, o); err != nil {
			return nil, err
		}
	}
	if r.FS != nil {
		// Its files may have the paths, sizes and times of others, so nothing is remembered of them.
		o = NewOpener()
		o.only = storage.NewFS(r.FS)
	}
	opening := &metrics.Traffic{}
	ctx = storage.Counting(ctx, opening)
	spec, rest, err := o.describe(ctx, r)
	if err != nil {
		return nil, err
	}
	if r.FS != nil {
		spec.Settings += r.FSIdentity
	}
	source, err := NewSource(ctx, kernel.NewEnv(r.Settings), spec)
	if err != nil {
		return nil, err
	}
	source.opening = opening
	return source, source.deferTo(rest)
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

// describe finds the files of a request, their format and their columns. If the files are only a sample, it also returns
// the means to find the rest.
func (o *Opener) describe(ctx context.Context, r Request) (Spec, *deferred, error) {
	options := format.NewOptions(r.Options)
	detect := options.Bool("detect", false)
	place := placeOf(r.Paths)
	period := periodOf(r, options)
	if err := options.Err(); err != nil {
		return Spec{}, nil, err
	}
	r.Defers = r.Defers && period == always
	files, rest, err := o.list(ctx, r, options)
	if err != nil {
		return Spec{}, nil, err
	}
	if len(files) == 0 && (r.Schema == nil || r.Format == "" && !options.Bool("allowEmpty", false)) {
		return Spec{}, nil, format.ErrNoSchema.Errorf(
			"%s holds no files to take columns from; read_files reads it as empty with schema and allowEmpty", place)
	}
	// A load that finds nothing new takes its columns from the older files, unless it has been given them.
	recent := period.filter(files)
	if len(recent) > 0 || r.Schema != nil {
		files = recent
	}
	if len(files) == 0 {
		r.Format = cmp.Or(r.Format, formatOfNothing(r.Paths))
	}
	if r.Format == "" {
		r.Format, files, err = detectFormat(ctx, files)
		if err != nil {
			return Spec{}, nil, err
		}
	}
	if rest != nil && !canSample(r, options) {
		r.Format = rest.request.Format
		r.Defers = false
		return o.describe(ctx, r)
	}
	format.WarnOfOptions(r.Format, r.Options, r.Warn)
	partitions, err := partitionColumns(r, slices.Concat(files, rest.standIns()), detect)
	if err != nil {
		return Spec{}, nil, err
	}
	given := slices.DeleteFunc(slices.Clone(r.Schema), func(column types.Field) bool { return partitions.Index(column.Name) >= 0 })
	spec := Spec{
		Name: r.Format + " " + place, Paths: r.Paths, Files: files, Partitions: partitions,
		Recipe: Recipe{Format: r.Format, Options: r.Options, Given: given, Settings: r.Settings},
	}
	if err := o.openFormat(ctx, &spec, options, r.Warn); err != nil {
		return Spec{}, nil, err
	}
	if detect && len(spec.Data) == 0 && r.Schema == nil {
		return Spec{}, nil, format.ErrNoSchema.Errorf("%s is empty, so it has no columns", place)
	}
	if len(recent) == 0 {
		spec.Files = nil
		spec.Recipe.Given = spec.Data
	}
	return spec, rest, cmp.Or(checkColumns(spec, options.Hints()), options.Err())
}

// checkColumns refuses a name that two columns have, and a hint for a column that is not there.
func checkColumns(spec Spec, hints types.Schema) error {
	columns := slices.Concat(spec.Data, spec.Partitions)
	for _, hint := range hints {
		if columns.Index(hint.Name) < 0 {
			return format.ErrOption.Errorf("schemaHints names the column %s, which %s lacks; did you mean %s?",
				hint.Name, placeOf(spec.Paths), nearest.Name(hint.Name, format.Names(columns)))
		}
	}
	return format.CheckNamesIn(spec.Recipe.Settings, format.Names(spec.Data))
}

// placeOf names some paths in plans and messages.
func placeOf(paths []string) string {
	shown := make([]string, len(paths))
	for i, path := range paths {
		shown[i] = storage.Shown(path)
	}
	return strings.Join(shown, ", ")
}

// openFormat follows the recipe of a spec, and gives that its Decoding, Data, Settings and Skip.
func (o *Opener) openFormat(ctx context.Context, spec *Spec, options *format.Options, warn func(string)) error {
	recipe := spec.Recipe
	f, err := format.ByName(recipe.Format)
	if err != nil {
		return err
	}
	spec.Skip = format.NewSkipper(options, recipe.Settings, warn)
	options.Place = placeOf(spec.Paths)
	opened, err := o.openerOf(f).Open(ctx, format.Request{
		Place: options.Place, Files: spec.Files, Schema: recipe.Given, Found: spec.Data,
		Options: options, Settings: recipe.Settings, Skip: spec.Skip, Warn: warn,
	})
	if err != nil {
		return err
	}
	spec.Decoding = opened.Decoding
	spec.Data = format.Hinted(opened.Schema, options.Hints())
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
		} else if column.Type == types.Timestamp {
			columns[i].Type = conf.TimestampType(r.Settings)
		}
	}
	return format.Hinted(columns, format.NewOptions(r.Options).Hints()), nil
}
