package write

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

// defaultFileBytes serves a Spec with no FileBytes.
const defaultFileBytes = 512 << 20

// Spec describes a write.
type Spec struct {
	Folder Folder
	// TempDir is where bytes wait on their way to a store.
	TempDir string
	// File, if set, is the name of the one file to write there.
	File string
	// ReplacesFile is set if the File is written whatever is in the folder, which then need not be locked against readers.
	ReplacesFile bool
	// MarksSuccess adds commit.SuccessFile. Without it, that is only renewed where the write would remove it.
	MarksSuccess bool
	// Rows have the Data columns, which the Encoding is for, and then the Partitions, which name folders.
	Data, Partitions types.Schema
	Encoding         format.Encoding
	Zone             *time.Location
	Recipe           Recipe
	// MaxRecords, if above 0, is the most rows in a file.
	MaxRecords int
	// FileBytes is the size at which a folder's next file is begun.
	FileBytes int64
	// Mark goes before the extension in the names of files.
	Mark string
	// EscapesSpaces spells the folders of partitions as WithoutSpaces does.
	EscapesSpaces bool
	// FolderOf, if set, takes the place of PartitionPath. It gives each partition a folder of its own, from any goroutine.
	FolderOf func(values []*vector.Vector, row int) string
	// Compacts keeps the writing in one process, where tasks fill the same files. Executors would each begin their own.
	Compacts bool
	// KeepEmpty writes a file even for no rows, if there are no partitions, so that the columns can be found.
	KeepEmpty bool
	// Budget gives the memory, of which a task gathers at most about BufferBytes.
	Budget      *memory.Budget
	BufferBytes int64
}

// Result is what a write wrote.
type Result struct{ Rows, Files, Bytes int64 }

// Written is a finished file.
type Written struct {
	// Path is where it belongs, and Staged where it is until the commit. Both are relative to the folder.
	Path, Staged string
	Rows, Bytes  int64
}

// Job is a write that has not been committed.
type Job struct {
	Spec
	Stage storage.Stage
	// Result and Files are set by Commit, before it asks to amend, or by Send.
	Result Result
	Files  []Written

	mu      sync.Mutex
	folders map[string]*partitionFiles
	turns   turns
	// rest holds rows that were too few to be a piece alone. It belongs to the task whose turn it is.
	rest  *vector.Batch
	arena *memory.Arena
}

// Begin starts a write. The caller must call Close.
func Begin(ctx context.Context, spec Spec) (*Job, error) {
	intent := storage.AddFiles
	if spec.ReplacesFile {
		intent = storage.ReplaceFile
	} else if spec.File != "" {
		intent = storage.CreateFiles
	}
	stage, err := spec.Folder.Storage.Begin(ctx, spec.Folder.Path, intent, spec.TempDir)
	if err != nil {
		return nil, err
	}
	return newJob(spec, stage), nil
}

func newJob(spec Spec, stage storage.Stage) *Job {
	j := &Job{Spec: spec, Stage: stage, folders: map[string]*partitionFiles{}, arena: spec.Budget.NewArena("a write")}
	j.rest = newBatch(j.arena, spec.Data)
	return j
}

// LocalStage is for a job whose folder is on a disk.
func (j *Job) LocalStage() *commit.Stage { return j.Stage.(storage.LocalStage).Stage }

// BufferBytes returns what each task may gather, in a process with so many cores.
func BufferBytes(budget *memory.Budget, cores int) int64 {
	return max(64<<10, min(64<<20, budget.Limit()/int64(16*cores)))
}

// Close gives up whatever was not committed. Every task must have ended.
func (j *Job) Close() {
	j.Stage.Close()
	j.arena.Release()
}

// partitionFiles is the files of one partition, which all tasks add to. Only the last is unfinished.
type partitionFiles struct {
	mu    sync.Mutex
	path  string
	files []*file
}

type file struct {
	staged      string
	assembler   format.Assembler // nil once it is finished
	rows, bytes int64
}

// folderOf returns the files of the partition whose values are in a row.
func (j *Job) folderOf(values []*vector.Vector, row int) *partitionFiles {
	if j.FolderOf != nil {
		return j.folder(j.FolderOf(values, row))
	}
	return j.folder(PartitionPath(j.Partitions, values, row, j.Zone))
}

func (j *Job) folder(path string) *partitionFiles {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.folders[path] == nil {
		j.folders[path] = &partitionFiles{path: path}
	}
	return j.folders[path]
}

// current returns the file to add to, after finishing one that is full.
func (j *Job) current(f *partitionFiles) (*file, error) {
	if len(f.files) > 0 {
		last := f.files[len(f.files)-1]
		if !j.isFull(last) {
			return last, nil
		}
		if err := j.finish(last); err != nil {
			return nil, err
		}
	}
	f.files = append(f.files, &file{staged: j.Stage.NewFile(j.pathOf(f.path, len(f.files))), assembler: j.Encoding.NewFile()})
	return f.files[len(f.files)-1], nil
}

