package blocks

import (
	"bufio"
	"cmp"
	"errors"
	"hash/crc32"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/types"
)

const (
	errFile types.ErrorClass = "SPILL_FAILED"
	// ErrCorrupt tells that a temporary file no longer holds what was written.
	ErrCorrupt                  = errFile + ".CORRUPT"
	errQuota   types.ErrorClass = "SPILL_QUOTA_EXCEEDED"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Quota bounds the bytes that some files hold at once.
type Quota struct {
	Limit int64
	used  atomic.Int64
}

// entry locates and checks a frame.
type entry struct {
	offset                  int64
	size, checksum, records uint32
}

// File is frames in buckets. It is written by one goroutine until Finish, and then read by any number.
//
// A scratch file serves one statement. It loses its name at once, so that no crash leaves it behind, and keeps its
// descriptor and its index. Any other may last long, so it keeps neither: its index becomes a second file.
type File struct {
	name    string
	scratch bool
	quota   *Quota
	faults  *memory.Faults
	size    int64
	buckets int

	data  *os.File
	out   *bufio.Writer
	index [][]entry
}

// Create begins a file that counts against a quota. The caller must call Remove, whatever happens.
func (f *Folder) Create(scratch bool, quota *Quota) (file *File, err error) {
	file = &File{scratch: scratch, quota: quota, faults: f.Faults}
	err = f.Faults.Step()
	if err == nil && scratch {
		file.data, err = os.CreateTemp(f.Parent, "flint-spill-*")
	} else if err == nil {
		file.name, err = f.newName()
		if err == nil {
			file.data, err = os.OpenFile(file.name+".data", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		}
	}
	if err != nil {
		return nil, errFile.Errorf("there is too little memory, and no temporary file can be made: %w", err)
	}
	if scratch {
		_ = os.Remove(file.data.Name()) // where the system refuses, Remove tries again
	}
	f.Faults.CountFiles(1)
	file.out = bufio.NewWriterSize(file.data, 32<<10)
	return file, nil
}

// Name returns the path of the data and of the index, without their extensions.
func (f *File) Name() string { return f.name }

// Finished returns a file of one bucket that was written elsewhere, for reading only.
func Finished(name string) *File { return &File{name: name, buckets: 1} }

// Append adds a frame to a bucket.
func (f *File) Append(bucket int, frame []byte) error {
	if len(frame) > MaxFrame {
		return errFile.Errorf("a record of %s is larger than the limit of %s",
			memory.FormatBytes(int64(len(frame))), memory.FormatBytes(MaxFrame))
	}
	for len(f.index) <= bucket {
		f.index = append(f.index, nil)
	}
	f.index[bucket] = append(f.index[bucket], entry{f.size, uint32(len(frame)), crc32.Checksum(frame, castagnoli), uint32(Records(frame))})
	f.size += int64(len(frame))
	if f.quota.used.Add(int64(len(frame))) > f.quota.Limit {
		return errQuota.Errorf("temporary files hold over %s; raise flint.spill.quota", memory.FormatBytes(f.quota.Limit))
	}
	_, err := f.out.Write(frame)
	return writeError(cmp.Or(err, f.faults.Step()))
}

func writeError(err error) error {
	if err == nil {
		return nil
	}
	return errFile.Errorf("cannot write a temporary file: %w", err)
}

// Finish ends the writing.
func (f *File) Finish() error {
	err := f.out.Flush()
	f.out = nil
	if !f.scratch {
		f.buckets = max(len(f.index), 1)
		err = errors.Join(err, f.data.Close(), os.WriteFile(f.name+".index", encodeIndex(f.index, f.buckets), 0o600))
		f.data, f.index = nil, nil
	}
	return writeError(err)
}

// Remove deletes the file. It may be called on nil.
func (f *File) Remove() {
	if f == nil {
		return
	}
	f.quota.used.Add(-f.size)
	f.faults.CountFiles(-1)
	if f.data != nil {
		_ = f.data.Close()
	}
	if !f.scratch {
		_, _ = os.Remove(f.name+".data"), os.Remove(f.name+".index") // what stays goes with the folder
	} else if runtime.GOOS == "windows" {
		_ = os.Remove(f.data.Name())
	}
}

// Open returns the selected records, in the order in which they were added. The writer of a scratch file may read it
// before Finish. Any error means that the file is of no use.
func (f *File) Open(s Selection) (_ Reader, err error) {
	r := &fileReader{file: f, data: f.data, selection: s}
	if f.scratch {
		r.entries = slices.Concat(f.index[min(s.From, len(f.index)):min(s.To, len(f.index))]...)
		if f.out != nil {
			err = f.out.Flush()
		}
	} else if r.entries, err = readIndex(f.name+".index", f.buckets, s); err == nil {
		r.data, err = os.Open(f.name + ".data")
	}
	if err != nil {
		return nil, readError(err)
	}
	slices.SortFunc(r.entries, func(a, b entry) int { return cmp.Compare(a.offset, b.offset) })
	return r, nil
}

func readError(err error) error {
	if errors.Is(err, ErrCorrupt) {
		return err
	}
	return errFile.Errorf("cannot read a temporary file: %w", err)
}

// buffers spares the collector a buffer for each reader.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

type fileReader struct {
	file      *File
	data      *os.File
	entries   []entry
	selection Selection
	buffer    *[]byte
}

func (r *fileReader) Next() (Block, error) {
	for len(r.entries) > 0 && r.selection.Take > 0 {
		e := r.entries[0]
		r.entries = r.entries[1:]
		if from, to := r.selection.Pass(int(e.records)); from < to {
			frame, err := r.read(e)
			return Block{Frame: frame, From: from, To: to}, err
		}
	}
	return Block{}, nil
}

func (r *fileReader) read(e entry) ([]byte, error) {
	if r.buffer == nil {
		r.buffer = buffers.Get().(*[]byte)
	}
	frame := Aligned(*r.buffer, int(e.size))
	*r.buffer = frame
	if err := cmp.Or(readAt(r.data, frame, e.offset), r.file.faults.Step()); err != nil {
		return nil, readError(err)
	} else if crc32.Checksum(frame, castagnoli) != e.checksum || r.file.faults.Corrupts() {
		return nil, corrupt(r.data)
	}
	return frame, nil
}

func (r *fileReader) Close() {
	if r.buffer != nil {
		buffers.Put(r.buffer)
		r.buffer = nil
	}
	if !r.file.scratch {
		_ = r.data.Close()
	}
}
