package blocks

import (
	"bufio"
	"cmp"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/flint/flint/internal/codec"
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

var entryCodec = codec.For[entry](codec.NewRules())

// Stored is what it takes to read a finished file, as plain data. The zero Stored has no records.
type Stored struct {
	path string
	// lists locates, for each bucket, the list of its entries. Those lists end the file.
	lists []entry
}

// file is frames in buckets. It is written by one goroutine until finish, and then read by any number.
//
// A scratch file serves one statement. It loses its name at once, so that no crash leaves it behind, and keeps its
// descriptor and its index. Any other may last long, so it keeps neither: it is read as a Stored.
type file struct {
	Stored
	scratch bool
	quota   *Quota
	faults  *memory.Faults
	size    int64

	data  *os.File
	out   *bufio.Writer
	index [][]entry
	// failure is that of out, which takes nothing after it.
	failure error
}

// create begins a file that counts against a quota. The caller must call remove, whatever happens.
func (f *Folder) create(scratch bool, quota *Quota) (*file, error) {
	made := &file{scratch: scratch, quota: quota, faults: f.Faults}
	dir, pattern := f.Parent, "flint-spill-*"
	err := f.Faults.Step()
	if err == nil && !scratch {
		pattern = "*.data"
		dir, err = f.ensure()
	}
	if err == nil {
		made.data, err = os.CreateTemp(dir, pattern)
	}
	if err != nil {
		return nil, errFile.Errorf("there is too little memory, and no temporary file can be made: %w", err)
	}
	made.path = made.data.Name()
	if scratch {
		_ = os.Remove(made.path) // where the system refuses, remove tries again
	}
	f.Faults.CountFiles(1)
	made.out = bufio.NewWriterSize(made.data, 32<<10)
	return made, nil
}

// add appends a frame to a bucket.
func (f *file) add(bucket int, frame []byte) error {
	if len(frame) > MaxFrame {
		return errFile.Errorf("a record of %s is larger than the limit of %s",
			memory.FormatBytes(int64(len(frame))), memory.FormatBytes(MaxFrame))
	}
	for len(f.index) <= bucket {
		f.index = append(f.index, nil)
	}
	f.index[bucket] = append(f.index[bucket], f.write(frame, Records(frame)))
	if f.quota.used.Load() > f.quota.Limit {
		return errQuota.Errorf("temporary files hold over %s; raise flint.spill.quota", memory.FormatBytes(f.quota.Limit))
	}
	return fileError("write", cmp.Or(f.failure, f.faults.Step()))
}

func (f *file) write(data []byte, records int) entry {
	e := entry{f.size, uint32(len(data)), crc32.Checksum(data, castagnoli), uint32(records)}
	f.size += int64(len(data))
	f.quota.used.Add(int64(len(data)))
	_, f.failure = f.out.Write(data)
	return e
}

func fileError(verb string, err error) error {
	if err == nil {
		return nil
	}
	return errFile.Errorf("cannot %s a temporary file: %w", verb, err)
}

func (f *file) finish() error {
	defer func() { f.out = nil }()
	if f.scratch {
		return fileError("write", f.out.Flush())
	}
	for _, entries := range f.index {
		list, n, _ := entryCodec.Append(nil, entries, math.MaxInt) // they are only numbers
		f.lists = append(f.lists, f.write(list, n))
	}
	f.index = nil
	return fileError("write", errors.Join(f.out.Flush(), f.data.Close()))
}

// remove deletes the file. It may be called on nil.
func (f *file) remove() {
	if f == nil {
		return
	}
	f.quota.used.Add(-f.size)
	f.faults.CountFiles(-1)
	_ = f.data.Close() // finish may have
	if !f.scratch || runtime.GOOS == "windows" {
		_ = os.Remove(f.path) // what stays goes with the folder
	}
}

// Open returns the selected records, in the order in which they were added.
func (s Stored) Open(selection Selection) Reader { return (&file{Stored: s}).open(selection) }

// open lets the writer of a scratch file read it before finish. Any error means that the file is of no use.
func (f *file) open(s Selection) Reader {
	r := &fileReader{file: f, data: f.data, selection: s}
	if f.scratch {
		r.entries = slices.Concat(within(f.index, s)...)
		if f.out != nil {
			r.err = fileError("read", f.out.Flush())
		}
	} else if f.path != "" {
		r.err = r.load(within(f.lists, s))
	}
	slices.SortFunc(r.entries, func(a, b entry) int { return cmp.Compare(a.offset, b.offset) })
	return r
}

// within returns the elements for the selected buckets. There are none for the empty buckets at the end.
func within[T any](byBucket []T, s Selection) []T {
	return byBucket[min(s.From, len(byBucket)):min(s.To, len(byBucket))]
}

// buffers spares the collector a buffer for each reader.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

type fileReader struct {
	file      *file
	data      *os.File
	entries   []entry
	selection Selection
	buffer    *[]byte
	err       error
}

// load opens a file that keeps no descriptor, and reads some lists of entries.
func (r *fileReader) load(lists []entry) (err error) {
	r.data, err = os.Open(r.file.path)
	if err != nil {
		return fileError("read", err)
	}
	for _, e := range lists {
		list, err := r.read(e)
		if err != nil {
			return err
		}
		entries := make([]entry, e.records)
		_ = entryCodec.Read(entries, list) // the checksum has vouched for it
		r.entries = append(r.entries, entries...)
	}
	return nil
}

func (r *fileReader) Next() (Block, error) {
	for r.err == nil && len(r.entries) > 0 && r.selection.Take > 0 {
		e := r.entries[0]
		r.entries = r.entries[1:]
		if from, to := r.selection.Pass(int(e.records)); from < to {
			frame, err := r.read(e)
			return Block{Frame: frame, From: from, To: to}, err
		}
	}
	return Block{}, r.err
}

func (r *fileReader) read(e entry) ([]byte, error) {
	if r.buffer == nil {
		r.buffer = buffers.Get().(*[]byte)
	}
	frame := Aligned(*r.buffer, int(e.size))
	*r.buffer = frame
	_, err := r.data.ReadAt(frame, e.offset)
	if err = cmp.Or(err, r.file.faults.Step()); err != nil && !errors.Is(err, io.EOF) {
		return nil, fileError("read", err)
	} else if err != nil || crc32.Checksum(frame, castagnoli) != e.checksum || r.file.faults.Corrupts() {
		return nil, ErrCorrupt.Errorf("%s is corrupt", r.file.path)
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
