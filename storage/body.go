package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"time"

	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/storage/store"
)

// longestSilence is how long a body may give nothing before it is asked for again.
const longestSilence = 15 * time.Second

// body reads a range of a remote file. If a reply breaks off, it asks for the rest.
type body struct {
	ctx     context.Context
	file    File
	traffic *metrics.Traffic
	at, end int64

	reply    io.ReadCloser
	cancel   context.CancelFunc
	watchdog *time.Timer
}

func newBody(ctx context.Context, file File, r Range) *body {
	return &body{ctx: ctx, file: file, traffic: TrafficOf(ctx), at: r.Start, end: r.End}
}

// readRange fills a buffer with one request, if all goes well.
func readRange(ctx context.Context, file File, buffer []byte, offset int64) error {
	b := newBody(ctx, file, Range{offset, offset + int64(len(buffer))})
	defer b.close()
	_, err := io.ReadFull(b, buffer)
	return err
}

func (b *body) Read(buffer []byte) (n int, err error) {
	if b.at == b.end {
		return 0, io.EOF
	}
	buffer = buffer[:min(int64(len(buffer)), b.end-b.at)]
	err = b.file.Storage.retry(b.ctx, func() (err error) {
		n, err = b.readOnce(buffer)
		if err != nil {
			b.close()
		}
		if errors.Is(err, io.EOF) && n == 0 {
			return store.Transient(errors.New("the reply ended early"))
		}
		if n > 0 {
			return nil
		}
		return err
	})
	b.at += int64(n)
	return n, explainChange(err)
}

// readOnce makes a request if none is under way.
func (b *body) readOnce(buffer []byte) (int, error) {
	if b.reply == nil {
		if err := b.open(); err != nil {
			return 0, err
		}
	}
	b.watchdog.Reset(longestSilence)
	n, err := b.reply.Read(buffer)
	isSilent := !b.watchdog.Stop()
	b.traffic.Bytes.Add(int64(n))
	switch {
	case isSilent:
		return n, store.Transient(store.ErrUnreachable.Errorf("a reply stopped for %s", longestSilence))
	case err != nil && !errors.Is(err, io.EOF):
		return n, store.Transient(fmt.Errorf("a reply broke off: %w", err))
	}
	return n, err
}

func (b *body) open() error {
	ctx, cancel := context.WithCancel(b.ctx)
	info := b.file.Info
	info.Path = b.file.Address()
	b.traffic.Requests.Add(1)
	reply, err := b.file.Storage.store.Read(ctx, info, b.at, b.end-b.at)
	if err != nil {
		cancel()
		return err
	}
	b.reply = reply
	b.cancel = cancel
	b.watchdog = time.AfterFunc(longestSilence, cancel)
	return nil
}

func (b *body) close() {
	if b.reply == nil {
		return
	}
	b.watchdog.Stop()
	_ = b.reply.Close() // it was only read
	b.cancel()
	b.reply = nil
}

func explainChange(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return ErrGone.Errorf("it was removed while the statement ran; run it again")
	case errors.Is(err, store.ErrChanged):
		return store.ErrChanged.Errorf("%s", errChanged.Error())
	}
	return err
}

// Download copies a remote file of unknown size. It cannot resume, so after a break it starts again.
func (f File) Download(ctx context.Context, to *os.File) error {
	buffer := make([]byte, 256<<10)
	err := f.Storage.retry(ctx, func() error {
		b := newBody(ctx, f, Range{0, math.MaxInt64})
		defer b.close()
		for size := int64(0); ; {
			n, readErr := b.readOnce(buffer)
			if _, err := to.WriteAt(buffer[:n], size); err != nil {
				return err
			}
			size += int64(n)
			if errors.Is(readErr, io.EOF) && !store.IsTransient(readErr) {
				return to.Truncate(size)
			}
			if readErr != nil {
				return readErr
			}
		}
	})
	return ReadError(f.Path, explainChange(err))
}
