package blocks

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"

	"github.com/flint/flint/internal/memory"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// The index has, for each bucket and then for the end, the position of its first entry; and then the entries. A record
// of either kind is three words, of which the last holds its checksum.
const recordBytes = 24

type entry struct {
	offset         int64
	size, checksum uint32
	bucket         int
}

func appendRecord(index []byte, a, b uint64) []byte {
	index = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(index, a), b)
	return binary.LittleEndian.AppendUint64(index, uint64(crc32.Checksum(index[len(index)-16:], castagnoli))+1)
}

// File is an output. It is written by one goroutine until Finish, and then read by any number.
type File struct {
	folder  *Folder
	name    string
	buckets int
	size    int64

	data    *os.File
	out     *bufio.Writer
	entries []entry
}

// Create begins a file. The caller must call Remove, whatever happens.
func (f *Folder) Create(buckets int) (*File, error) {
	name, err := f.newName()
	if err != nil {
		return nil, err
	}
	data, err := os.OpenFile(name+".data", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, errWrite.Errorf("cannot write a temporary file: %w", err)
	}
	return &File{folder: f, name: name, buckets: buckets, data: data, out: bufio.NewWriterSize(data, 32<<10)}, nil
}

// Name returns the path of the two files, without their extensions.
func (f *File) Name() string { return f.name }

// Finished returns a file that was written elsewhere, for reading only.
func Finished(name string, buckets int) *File { return &File{name: name, buckets: buckets} }

// Size returns the bytes of the frames.
func (f *File) Size() int64 { return f.size }

// Append adds a frame to a bucket.
func (f *File) Append(bucket int, frame []byte) error {
	if len(frame) > MaxFrame {
		return errWrite.Errorf("a record of %s is larger than the limit of %s",
			memory.FormatBytes(int64(len(frame))), memory.FormatBytes(MaxFrame))
	}
	f.entries = append(f.entries, entry{f.size, uint32(len(frame)), crc32.Checksum(frame, castagnoli), bucket})
	if f.size += int64(len(frame)); f.folder.used.Add(int64(len(frame))) > f.folder.Quota {
		return errQuota.Errorf("temporary files hold over %s; raise flint.spill.quota", memory.FormatBytes(f.folder.Quota))
	}
	if _, err := f.out.Write(frame); err != nil {
		return errWrite.Errorf("cannot write a temporary file: %w", err)
	}
	return nil
}

// Finish writes the index.
func (f *File) Finish() error {
	slices.SortStableFunc(f.entries, func(a, b entry) int { return cmp.Compare(a.bucket, b.bucket) })
	index, first := make([]byte, 0, recordBytes*(f.buckets+1+len(f.entries))), 0
	for bucket := range f.buckets + 1 {
		for first < len(f.entries) && f.entries[first].bucket < bucket {
			first++
		}
		index = appendRecord(index, uint64(first), uint64(bucket))
	}
	for _, e := range f.entries {
		index = appendRecord(index, uint64(e.offset), uint64(e.size)<<32|uint64(e.checksum))
	}
	err := errors.Join(f.out.Flush(), f.data.Close(), os.WriteFile(f.name+".index", index, 0o600))
	if f.data, f.out, f.entries = nil, nil, nil; err != nil {
		return errWrite.Errorf("cannot write a temporary file: %w", err)
	}
	return nil
}

// Remove deletes the files. It may be called on nil, and while others read.
func (f *File) Remove() {
	if f == nil {
		return
	} else if f.data != nil {
		_ = f.data.Close()
	}
	f.folder.used.Add(-f.size)
	_, _ = os.Remove(f.name+".data"), os.Remove(f.name+".index") // what stays goes with the folder
}

// Frames is a stream of frames.
type Frames interface {
	// Next returns a frame, aligned to 8 and as a loan until the next call; at the end, nil.
	Next() ([]byte, error)
	Close()
}

// reader is the frames of some buckets.
type reader struct {
	data    *os.File
	entries []entry
	buffer  []byte
}

// Open returns the frames of the buckets from one up to another, in order. Any error means that the file is of no use.
func (f *File) Open(from, to int) (Frames, error) {
	if from < 0 || from > to || to > f.buckets {
		return nil, fmt.Errorf("there are no buckets %d to %d", from, to)
	}
	index, err := os.Open(f.name + ".index")
	if err != nil {
		return nil, err
	}
	defer func() { _ = index.Close() }()
	firsts, err := readRecords(index, from, to-from+1)
	if err != nil {
		return nil, err
	}
	first, end := int(firsts[0].offset), int(firsts[to-from].offset)
	r := &reader{}
	if r.entries, err = readRecords(index, f.buckets+1+first, end-first); err != nil {
		return nil, err
	}
	if r.data, err = os.Open(f.name + ".data"); err != nil {
		return nil, err
	}
	return r, nil
}

func readRecords(index *os.File, first, n int) ([]entry, error) {
	raw, entries := make([]byte, max(n, 0)*recordBytes), make([]entry, 0, max(n, 0))
	if _, err := index.ReadAt(raw, int64(first)*recordBytes); err != nil {
		return nil, damage(index, err)
	}
	for record := range slices.Chunk(raw, recordBytes) {
		a, b := binary.LittleEndian.Uint64(record), binary.LittleEndian.Uint64(record[8:])
		if binary.LittleEndian.Uint64(record[16:]) != uint64(crc32.Checksum(record[:16], castagnoli))+1 {
			return nil, damage(index, nil)
		}
		entries = append(entries, entry{offset: int64(a), size: uint32(b >> 32), checksum: uint32(b)})
	}
	return entries, nil
}

func damage(file *os.File, err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return fmt.Errorf("%s is corrupt", file.Name())
	}
	return err
}

func (r *reader) Next() ([]byte, error) {
	if len(r.entries) == 0 {
		return nil, nil
	}
	e := r.entries[0]
	r.entries, r.buffer = r.entries[1:], Aligned(r.buffer, int(e.size))
	if _, err := r.data.ReadAt(r.buffer, e.offset); err != nil || crc32.Checksum(r.buffer, castagnoli) != e.checksum {
		return nil, damage(r.data, err)
	}
	return r.buffer, nil
}

func (r *reader) Close() { _ = r.data.Close() }

// Aligned returns n bytes that are aligned to 8, in a buffer from an earlier call if that has room.
func Aligned(buffer []byte, n int) []byte {
	if buffer == nil || cap(buffer) < n {
		buffer = (*memory.Arena)(nil).Bytes(n + n/4 + 8)
	}
	return buffer[:n]
}
