package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

// partsPerSize is how many parts of an upload have one size. Each such series has parts twice as large as the one before.
const partsPerSize = 1000

// upload is a file on its way to a store. Its bytes gather in a local file for each part, so they take no memory,
// however many files are being written. A part is sent, while the next fills, once it is known not to be the last.
type upload struct {
	stage *uploadStage
	// path is where it is to go.
	path string
	size int64

	// The part that is being filled: its name in the stage's spool, where it starts, and how many come before it.
	part   string
	start  int64
	before int
	// open is the file of that part, during a call of append.
	open *os.File

	begun store.Upload
	// sending, unless it is nil, gives the outcome of the part before.
	sending chan error
}

func (u *upload) partSize() int64 { return store.PartUnit << (u.before / partsPerSize) }

func (u *upload) append(write func(io.Writer) error) error {
	err := write(u)
	return cmp.Or(err, u.closePart())
}

func (u *upload) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		if u.size-u.start == u.partSize() {
			if err := u.sendPart(); err != nil {
				return 0, err
			}
		}
		if err := u.openPart(); err != nil {
			return 0, err
		}
		n, err := u.open.Write(rest[:min(int64(len(rest)), u.start+u.partSize()-u.size)])
		if err != nil {
			return 0, err
		}
		u.size += int64(n)
		rest = rest[n:]
	}
	return len(data), nil
}

func (u *upload) openPart() (err error) {
	if u.open == nil {
		u.open, err = os.OpenFile(u.stage.spool.Path(u.part), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	}
	return err
}

func (u *upload) closePart() error {
	if u.open == nil {
		return nil
	}
	defer func() { u.open = nil }()
	return u.open.Close()
}

// wait returns once no part is being sent.
func (u *upload) wait() error {
	if u.sending == nil {
		return nil
	}
	defer func() { u.sending = nil }()
	return <-u.sending
}

// sendPart starts to send the part that is full, and moves on to the next.
func (u *upload) sendPart() error {
	if err := cmp.Or(u.closePart(), u.wait()); err != nil {
		return err
	}
	name := u.part
	part := store.Part{Number: u.before + 1, Offset: u.start}
	u.part = u.stage.spool.NewName()
	u.start = u.size
	u.before++
	outcome := make(chan error, 1)
	u.sending = outcome
	go func() {
		outcome <- writeError(u.path, parallel.Protect(func() error { return u.send(name, part) }))
	}()
	return nil
}

func (u *upload) send(name string, part store.Part) error {
	s := u.stage
	if u.begun == nil {
		// A cancellation would lose the reply, and with it the means to abort.
		patient, cancel := outlasting(s.ctx)
		defer cancel()
		err := s.storage.request(patient, u.path, func(ctx context.Context) error {
			begun, err := s.storage.store.Begin(ctx, u.path, s.mode())
			if err == nil {
				u.begun = begun
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return s.withPart(name, func(data *io.SectionReader) error {
		return s.storage.request(s.ctx, u.path, func(ctx context.Context) error {
			part.Data = io.NewSectionReader(data, 0, data.Size())
			return u.begun.Add(ctx, part)
		})
	})
}

// complete sends what is left, and makes the file appear.
func (u *upload) complete(ctx context.Context) error {
	s := u.stage
	if err := cmp.Or(u.openPart(), u.closePart()); err != nil { // a file with no bytes has no part yet
		return err
	}
	err := s.withPart(u.part, func(last *io.SectionReader) error {
		if u.begun == nil {
			return s.storage.Put(ctx, u.path, last, s.mode())
		}
		return s.storage.publish(ctx, u.path, u.start, last, func(ctx context.Context, data *io.SectionReader) error {
			return u.begun.Complete(ctx, store.Part{Number: u.before + 1, Offset: u.start, Data: data})
		})
	})
	if err == nil {
		u.begun = nil
	}
	return writeError(u.path, err)
}

// abort leaves no parts in the store, if that can be reached.
func (u *upload) abort(ctx context.Context) {
	_ = u.wait() // the write has failed or is over
	if u.begun != nil {
		_ = u.stage.storage.request(ctx, u.path, u.begun.Abort)
	}
}

// writeError says where an error was met, and gives it a class if it has none.
func writeError(path string, err error) error {
	if named, ok := errors.AsType[*types.Error](err); ok {
		return named.Class.Errorf("%s: %s", path, named.Message)
	}
	if errors.Is(err, fs.ErrExist) {
		return ErrExists.Errorf("%s already exists", path)
	}
	if err == nil {
		return nil
	}
	return commit.WriteError(fmt.Errorf("%s: %w", path, err))
}
