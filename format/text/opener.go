package text

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// CommonOptions names the options that the formats of text share.
const CommonOptions = "mode columnNameOfCorruptRecord encoding charset multiLine lineSep dateFormat timestampFormat " +
	"timestampNTZFormat locale codec decimalSeparator "

// mostInferences bounds the cache of what was inferred.
const mostInferences = 32

// OpenFunc returns what reads some files, with the given columns or else with those that it finds in them.
type OpenFunc func(context.Context, []storage.File, types.Schema, *format.Options, conf.Settings) (*Format, error)

// opener reads text to infer its columns only once, for as long as the files stay as they are.
type opener struct {
	open     OpenFunc
	mu       sync.Mutex
	inferred map[string]*Format
}

// NewOpener returns an opener that remembers what open has found.
func NewOpener(open OpenFunc) format.Opener {
	return &opener{open: open, inferred: map[string]*Format{}}
}

// Open takes the columns from only the sound files, if the others may be skipped.
func (o *opener) Open(ctx context.Context, r format.Request) (format.Opened, error) {
	opened, failure := o.openAll(ctx, r)
	if failure == nil || r.Skip == nil {
		return opened, failure
	}
	sound, err := soundFiles(ctx, r.Files, r.Skip)
	if err != nil || len(sound) == len(r.Files) || len(sound) == 0 && r.Schema == nil {
		return opened, failure
	}
	r.Files = sound
	return o.openAll(ctx, r)
}

// soundFiles returns the files that can be read, and an error for one that can neither be read nor skipped.
func soundFiles(ctx context.Context, all []storage.File, skip *format.Skipper) ([]storage.File, error) {
	sound, err := storage.MapFiles(ctx, all, func(file storage.File) (storage.File, error) {
		// This reads all of a file that is compressed. One that is not has nothing to find damaged.
		if err := ReadLines(ctx, file, 0, 1, func([]byte) error { return ctx.Err() }); err != nil {
			return storage.File{}, skip.Filter(file, err)
		}
		return file, nil
	})
	return slices.DeleteFunc(sound, func(file storage.File) bool { return file.Path == "" }), err
}

func (o *opener) openAll(ctx context.Context, r format.Request) (format.Opened, error) {
	settings := fmt.Sprintln(r.Options, conf.TimeZone.Get(r.Settings), conf.SampleSize.Get(r.Settings),
		conf.TextSplitSize.Get(r.Settings), conf.CorruptRecordColumn.Get(r.Settings),
		conf.CaseSensitive.Get(r.Settings), conf.TimestampType(r.Settings), conf.VariantDuplicateKeys.Get(r.Settings))
	key := fmt.Sprint(settings, r.Schema == nil, r.Schema, storage.Fingerprint(r.Files))
	f := o.recall(key)
	if f == nil {
		var err error
		f, err = o.open(ctx, r.Files, r.Schema, r.Options, r.Settings)
		if err == nil && r.Schema == nil {
			err = f.applyHints()
		}
		if err != nil {
			return format.Opened{}, err
		}
		f.Remarks = append(f.Remarks, r.Options.Ignored()...)
		o.remember(key, f)
	}
	format.WarnOfSome(f.Remarks, r.Warn)
	if at := f.Schema.Index(f.Settings.CorruptColumn); at >= 0 && f.Schema[at].Type.Kind() != types.KindString {
		const errType types.ErrorClass = "INVALID_CORRUPT_RECORD_TYPE"
		return format.Opened{}, errType.Errorf("the column %s has to be a string", f.Schema[at].Name)
	}
	return format.Opened{Decoding: f, Schema: f.Schema, Settings: settings}, nil
}

func (o *opener) recall(key string) *Format {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.inferred[key]
}

func (o *opener) remember(key string, f *Format) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.inferred) >= mostInferences {
		clear(o.inferred)
	}
	o.inferred[key] = f
}
