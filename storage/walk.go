package storage

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

// maxFolderDepth ends a walk through a link that leads back up.
const maxFolderDepth = 32

// mostListedAtOnce is the most partitions of a remote folder that a Listing which defers looks into.
const mostListedAtOnce = 16

const errBasePath types.ErrorClass = "INVALID_OPTIONS"

// walk is what the goroutines of one listing share.
type walk struct {
	Listing
	// turns bounds the folders that are being listed.
	turns chan struct{}
	mu    sync.Mutex
	// committed has, for each folder that a Spark stream writes to, the names of the files that its log lists.
	committed map[string]map[string]bool
}

func (l Listing) newWalk() *walk {
	return &walk{Listing: l, turns: make(chan struct{}, requestsInFlight), committed: map[string]map[string]bool{}}
}

// walker finds the files of one path.
type walker struct {
	*walk
	ctx     context.Context
	storage *Storage
	// hasMatch is set once a file or a folder is found that the path stands for.
	hasMatch atomic.Bool
}

// position is how a walk came to a folder.
type position struct {
	partition []PartitionValue
	depth     int
	// breadth is about how many folders lie at that depth.
	breadth int
	// known, if set, has the entries of the folder and of all below it.
	known folderTree
}

// expand returns the files of a path. It is a glob only if nothing has that very name.
func (w *walker) expand(path string) ([]File, error) {
	found, err := w.visit(path)
	if err != nil {
		return nil, err
	}
	if !w.hasMatch.Load() && HasWildcards(path) {
		for _, pattern := range expandBraces(path, nil) {
			root, parts := splitPattern(pattern)
			matched, err := w.glob(root, parts, 0)
			if err != nil {
				return nil, err
			}
			found = append(found, matched...)
		}
	}
	if !w.hasMatch.Load() {
		return nil, ErrNotFound.Errorf("there is no file or folder %s", Shown(path))
	}
	return found, nil
}

// visit returns the files at a path that was asked for, if it exists.
func (w *walker) visit(path string) ([]File, error) {
	info, err := w.storage.Stat(w.ctx, path)
	if isAbsent(err) && w.storage.IsRemote() && !IsWeb(path) {
		return w.visitFound(store.Info{Path: path, IsFolder: true})
	}
	if isAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, ReadError(Shown(path), err)
	}
	return w.visitFound(info)
}

func (w *walker) visitFound(info store.Info) ([]File, error) {
	partition, err := w.partitionBelowBase(info)
	if err != nil {
		return nil, err
	}
	if !info.IsFolder || !w.storage.IsRemote() { // a remote folder exists only if something is in it
		w.hasMatch.Store(true)
	}
	if info.IsFolder {
		return w.addFolder(info.Path, position{partition: partition, breadth: 1})
	}
	return w.addFile(info, partition)
}

// partitionBelowBase returns what the folders between Base and a path say, or nil if there is no Base.
func (w *walker) partitionBelowBase(info store.Info) ([]PartitionValue, error) {
	if w.Base == "" {
		return nil, nil
	}
	base, _ := Abs(Clean(w.Base))
	folder, _ := Abs(Shown(info.Path))
	if !info.IsFolder {
		folder = Dir(folder)
	}
	below, ok := Within(base, folder)
	if !ok {
		return nil, errBasePath.Errorf("%s is not inside the basePath %s", Shown(info.Path), Shown(w.Base))
	}
	return ParsePartition(below), nil
}

// addFile returns a file, unless it is to be left out.
func (w *walker) addFile(info store.Info, partition []PartitionValue) ([]File, error) {
	file := w.storage.fileOf(info, partition)
	if !w.wants(filepath.Base(file.Path)) || !w.isCommitted(file.Path) {
		return nil, nil
	}
	return []File{file}, w.storage.Allow(info.Path) // an executor opens it with no fence
}

