package folder

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/storage"
)

var formatsByExtension = map[string]string{
	".parquet": "parquet", ".parq": "parquet", ".pq": "parquet", ".csv": "csv", ".tsv": "csv", ".tab": "csv",
	".psv": "csv", ".json": "json", ".jsonl": "json", ".ndjson": "json",
}

func formatOf(file storage.File) string {
	extension, _ := text.Extension(file.Path)
	return formatsByExtension[extension]
}

// notes are what people keep beside their data.
var notes = regexp.MustCompile(`(?i)[/\\](readme|license|notes)[^/\\]*$|\.(md|pdf|html?|xlsx?|docx?|crc|ini|db)$`)

// detectFormat returns the one format of some files, and the files without any notes that lie among them.
func detectFormat(all []storage.File) (string, []storage.File, error) {
	known := slices.IndexFunc(all, func(file storage.File) bool { return formatOf(file) != "" })
	if known < 0 {
		format, err := formatOfContent(all[0])
		return format, all, err
	}
	first := all[known]
	all = slices.DeleteFunc(all, func(file storage.File) bool { return formatOf(file) == "" && notes.MatchString(file.Path) })
	for _, file := range all {
		if formatOf(file) != formatOf(first) {
			return "", nil, errUnknownFormat.Errorf("%s and %s are not in one format; choose the files with a glob",
				first.Path, file.Path)
		}
	}
	return formatOf(first), all, nil
}

var startsAsJSON = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*[{\]])`)

func formatOfContent(file storage.File) (string, error) {
	_, head, err := text.Open(file, text.NewSettings("", format.NewOptions(nil), conf.Settings{}))
	switch {
	case bytes.HasPrefix(head.Text, []byte("PAR1\x15")):
		return "parquet", err
	case startsAsJSON.Match(head.Text):
		return "json", err
	}
	return "csv", err
}
