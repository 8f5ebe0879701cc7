package delta

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

// lastCheckpointName is the file that tells where to start listing.
const lastCheckpointName = "_last_checkpoint"

// log is the folder of a table, as the place of its log.
type log struct{ write.Folder }

func (l log) folder() string { return storage.Join(l.Path, storage.DeltaLog) }

func versionName(version int64) string { return fmt.Sprintf("%020d", version) }

func commitName(version int64) string { return versionName(version) + ".json" }

func (l log) pathOf(name string) string { return storage.Join(l.folder(), name) }

// listing is the files of a log, from some version on.
type listing struct {
	commits map[int64]store.Info
	// checkpoints has the parts of one whole checkpoint, for each version that has any.
	checkpoints map[int64][]store.Info
	// latest is -1 if there is neither.
	latest int64
}

// logFileName has groups for the version, the word checkpoint, and the number of parts.
var logFileName = lazy.Regexp(
	`^(\d{20})\.(?:json|(checkpoint)\.(?:parquet|\d{10}\.(\d{10})\.parquet|[0-9a-fA-F-]{36}\.(?:json|parquet)))$`)

func (l log) list(ctx context.Context, from int64) (listing, error) {
	entries, err := l.Storage.List(ctx, store.Query{Folder: l.folder(), After: versionName(from)})
	if err != nil {
		return listing{}, storage.ReadError(l.folder(), err)
	}
	found := listing{commits: map[int64]store.Info{}, checkpoints: map[int64][]store.Info{}, latest: -1}
	partsOfSets := map[string][]store.Info{}
	for _, entry := range entries {
		name := logFileName().FindStringSubmatch(filepath.Base(entry.Path))
		if name == nil {
			continue
		}
		version, err := strconv.ParseInt(name[1], 10, 63)
		if err != nil || version < from {
			continue
		}
		if name[2] == "" {
			found.commits[version] = entry
		} else if parts := withPart(partsOfSets, entry, name); parts != nil {
			found.checkpoints[version] = parts
		} else {
			continue
		}
		found.latest = max(found.latest, version)
	}
	return found, nil
}

// withPart notes a file of a checkpoint, and returns all its parts if that completes it.
func withPart(partsOfSets map[string][]store.Info, part store.Info, name []string) []store.Info {
	if part.Size == 0 { // its writer died
		return nil
	}
	if name[3] == "" {
		return []store.Info{part}
	}
	set := name[1] + name[3]
	partsOfSets[set] = append(partsOfSets[set], part)
	if count, _ := strconv.Atoi(name[3]); len(partsOfSets[set]) != count {
		return nil
	}
	return partsOfSets[set]
}

// checkpointUpTo returns the version of the latest checkpoint that is not after a version, or -1.
func (l listing) checkpointUpTo(version int64) int64 {
	found := int64(-1)
	for at := range l.checkpoints {
		if at <= version {
			found = max(found, at)
		}
	}
	return found
}

// listRecent lists from the latest checkpoint on, if the log says rightly which that is, and otherwise all.
func (l log) listRecent(ctx context.Context) (listing, error) {
	var hint struct{ Version int64 }
	data, err := l.readPath(ctx, l.pathOf(lastCheckpointName))
	if err == nil && json.Unmarshal(data, &hint) == nil && hint.Version > 0 {
		if found, err := l.list(ctx, hint.Version); err != nil || len(found.checkpoints) > 0 {
			return found, err
		}
	}
	return l.list(ctx, 0)
}

// largestLogFile bounds what is read whole, outside the budget.
const largestLogFile = 2 << 30

func (l log) read(ctx context.Context, info store.Info) ([]byte, error) {
	if info.Size > largestLogFile {
		return nil, types.UnsupportedFeature.Errorf("%s is larger than %s", info.Path, memory.FormatBytes(largestLogFile))
	}
	return l.Storage.File(info).Read(ctx, storage.Range{End: info.Size})
}

func (l log) readPath(ctx context.Context, path string) ([]byte, error) {
	info, err := l.Storage.Stat(ctx, path)
	if err != nil {
		return nil, err
	}
	return l.read(ctx, info)
}

func (l log) readActions(ctx context.Context, info store.Info) ([]action, error) {
	data, err := l.read(ctx, info)
	if err != nil {
		return nil, err
	}
	actions, err := parseActions(ctx, data)
	return actions, damaged(info.Path, err)
}

// readCommits returns the actions of each version from first to last.
func (l log) readCommits(ctx context.Context, in listing, first, last int64) ([][]action, error) {
	var files []storage.File
	for version := first; version <= last; version++ {
		info, ok := in.commits[version]
		if !ok {
			return nil, errGap.Errorf("the log of %s lacks version %d", l.Path, version)
		}
		files = append(files, l.Storage.File(info))
	}
	return storage.MapFiles(ctx, files, func(file storage.File) ([]action, error) { return l.readActions(ctx, file.Info) })
}

var hasScheme = lazy.Regexp(`^([a-zA-Z][a-zA-Z0-9+.-]*:)?/`)

// locate returns where a path in the log leads. It is a URI, and unless it is absolute, starts in a folder.
func locate(folder, uri string) string {
	path := uri
	if decoded, err := url.PathUnescape(uri); err == nil { // early writers escaped nothing
		path = decoded
	}
	if hasScheme().MatchString(uri) {
		return storage.Clean(path)
	}
	return storage.Join(folder, filepath.FromSlash(path))
}

var respelling = strings.NewReplacer(":", "%3A", "%21", "!", "%27", "'", "%28", "(", "%29", ")")

// uriOf returns a relative path as the log has it. delta-rs encodes the path of a file anew when it removes it, and
// compares it as text, so it can only remove a file that is spelt its way. It leaves !'() as they are. It also leaves
// spaces, which a URI cannot have, so new files have none in their paths.
func uriOf(relative string) string {
	return respelling.Replace((&url.URL{Path: filepath.ToSlash(relative)}).EscapedPath())
}
