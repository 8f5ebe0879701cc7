package write

import (
	"context"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

// ErrUnreachable tells that another process does not see the folder of a write.
const ErrUnreachable types.ErrorClass = "WRITE_FOLDER_UNREACHABLE"

// Delegation is what another process needs to write some files of a job, as plain data. They count once the job has
// adopted them; any others go with its stage.
type Delegation struct {
	folder, stage    string
	data, partitions types.Schema
	recipe           Recipe
	maxRecords       int
	fileBytes        int64
}

// Recipe is how the Encoding and the Zone of a Spec were made.
type Recipe struct {
	Format  string
	Options map[string]string
	// Zone is empty for the session's.
	Zone string
}

// File is a finished file in a job's stage.
type File struct {
	partition, staged string
	rows, bytes       int64
}

// CanDelegate reports whether the job writes several files to a disk.
func (j *Job) CanDelegate() bool {
	return j.File == "" && !j.Compacts && j.FolderOf == nil && j.Folder.Storage.IsLocal()
}

// Delegate is for a job that can.
func (j *Job) Delegate() *Delegation {
	return &Delegation{j.Folder.Path, j.LocalStage().Name(), j.Data, j.Partitions, j.Recipe, j.MaxRecords, j.FileBytes}
}

// Begin starts a share of the job, in a process with so many cores. The caller must call Leave, and not Close.
func (d *Delegation) Begin(env *kernel.Env, budget *memory.Budget, cores int) (_ *Job, err error) {
	spec := Spec{
		Folder: Local(d.folder), Data: d.data, Partitions: d.partitions, MaxRecords: d.maxRecords, Zone: env.Zone,
		FileBytes: d.fileBytes, Budget: budget, BufferBytes: BufferBytes(budget, cores),
	}
	if d.recipe.Zone != "" {
		if spec.Zone, err = calendar.LoadLocation(d.recipe.Zone); err != nil {
			return nil, err
		}
	}
	if spec.Encoding, err = format.NewEncoding(d.recipe.Format, d.data, d.recipe.Options, env.Settings); err != nil {
		return nil, err
	}
	stage, err := commit.Join(d.folder, d.stage)
	if err != nil {
		return nil, ErrUnreachable.Errorf("an executor cannot write to %s: %w", d.folder, err)
	}
	return newJob(spec, storage.LocalStage{Stage: stage}), nil
}

// HandOver completes the files of a share, and returns them in order.
func (j *Job) HandOver(ctx context.Context) (files []File, _ error) {
	if err := j.finishAll(ctx); err != nil {
		return nil, err
	}
	for path, partition := range j.folders {
		for _, f := range partition.files {
			files = append(files, File{path, f.staged, f.rows, f.bytes})
		}
	}
	return files, commit.WriteError(j.LocalStage().Sync())
}

// Leave frees the memory of a share.
func (j *Job) Leave() { j.arena.Release() }

// Adopt takes the files of the shares, in the order of their rows.
func (j *Job) Adopt(files []File) {
	for _, f := range files {
		to := j.folder(f.partition)
		to.files = append(to.files, &file{staged: f.staged, rows: f.rows, bytes: f.bytes})
	}
}
