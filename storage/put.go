package storage

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"

	"github.com/flint/flint/storage/store"
)

// Put writes a small file. With store.IfAbsent, the error is fs.ErrExist if another write came first.
func (s *Storage) Put(ctx context.Context, path string, data *io.SectionReader, mode store.Mode) error {
	return s.publish(ctx, path, 0, data, func(ctx context.Context, data *io.SectionReader) error {
		return s.store.Put(ctx, path, data, mode)
	})
}

// publish makes the request that sends the end of a file, from an offset on. If a reply is lost, the next try may fail
// only because the first did not. So the file is then read back.
func (s *Storage) publish(ctx context.Context, path string, offset int64, last *io.SectionReader,
	send func(context.Context, *io.SectionReader) error) error {
	tries := 0
	err := s.request(ctx, path, func(ctx context.Context) error {
		tries++
		return send(ctx, io.NewSectionReader(last, 0, last.Size()))
	})
	if tries == 1 || !errors.Is(err, fs.ErrExist) && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	isOwn, checkErr := s.endsWith(ctx, path, offset, last)
	if isOwn {
		return nil
	}
	return cmp.Or(checkErr, err)
}

func (s *Storage) endsWith(ctx context.Context, path string, offset int64, last *io.SectionReader) (bool, error) {
	info, err := s.Stat(ctx, path)
	if isAbsent(err) || err == nil && info.Size != offset+last.Size() {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	stored := newBody(ctx, s.fileOf(info, nil), Range{offset, info.Size})
	defer stored.close()
	theirs, ours := sha256.New(), sha256.New()
	if _, err := io.Copy(theirs, stored); err != nil {
		return false, err
	}
	_, err = io.Copy(ours, io.NewSectionReader(last, 0, last.Size()))
	return err == nil && bytes.Equal(theirs.Sum(nil), ours.Sum(nil)), err
}
