package blocks

import (
	"cmp"
	"container/list"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/flint/flint/internal/memory"
)

// Keeping says where records may be kept.
type Keeping struct {
	// Owner, unless it is 0, names the RDD whose cached partition this is.
	// MostMemory is the most bytes that may be in memory; 0 sends all to disk.
	Owner      int
	MostMemory int64
	// NoDisk drops what is not in memory. Opening it is then an error.
	NoDisk bool
	// Scratch is for records that serve one statement. Quota is by default the store's.
	Scratch bool
	Quota   *Quota
	// Compression is for live records, once they are encoded.
	Compression Compression
	// OnEviction, if set, is called when the records leave memory to make room; and OnSpill, with all that goes to disk.
	OnEviction func()
	OnSpill    func(bytes int64)
}

// Kept is records in buckets, in memory for as long as there is room, and after that in a file. It is written by one
// goroutine until Finish, and then read by any number.
type Kept struct {
	Keeping
	store    *Store
	arena    *memory.Arena
	runs     []run
	page     []byte
	finished bool
	// left is set once the records are not in memory.
	left bool
	file atomic.Pointer[file]

	// The store's lock guards the rest. place is set while finished records are in memory.
	place    *list.Element
	pins     int
	released bool
}

// run is a frame in one bucket, or live records in several: those of bucket+i go from starts[i] up to starts[i+1].
type run struct {
	bucket int
	frame  []byte
	live   Live
	starts []int32
}

func (r run) end() int { return r.bucket + max(len(r.starts)-1, 1) }

// block returns the run's records in some buckets, of which it has at least one.
func (r run) block(from, to int, compression Compression) Block {
	if r.live == nil {
		return Block{Frame: r.frame, To: Records(r.frame)}
	}
	start := func(bucket int) int { return int(r.starts[min(max(bucket, r.bucket), r.end())-r.bucket]) }
	return Block{Live: r.live, From: start(from), To: start(to), compression: compression}
}

var errGone = errFile.Errorf("the records are no longer kept")

// Keep begins some records. The caller must call Release, whatever happens.
func (s *Store) Keep(how Keeping) *Kept {
	return &Kept{Keeping: how, store: s, arena: s.Budget.NewArena("a shuffle or a cache")}
}

// Room returns the arena for so many more bytes of records, or nil if all records now go to disk.
func (k *Kept) Room(bytes int64) (*memory.Arena, error) {
	if k.left {
		return nil, nil
	} else if k.MostMemory > 0 && k.arena.Used()+bytes <= k.MostMemory && k.store.admits(k.Owner, bytes) {
		return k.arena, nil
	}
	err := k.leaveMemory()
	k.arena.Release()
	return nil, err
}

// Append adds a copy of a frame to a bucket.
func (k *Kept) Append(bucket int, frame []byte) error {
	const largestPage = 2 << 20
	size := (len(frame) + 7) &^ 7
	if len(k.page) < size {
		more := max(size, int(min(k.arena.Used(), largestPage)))
		arena, err := k.Room(int64(more))
		if arena == nil {
			return cmp.Or(err, k.write(k.file.Load(), run{bucket: bucket, frame: frame}))
		}
		k.page = arena.Bytes(more)
		k.page = k.page[:cap(k.page)]
	}
	k.runs = append(k.runs, run{bucket: bucket, frame: k.page[:copy(k.page, frame)]})
	k.page = k.page[size:]
	return nil
}

// AppendLive adds records to the buckets from one on. Any other run must have the same buckets, or none of them. The
// records lie in the arena that Room has just returned or, if that was nil, are needed only during the call.
func (k *Kept) AppendLive(bucket int, starts []int32, records Live) error {
	r := run{bucket: bucket, live: records, starts: starts}
	if k.left {
		return k.write(k.file.Load(), r)
	}
	k.runs = append(k.runs, r)
	return nil
}

var packers = sync.Pool{New: func() any { return new(Packer) }}

// write adds a frame for each bucket of a run to a file, if there is one.
func (k *Kept) write(file *file, r run) error {
	packer := packers.Get().(*Packer)
	defer packers.Put(packer)
	for bucket := r.bucket; file != nil && bucket < r.end(); bucket++ {
		block := r.block(bucket, bucket+1, k.Compression)
		if block.From == block.To {
			continue
		}
		block, err := packer.Encode(block)
		if err == nil {
			err = file.add(bucket, block.Frame)
		}
		if err != nil {
			return err
		} else if k.OnSpill != nil {
			k.OnSpill(int64(len(block.Frame)))
		}
	}
	return nil
}

func (k *Kept) leaveMemory() error {
	if !k.NoDisk {
		file, err := k.store.Folder.create(k.Scratch, cmp.Or(k.Quota, &k.store.Quota))
		for i := 0; err == nil && i < len(k.runs); i++ {
			err = k.write(file, k.runs[i])
		}
		if err == nil && k.finished {
			err = file.finish()
		}
		if err != nil {
			file.remove()
			return err
		}
		k.file.Store(file)
	}
	k.left = true
	k.runs, k.page = nil, nil
	return nil
}

// Peak returns the most bytes that have been in memory.
func (k *Kept) Peak() int64 { return k.arena.Peak() }

// Finish ends the writing.
func (k *Kept) Finish() error {
	k.finished = true
	if file := k.file.Load(); file != nil {
		return file.finish()
	} else if !k.left {
		slices.SortStableFunc(k.runs, func(a, b run) int { return a.bucket - b.bucket })
		k.store.add(k)
	}
	return nil
}

// Open returns the selected records. Those of one bucket, and those that were added live, come in the order in which
// they were added, whether they are in memory or not. It may be called on nil.
func (k *Kept) Open(s Selection) Reader {
	if k == nil {
		return Failed{errGone}
	} else if s.From < 0 || s.From > s.To || s.Skip < 0 {
		return Failed{errFile.Errorf("there are no buckets %d to %d", s.From, s.To)}
	} else if k.Pin() {
		first := sort.Search(len(k.runs), func(i int) bool { return k.runs[i].end() > s.From })
		return &memoryReader{k, k.runs[first:], s}
	} else if file := k.file.Load(); file != nil {
		return file.open(s)
	}
	return Failed{errGone}
}

// Stored returns the finished records that are on disk, for any process to read until they are released.
func (k *Kept) Stored() Stored { return cmp.Or(k.file.Load(), &file{}).Stored }

type memoryReader struct {
	kept      *Kept
	runs      []run
	selection Selection
}

func (r *memoryReader) Next() (Block, error) {
	s := &r.selection
	for len(r.runs) > 0 && r.runs[0].bucket < s.To && s.Take > 0 {
		block := r.runs[0].block(s.From, s.To, r.kept.Compression)
		r.runs = r.runs[1:]
		if from, to := s.Pass(block.To - block.From); from < to {
			block.From, block.To = block.From+from, block.From+to
			return block, nil
		}
	}
	return Block{}, nil
}

func (r *memoryReader) Close() { r.kept.Unpin() }
