package folder

import (
	"context"
	"slices"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/storage"
)

// fallbackFormat is that of a file which neither its name nor its content gives away.
const fallbackFormat = "csv"

// notes are what people keep beside their data.
var notes = lazy.Regexp(`(?i)[/\\](readme|license|notes)[^/\\]*$|\.(md|pdf|html?|xlsx?|docx?|crc|ini|db)$`)

// isNote reports whether a file is passed over among data. A workbook is data only if there is no other.
func isNote(file storage.File) bool {
	f := formatOf(file)
	return (f == nil || f.Name == "excel") && notes().MatchString(file.Path)
}

// formatOf returns nil if the file's name does not tell.
func formatOf(file storage.File) *format.Format {
	return format.ByExtension(format.ParseFileName(file.Path).Extension)
}

// formatOfNothing returns a format for paths that lead to no file: that of their extension, or one that holds any type.
func formatOfNothing(paths []string) string {
	for _, path := range paths {
		if f := format.ByExtension(format.ParseFileName(path).Extension); f != nil {
			return f.Name
		}
	}
	return "parquet"
}

// detectFormat returns the name of the one format of some files, and the files without any notes that lie among them.
func detectFormat(ctx context.Context, all []storage.File) (string, []storage.File, error) {
	known := slices.IndexFunc(all, func(file storage.File) bool { return formatOf(file) != nil && !isNote(file) })
	if known < 0 {
		known = slices.IndexFunc(all, func(file storage.File) bool { return formatOf(file) != nil })
	}
	if known < 0 {
		name, err := formatOfContent(ctx, all[0])
		return name, all, err
	}
	first := all[known]
	found := formatOf(first)
	all = slices.DeleteFunc(all, func(file storage.File) bool { return formatOf(file) != found && isNote(file) })
	for _, file := range all {
		if formatOf(file) != found {
			return "", nil, format.ErrUnknown.Errorf("%s and %s are not in one format; choose the files with a glob",
				first.Path, file.Path)
		}
	}
	return found.Name, all, nil
}

// formatOfContent looks at the head of a file, after undoing any compression.
func formatOfContent(ctx context.Context, file storage.File) (string, error) {
	_, head, err := text.Open(ctx, file, text.NewSettings("", format.NewOptions(nil), conf.Settings{}))
	if err != nil {
		return "", err
	}
	if found := format.ByContent(head.Text); found != nil {
		return found.Name, nil
	}
	return fallbackFormat, nil
}