// addFolder returns the files of a folder.
func (w *walker) addFolder(folder string, at position) ([]File, error) {
	entries, release, err := w.enter(folder, "", at)
	if err != nil {
		return nil, err
	}
	defer release()
	if len(entries) > 0 {
		w.hasMatch.Store(true)
	}
	entries = slices.DeleteFunc(entries, func(entry store.Info) bool { return w.passesOver(entry, at) })
	below := position{depth: at.depth + 1, breadth: at.breadth * countFolders(entries), known: at.known}
	defers := w.Defers && w.storage.IsRemote() && below.breadth > mostListedAtOnce && !w.hasStreamLog()
	if w.storage.IsRemote() && !defers && below.known == nil && countFolders(entries) > mostListedAtOnce {
		below.known, err = w.listFlat(folder)
		if err != nil {
			return nil, ReadError(folder, err)
		}
	}
	return w.collect(entries, func(entry store.Info) ([]File, error) {
		if !entry.IsFolder {
			return w.addEntry(entry, at.partition)
		}
		inner := below
		value := ParsePartition(filepath.Base(entry.Path))
		inner.partition = slices.Concat(at.partition, value)
		if defers && value != nil {
			return []File{w.storage.fileOf(entry, inner.partition)}, nil
		}
		return w.addFolder(entry.Path, inner)
	})
}

// addEntry leaves out pipes and devices. A link that leads nowhere is an error.
func (w *walker) addEntry(entry store.Info, partition []PartitionValue) ([]File, error) {
	if entry.Size == store.UnknownSize && !w.storage.IsRemote() {
		_, err := w.storage.Stat(w.ctx, entry.Path)
		return nil, ReadError(entry.Path, err)
	}
	return w.addFile(entry, partition)
}

func (w *walker) passesOver(entry store.Info, at position) bool {
	name := filepath.Base(entry.Path)
	if IsHidden(name) {
		return true
	}
	if !entry.IsFolder || w.Recursive || len(at.partition) > 0 || ParsePartition(name) != nil {
		return false
	}
	if w.storage.Allow(entry.Path) != nil {
		return false // it is refused, as it would be if it led to no folder
	}
	if w.Skipped != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.Skipped(entry.Path)
	}
	return true
}

func countFolders(entries []store.Info) (n int) {
	for _, entry := range entries {
		if entry.IsFolder {
			n++
		}
	}
	return n
}

// collect joins the files that each entry stands for. It looks into remote folders side by side.
func (w *walker) collect(entries []store.Info, filesOf func(store.Info) ([]File, error)) ([]File, error) {
	goroutines := 1
	if w.storage.IsRemote() {
		goroutines = min(max(countFolders(entries), 1), requestsInFlight)
	}
	found, err := parallel.MapOn(w.ctx, goroutines, entries, filesOf)
	return slices.Concat(found...), err
}

// enter returns the entries of a folder whose names have a prefix. No commit changes them until release is called.
func (w *walker) enter(folder, prefix string, at position) (entries []store.Info, release func(), err error) {
	if at.depth > maxFolderDepth {
		return nil, nil, ErrRead.Errorf("%s lies over %d folders deep", folder, maxFolderDepth)
	}
	table := folder
	for strings.Contains(filepath.Base(table), "=") && Dir(table) != table {
		table = Dir(table)
	}
	release = func() {}
	if at.depth == 0 || table == folder {
		release, err = w.storage.hold(w.ctx, table)
		if err != nil {
			return nil, nil, ReadError(table, err)
		}
	}
	entries, err = w.entriesOf(folder, prefix, at.known)
	switch {
	case err != nil:
		err = ReadError(folder, err)
	case at.depth == 0 && table != folder:
		err = w.checkLogsOf(table)
	case prefix != "" && table == folder:
		err = w.checkLogsOf(folder)
	default:
		err = w.checkLogs(folder, entries)
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return entries, release, nil
}

func (w *walker) entriesOf(folder, prefix string, known folderTree) ([]store.Info, error) {
	if known != nil {
		return known[folder], nil
	}
	w.turns <- struct{}{}
	defer func() { <-w.turns }()
	return w.storage.List(w.ctx, store.Query{Folder: folder, Prefix: prefix})
}

func (w *walker) wants(name string) bool {
	return w.Pattern == "" || slices.ContainsFunc(expandBraces(w.Pattern, nil), func(pattern string) bool {
		matched, _ := matchName(pattern, name) // a pattern that is not valid matches nothing
		return matched
	})
}
