package storage

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

// streamLog is the folder in which Spark's streams list the files that they have committed.
const streamLog = "_spark_metadata"

// DeltaLog is the folder that makes its parent a Delta table.
const DeltaLog = "_delta_log"

const hudiLog = ".hoodie"

// ErrDeltaTable is raised where the folder of a Delta table is taken for plain files.
const ErrDeltaTable types.ErrorClass = "DELTA_INVALID_FORMAT"

// ErrIcebergTable is ErrDeltaTable for Iceberg.
const ErrIcebergTable types.ErrorClass = "ICEBERG_INVALID_FORMAT"

// IcebergSuffix ends the name of an Iceberg table's metadata file, but for any .gz.
const IcebergSuffix = ".metadata.json"

// IsIcebergMetadata reports whether a path has the name of such a file.
func IsIcebergMetadata(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(path, ".gz"), IcebergSuffix) && !strings.HasPrefix(filepath.Base(path), ".")
}

// HasIcebergTable reports whether a folder is that of one. What cannot be listed is taken for an ordinary folder.
func (s *Storage) HasIcebergTable(ctx context.Context, folder string) bool {
	entries, _ := s.List(ctx, store.Query{Folder: Join(folder, "metadata")})
	return slices.ContainsFunc(entries, func(entry store.Info) bool { return icebergVersion().MatchString(filepath.Base(entry.Path)) })
}

var icebergVersion = lazy.Regexp(`^(v\d+|\d+-[-0-9a-f]+)(\.gz)?\.metadata\.json`)

// checkLogsOf is checkLogs for a folder whose entries are not all at hand, and may be very many.
func (w *walker) checkLogsOf(folder string) error {
	found, err := parallel.MapOn(w.ctx, 2, []string{"_", ".h"}, func(prefix string) ([]store.Info, error) {
		entries, err := w.entriesOf(folder, prefix, nil)
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, store.ErrDenied) || errors.Is(err, ErrFenced) {
			return nil, nil // the folder above a partition need not be readable
		}
		return entries, ReadError(folder, err)
	})
	if err != nil {
		return err
	}
	return w.checkLogs(folder, slices.Concat(found...))
}

// checkLogs refuses a folder whose files are not all its rows, unless it can tell which are.
func (w *walker) checkLogs(folder string, entries []store.Info) error {
	for _, entry := range entries {
		name := filepath.Base(entry.Path)
		if name == DeltaLog {
			return ErrDeltaTable.Errorf("%s is a Delta table, whose files also hold rows that were removed; read it whole, "+
				"as delta.`%[1]s`", folder)
		}
		if name == "metadata" && entry.IsFolder && w.storage.HasIcebergTable(w.ctx, folder) {
			return ErrIcebergTable.Errorf("%s is an Iceberg table, whose files also hold rows that were removed; read it whole, "+
				"as iceberg.`%[1]s`", folder)
		}
		if name == hudiLog {
			return types.UnsupportedFeature.Errorf("%s is a Hudi table, which Flint cannot read: its files also hold "+
				"rows that were removed", folder)
		}
		if name == streamLog {
			if err := w.noteStreamLog(folder, entry.Path); err != nil {
				return ReadError(entry.Path, err)
			}
		}
	}
	return nil
}

func (w *walker) noteStreamLog(folder, log string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.committed[folder] != nil {
		return nil
	}
	names, err := w.readStreamLog(log)
	w.committed[folder] = names
	return err
}

func (w *walker) hasStreamLog() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.committed) > 0
}

// isCommitted reports false for a file that a stream has begun, and not listed in its log. Its name alone tells, since
// that has a UUID, so a folder may have been moved.
func (w *walker) isCommitted(file string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for folder, names := range w.committed {
		if _, ok := Within(folder, file); ok {
			return names[filepath.Base(file)]
		}
	}
	return true
}

// readStreamLog reads the batches from the last compact one on, which repeats all before it.
func (w *walker) readStreamLog(log string) (map[string]bool, error) {
	entries, err := w.storage.List(w.ctx, store.Query{Folder: log})
	if err != nil {
		return nil, err
	}
	batches := map[int]store.Info{}
	first, last := 0, -1
	for _, entry := range entries {
		digits, isCompact := strings.CutSuffix(filepath.Base(entry.Path), ".compact")
		if number, err := strconv.Atoi(digits); err == nil {
			batches[number] = entry
			last = max(last, number)
			if isCompact {
				first = max(first, number)
			}
		}
	}
	names := map[string]bool{}
	for number := first; number <= last; number++ {
		if batches[number].Path == "" {
			return nil, fmt.Errorf("batch %d is missing", number)
		}
		if err := w.readStreamBatch(batches[number], names); err != nil {
			return nil, fmt.Errorf("batch %d: %w", number, err)
		}
	}
	return names, nil
}

// readStreamBatch reads a line with the version, and then one in JSON for each file.
func (w *walker) readStreamBatch(batch store.Info, names map[string]bool) error {
	input, err := w.storage.fileOf(batch, nil).Open(w.ctx)
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }()
	lines := bufio.NewScanner(io.NewSectionReader(input, 0, 1<<62))
	if !lines.Scan() || lines.Text() != "v1" {
		return cmp.Or(lines.Err(), errors.New("it is not in version 1 of Spark's format"))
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
