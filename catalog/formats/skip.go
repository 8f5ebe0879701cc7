package formats

import (
	"context"
	"slices"

	"github.com/flint/flint/catalog/files"
	"github.com/flint/flint/catalog/text"
)

// openTextSkipping is openText, with the columns taken from only the sound files if the others may be skipped.
func (f *Formats) openTextSkipping(ctx context.Context, r Request, spec *files.Spec, options *files.Options) error {
	spec.Skip = files.NewSkipper(options, r.Settings, r.Warn)
	failure := f.openText(ctx, r, spec, options)
	if failure == nil || spec.Skip == nil {
		return failure
	}
	sound, err := files.Map(ctx, spec.Files, func(file files.File) (files.File, error) {
		// This reads all of a file that is compressed. One that is not has nothing to find damaged.
		if err := text.ReadLines(file, 0, 1, func([]byte) error { return ctx.Err() }); err != nil {
			return files.File{}, spec.Skip.Filter(file, err)
		}
		return file, nil
	})
	sound = slices.DeleteFunc(sound, func(file files.File) bool { return file.Path == "" })
	if err != nil || len(sound) == len(spec.Files) || len(sound) == 0 && r.Schema == nil {
		return failure
	}
	narrowed := *spec
	narrowed.Files = sound
	err = f.openText(ctx, r, &narrowed, options)
	spec.Format, spec.Data = narrowed.Format, narrowed.Data
	return err
}
