package memory

import (
	"cmp"
	"hash/crc32"
	"os"
	"runtime"
	"sync/atomic"

	"github.com/flint/flint/types"
)

const (
	errSpill types.ErrorClass = "SPILL_FAILED"
	// ErrCorrupt tells that a temporary file no longer holds what was written.
	ErrCorrupt                    = errSpill + ".CORRUPT"
	errDiskQuota types.ErrorClass = "SPILL_QUOTA_EXCEEDED"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Disk is where the temporary files of one query go. It is safe for concurrent use.
type Disk struct {
	// Dir is the folder; "" is the system's. Quota is the most bytes that may be there at once.
	Dir    string
	Quota  int64
	Faults *Faults
	used   atomic.Int64
}

// File is a temporary file that only its owner can read. One goroutine appends to it, and then any number read.
type File struct {
	disk *Disk
	file *os.File
	size int64
}

// Extent locates and checks what one Append wrote.
type Extent struct {
	Offset   int64
	Size     uint32
	checksum uint32
}

// NewFile creates a file, and where the system allows, takes its name away at once: no crash can leave it behind.
func (d *Disk) NewFile() (*File, error) {
	var file *os.File
	err := d.Faults.step()
	if err == nil {
		file, err = os.CreateTemp(d.Dir, "flint-spill-*")
	}
	if err != nil {
		return nil, errSpill.Errorf("the query needs more memory than it may have, and cannot spill: %w", err)
	}
	_ = os.Remove(file.Name()) // Close tries again
	d.Faults.countFiles(1)
	return &File{disk: d, file: file}, nil
}

// Append adds data at the end.
func (f *File) Append(data []byte) (Extent, error) {
	extent := Extent{f.size, uint32(len(data)), crc32.Checksum(data, castagnoli)}
	if f.size += int64(len(data)); f.disk.used.Add(int64(len(data))) > f.disk.Quota {
		return extent, errDiskQuota.Errorf("the query has spilled over %s; raise flint.spill.quota", FormatBytes(f.disk.Quota))
	}
	_, err := f.file.WriteAt(data, extent.Offset)
	if err = cmp.Or(err, f.disk.Faults.step()); err != nil {
		return extent, errSpill.Errorf("cannot spill: %w", err)
	}
	return extent, nil
}

// Read fills a buffer, of the extent's size, with what was written there.
func (f *File) Read(extent Extent, buffer []byte) error {
	_, err := f.file.ReadAt(buffer, extent.Offset)
	if err = cmp.Or(err, f.disk.Faults.step()); err != nil {
		return errSpill.Errorf("cannot read spilled rows back: %w", err)
	}
	if crc32.Checksum(buffer, castagnoli) != extent.checksum || f.disk.Faults.corrupts() {
		return ErrCorrupt.Errorf("the rows spilled to %s are corrupt", f.file.Name())
	}
	return nil
}

// Close deletes the file. What it held is no longer wanted, so nothing can go wrong that matters.
func (f *File) Close() {
	if f != nil {
		f.disk.used.Add(-f.size)
		f.disk.Faults.countFiles(-1)
		_ = f.file.Close()
		if runtime.GOOS == "windows" {
			_ = os.Remove(f.file.Name())
		}
	}
}
