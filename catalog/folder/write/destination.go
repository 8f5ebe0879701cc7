package write

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/commit"
)

// maxLinks is as many as Linux follows.
const maxLinks = 40

// Destination is where the path of a single file leads.
type Destination struct {
	// Path is not a link, unless IsStream is set. Nothing need be there yet.
	Path string
	// IsStream is set for what is written into, and never replaced: a pipe, a device or an open descriptor.
	IsStream bool
}

// FindDestination returns where an absolute path leads, if the storage allows that.
func FindDestination(in *storage.Storage, path string) (Destination, error) {
	if !in.IsLocal() {
		if storage.Dir(path) == path {
			return Destination{}, commit.ErrWrite.Errorf("%s is a bucket, where a file is needed", path)
		}
		return Destination{Path: path}, nil
	}
	to, err := followLinks(path)
	if err != nil {
		return to, err
	}
	return to, in.Allow(to.Path)
}

// followLinks goes on even to a file that does not exist.
func followLinks(path string) (Destination, error) {
	for range maxLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder)
		if err != nil { // the write makes the folder, or says why it cannot
			return Destination{Path: filepath.Clean(path)}, nil
		}
		path = filepath.Join(folder, name)
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return Destination{Path: path}, nil
		case err != nil:
			return Destination{}, commit.WriteError(err)
		case holdsDescriptors(folder) || info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0:
			return Destination{Path: path, IsStream: true}, nil
		case info.Mode()&(fs.ModeSocket|fs.ModeDevice) != 0:
			return Destination{}, commit.ErrWrite.Errorf("%s is a socket or a disk, where a file is needed", path)
		case info.Mode()&fs.ModeSymlink == 0:
			return Destination{Path: path}, nil
		}
		path, err = os.Readlink(path)
		if err != nil {
			return Destination{}, commit.WriteError(err)
		}
		if !filepath.IsAbs(path) {
			path = folder + string(filepath.Separator) + path // Join would drop a .. that follows a link
		}
	}
	return Destination{}, commit.ErrWrite.Errorf("%s is in a loop of links", path)
}

// holdsDescriptors reports whether a folder is the one that /dev/stdout leads into.
func holdsDescriptors(folder string) bool {
	return folder == "/dev/fd" || strings.HasPrefix(folder, "/proc/") && filepath.Base(folder) == "fd"
}

// Send completes the job's one file, and copies it into a stream. It is called in place of Commit.
func (j *Job) Send(ctx context.Context, stream string) error {
	moves, err := j.finishFiles(ctx)
	if err != nil {
		return err
	}
	in, err := os.Open(j.LocalStage().Path(moves[0].From))
	if err != nil {
		return commit.WriteError(err)
	}
	defer func() { _ = in.Close() }()
	out, err := openStream(ctx, stream)
	if err != nil {
		return commit.WriteError(err)
	}
	stop := context.AfterFunc(ctx, func() { _ = out.SetWriteDeadline(time.Now()) }) // only a pipe has one, or blocks
	defer stop()
	_, err = io.Copy(out, in)
	if err != nil {
		err = cmp.Or(ctx.Err(), err)
	}
	return commit.WriteError(cmp.Or(err, out.Close()))
}

// openStream polls until a pipe has a reader, because a call that blocks could not be cancelled.
func openStream(ctx context.Context, path string) (*os.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Mode()&fs.ModeNamedPipe == 0 {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	for {
		if out, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0); !errors.Is(err, syscall.ENXIO) {
			return out, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}
