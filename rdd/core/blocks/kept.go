package blocks

import (
	"cmp"
	"errors"
	"slices"
	"sync"
)

// Keeping says where frames may be kept.
type Keeping struct {
	// Owner is as in Resident. MostMemory is the most bytes that may be in memory; 0 sends all to disk.
	Owner      int
	MostMemory int64
	// NoDisk drops what is not in memory. Opening it is then an error.
	NoDisk bool
	// OnEviction, if set, is called when the frames leave memory to make room.
	OnEviction func()
}

// Kept is frames in buckets, in memory for as long as there is room, and after that in a File. It is written by one
// goroutine until Finish, and then read by any number.
type Kept struct {
	Keeping
	store    *Store
	buckets  int
	resident Resident
	frames   []keptFrame
	page     []byte
	finished bool
	// added is set if the store was given the frames. Until then it is never locked, so an eviction may keep frames.
	added bool
	// left is set once the frames are not in memory.
	left bool

	mu   sync.Mutex
	file *File
}

type keptFrame struct {
	bucket int
	data   []byte
}

var errGone = errors.New("it is no longer kept")

// Keep begins some frames. The caller must call Release, whatever happens.
func (s *Store) Keep(buckets int, how Keeping) *Kept {
	k := &Kept{Keeping: how, store: s, buckets: buckets}
	k.resident = Resident{Owner: how.Owner, Arena: s.Budget.NewArena("a shuffle"), Evict: k.evict}
	return k
}

// Append adds a copy of a frame to a bucket.
func (k *Kept) Append(bucket int, frame []byte) error {
	arena, size := k.resident.Arena, (len(frame)+7)&^7
	if !k.left && len(k.page) < size {
		const largestPage = 2 << 20
		more := max(size, int(min(arena.Used(), largestPage)))
		if arena.Used()+int64(more) <= k.MostMemory && k.store.Admits(k.Owner, int64(more)) {
			k.page = arena.Bytes(more)
			k.page = k.page[:cap(k.page)]
		} else if err := k.leaveMemory(); err != nil {
			return err
		} else {
			arena.Release()
		}
	}
	if !k.left {
		k.frames, k.page = append(k.frames, keptFrame{bucket, k.page[:copy(k.page, frame)]}), k.page[size:]
	} else if k.file != nil {
		return k.file.Append(bucket, frame)
	}
	return nil
}

func (k *Kept) leaveMemory() error {
	if !k.NoDisk {
		file, err := k.store.Folder.Create(k.buckets)
		for i := 0; err == nil && i < len(k.frames); i++ {
			err = file.Append(k.frames[i].bucket, k.frames[i].data)
		}
		if err == nil && k.finished {
			err = file.Finish()
		}
		if err != nil {
			file.Remove()
			return err
		}
		k.mu.Lock()
		defer k.mu.Unlock()
		k.file = file
	}
	k.left, k.frames, k.page = true, nil, nil
	return nil
}

func (k *Kept) evict() bool {
	if k.leaveMemory() != nil {
		return false
	} else if k.OnEviction != nil {
		k.OnEviction()
	}
	return true
}

// Finish ends the writing, and returns how many bytes went to disk.
func (k *Kept) Finish() (spilled int64, err error) {
	if k.finished = true; k.file != nil {
		return k.file.Size(), k.file.Finish()
	} else if !k.left {
		slices.SortStableFunc(k.frames, func(a, b keptFrame) int { return cmp.Compare(a.bucket, b.bucket) })
		k.added = true
		k.store.Add(&k.resident)
	}
	return 0, nil
}

// Open returns the frames of the buckets from one up to another, in order.
func (k *Kept) Open(from, to int) (Frames, error) {
	if k.store.Pin(&k.resident) {
		first, _ := slices.BinarySearchFunc(k.frames, from, func(f keptFrame, bucket int) int { return cmp.Compare(f.bucket, bucket) })
		return &memoryReader{k, k.frames[first:], to}, nil
	}
	k.mu.Lock()
	file := k.file
	k.mu.Unlock()
	if file == nil {
		return nil, errGone
	}
	return file.Open(from, to)
}

// OpenChecked is Open for the first bucket, but finds any damage before it gives a frame.
func (k *Kept) OpenChecked() (Frames, error) {
	frames, err := k.Open(0, 1)
	file, onDisk := frames.(*reader)
	if !onDisk {
		return frames, err
	}
	entries := file.entries
	for len(file.entries) > 0 {
		if _, err := file.Next(); err != nil {
			file.Close()
			return nil, err
		}
	}
	file.entries = entries
	return file, nil
}

// Release frees the frames. It may be called on nil, and while others read.
func (k *Kept) Release() {
	if k == nil {
		return
	} else if k.added {
		k.store.Release(&k.resident)
	} else {
		k.resident.Arena.Release()
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.file.Remove()
	k.file = nil
}

type memoryReader struct {
	kept   *Kept
	frames []keptFrame
	to     int
}

func (r *memoryReader) Next() (frame []byte, _ error) {
	if len(r.frames) > 0 && r.frames[0].bucket < r.to {
		frame, r.frames = r.frames[0].data, r.frames[1:]
	}
	return frame, nil
}

func (r *memoryReader) Close() { r.kept.store.Unpin(&r.kept.resident) }
