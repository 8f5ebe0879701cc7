package folder

import (
	"context"
	"slices"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/storage"
)

// openTextSkipping is openText, with the columns taken from only the sound files if the others may be skipped.
func (f *Opener) openTextSkipping(ctx context.Context, r Request, spec *Spec, options *format.Options) error {
	spec.Skip = format.NewSkipper(options, r.Settings, r.Warn)
	failure := f.openText(ctx, r, spec, options)
	if failure == nil || spec.Skip == nil {
		return failure
	}
	sound, err := parallel.Map(ctx, spec.Files, func(file storage.File) (storage.File, error) {
		// This reads all of a file that is compressed. One that is not has nothing to find damaged.
		if err := text.ReadLines(file, 0, 1, func([]byte) error { return ctx.Err() }); err != nil {
			return storage.File{}, spec.Skip.Filter(file, err)
		}
		return file, nil
	})
	sound = slices.DeleteFunc(sound, func(file storage.File) bool { return file.Path == "" })
	if err != nil || len(sound) == len(spec.Files) || len(sound) == 0 && r.Schema == nil {
		return failure
	}
	narrowed := *spec
	narrowed.Files = sound
	err = f.openText(ctx, r, &narrowed, options)
	spec.Decoding, spec.Data = narrowed.Decoding, narrowed.Data
	return err
}