// pathOf returns where the file at a position in a partition belongs.
func (j *Job) pathOf(partition string, position int) string {
	name := cmp.Or(j.File, fmt.Sprintf("part-%s-%05d%s%s", j.Stage.ID(), position, j.Mark, j.Encoding.Extension()))
	if j.EscapesSpaces {
		partition = WithoutSpaces(partition)
	}
	return filepath.Join(partition, name)
}

// WithoutSpaces returns another spelling of a partition's folder, which stands for the same values.
func WithoutSpaces(partition string) string { return strings.ReplaceAll(partition, " ", "%20") }

func (j *Job) isFull(f *file) bool {
	if j.File != "" {
		return false
	}
	return f.bytes >= cmp.Or(j.FileBytes, defaultFileBytes) || j.MaxRecords > 0 && f.rows >= int64(j.MaxRecords)
}

func (j *Job) finish(f *file) (err error) {
	assembler := f.assembler
	f.assembler = nil
	f.bytes, err = j.Stage.Finish(f.staged, assembler.Finish)
	return err
}

// add adds rows to a folder's files. The piece, if there is one, is those rows already encoded.
func (j *Job) add(to *partitionFiles, encoder format.Encoder, rows *vector.Batch, piece format.Piece) error {
	to.mu.Lock()
	defer to.mu.Unlock()
	for from := 0; from < rows.Len; {
		f, err := j.current(to)
		if err != nil {
			return err
		}
		n := rows.Len - from
		if j.MaxRecords > 0 {
			n = min(n, j.MaxRecords-int(f.rows))
		}
		if piece == nil || n < rows.Len {
			part := newBatch(nil, j.Data)
			part.Slice(rows, from, from+n)
			piece, err = encoder.Encode(part)
			if err != nil {
				return commit.WriteError(err)
			}
		}
		f.rows += int64(n)
		// A stage opens a file only while it writes, so any number of partitions can be under way.
		f.bytes, err = j.Stage.Append(f.staged, func(out io.Writer) error { return f.assembler.Append(out, piece) })
		if err != nil {
			return err
		}
		from += n
	}
	return nil
}

// Commit completes the files, and moves them in. With the folder locked, amend gets the change that adds them, and
// may add to it or refuse it.
func (j *Job) Commit(ctx context.Context, amend func(*commit.Change) error) error {
	moves, err := j.finishFiles(ctx)
	if err != nil {
		return err
	}
	return j.Stage.Commit(ctx, func(change *commit.Change) error {
		change.Add = moves
		if err := amend(change); err != nil {
			return err
		}
		if !j.MarksSuccess && !slices.Contains(change.Remove, commit.SuccessFile) {
			return nil
		}
		staged, err := j.Stage.WriteFile(nil)
		change.Add = append(change.Add, commit.Move{From: staged, To: commit.SuccessFile})
		return err
	})
}

// Publish is Commit for a table with a log, in whose folder a file does not count until the log names it.
func (j *Job) Publish(ctx context.Context) error {
	return j.Commit(ctx, func(*commit.Change) error { return nil })
}

// finishFiles completes the files, sets Result, and returns where each belongs.
func (j *Job) finishFiles(ctx context.Context) (moves []commit.Move, _ error) {
	if err := j.finishAll(ctx); err != nil {
		return nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(j.folders)) {
		for i, f := range j.folders[path].files {
			moves = append(moves, commit.Move{From: f.staged, To: j.pathOf(path, i)})
			j.Files = append(j.Files, Written{Path: j.pathOf(path, i), Staged: f.staged, Rows: f.rows, Bytes: f.bytes})
			j.Result.Rows += f.rows
			j.Result.Files++
			j.Result.Bytes += f.bytes
		}
	}
	return moves, nil
}

func (j *Job) finishAll(ctx context.Context) error {
	if len(j.Partitions) == 0 {
		only := j.folder("")
		err := j.add(only, j.Encoding.NewEncoder(j.arena), j.rest, nil)
		if err == nil && len(only.files) == 0 && j.KeepEmpty {
			_, err = j.current(only)
		}
		if err != nil {
			return err
		}
	}
	_, err := parallel.Map(ctx, slices.Collect(maps.Values(j.folders)), func(f *partitionFiles) (*partitionFiles, error) {
		if len(f.files) == 0 || f.files[len(f.files)-1].assembler == nil {
			return f, nil
		}
		return f, j.finish(f.files[len(f.files)-1])
	})
	return err
}

func newBatch(arena *memory.Arena, schema types.Schema) *vector.Batch {
	batch := &vector.Batch{}
	for _, field := range schema {
		batch.Columns = append(batch.Columns, vector.NewIn(arena, field.Type))
	}
	return batch
}
