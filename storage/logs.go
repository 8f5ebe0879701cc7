package storage

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/flint/flint/types"
)

// streamLog is the folder in which Spark's streams list the files that they have committed.
const streamLog = "_spark_metadata"

// tableLogs mark the folders of tables whose log, which Flint does not read, says which files count.
var tableLogs = map[string]string{"_delta_log": "Delta Lake", ".hoodie": "Hudi"}

// checkLogsOf is checkLogs for the folder above a partition that was asked for.
func (w *walker) checkLogsOf(folder string) error {
	entries, _ := w.Storage.ReadDir(folder) // it need not be readable
	return w.checkLogs(folder, entries)
}

// checkLogs refuses a folder whose files are not all its rows, unless it can tell which are.
func (w *walker) checkLogs(folder string, entries []fs.DirEntry) error {
	for _, entry := range entries {
		if kind, ok := tableLogs[entry.Name()]; ok {
			return types.UnsupportedFeature.Errorf("%s is a %s table, which Flint cannot read: its files also hold "+
				"rows that were removed", folder, kind)
		}
		if entry.Name() == streamLog && w.committed[folder] == nil {
			log := filepath.Join(folder, streamLog)
			names, err := w.readStreamLog(log)
			if err != nil {
				return ReadError(log, err)
			}
			w.committed[folder] = names
		}
	}
	return nil
}

// isCommitted reports false for a file that a stream has begun, and not listed in its log. Its name alone tells, since
// that has a UUID, so a folder may have been moved.
func (w *walker) isCommitted(file string) bool {
	for folder, names := range w.committed {
		if below, err := filepath.Rel(folder, file); err == nil && filepath.IsLocal(below) {
			return names[filepath.Base(file)]
		}
	}
	return true
}

// readStreamLog reads the batches from the last compact one on, which repeats all before it.
func (w *walker) readStreamLog(log string) (map[string]bool, error) {
	entries, err := w.Storage.ReadDir(log)
	if err != nil {
		return nil, err
	}
	batches := map[int]string{}
	first, last := 0, -1
	for _, entry := range entries {
		digits, isCompact := strings.CutSuffix(entry.Name(), ".compact")
		if number, err := strconv.Atoi(digits); err == nil {
			batches[number] = entry.Name()
			last = max(last, number)
			if isCompact {
				first = max(first, number)
			}
		}
	}
	names := map[string]bool{}
	for number := first; number <= last; number++ {
		if batches[number] == "" {
			return nil, fmt.Errorf("batch %d is missing", number)
		}
		if err := w.readStreamBatch(filepath.Join(log, batches[number]), names); err != nil {
			return nil, fmt.Errorf("batch %d: %w", number, err)
		}
	}
	return names, nil
}

// readStreamBatch reads a line with the version, and then one in JSON for each file.
func (w *walker) readStreamBatch(batch string, names map[string]bool) error {
	input, err := w.Storage.Open(batch)
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }()
	lines := bufio.NewScanner(io.NewSectionReader(input, 0, 1<<62))
	if !lines.Scan() || lines.Text() != "v1" {
		return errors.New("it is not in version 1 of Spark's format")
	}
	for lines.Scan() {
		var file struct{ Path, Action string }
		if err := json.Unmarshal(lines.Bytes(), &file); err != nil {
			return err
		}
		name, err := url.PathUnescape(path.Base(file.Path))
		if err != nil {
			return err
		}
		names[name] = file.Action == "add"
	}
	return lines.Err()
}
