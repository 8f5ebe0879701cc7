package blocks

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"github.com/flint/flint/internal/memory"
)

// Keeping says where records may be kept.
type Keeping struct {
	// Owner is as in Resident. MostMemory is the most bytes that may be in memory; 0 sends all to disk.
	Owner      int
	MostMemory int64
	// NoDisk drops what is not in memory. Opening it is then an error.
	NoDisk bool
	// Scratch is as in File. Quota is by default the store's.
	Scratch bool
	Quota   *Quota
	// Compression is for live records, once they are encoded.
	Compression Compression
	// OnEviction, if set, is called when the records leave memory to make room; and OnSpill, with all that goes to disk.
	OnEviction func()
	OnSpill    func(bytes int64)
}

// Kept is records in buckets, in memory for as long as there is room, and after that in a File. It is written by one
// goroutine until Finish, and then read by any number.
type Kept struct {
	Keeping
	store    *Store
	resident Resident
	runs     []run
	page     []byte
	finished bool
	// added is set if the store was given the records. Until then it is never locked, so an eviction may keep records.
	added bool
	// left is set once the records are not in memory.
	left bool

	mu   sync.Mutex
	file *File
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
	k := &Kept{Keeping: how, store: s}
	k.resident = Resident{Owner: how.Owner, Arena: s.Budget.NewArena("a shuffle"), Evict: k.evict}
	return k
}

// Room returns the arena for so many more bytes of records, or nil if all records now go to disk.
func (k *Kept) Room(bytes int64) (*memory.Arena, error) {
	arena := k.resident.Arena
	if k.left {
		return nil, nil
	} else if k.MostMemory > 0 && arena.Used()+bytes <= k.MostMemory && k.store.Admits(k.Owner, bytes) {
		return arena, nil
	}
	err := k.leaveMemory()
	arena.Release()
	return nil, err
}

// Append adds a copy of a frame to a bucket.
func (k *Kept) Append(bucket int, frame []byte) error {
	const largestPage = 2 << 20
	size := (len(frame) + 7) &^ 7
	if len(k.page) < size {
		more := max(size, int(min(k.resident.Arena.Used(), largestPage)))
		arena, err := k.Room(int64(more))
		if arena == nil {
			return cmp.Or(err, k.write(k.file, run{bucket: bucket, frame: frame}))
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
		return k.write(k.file, r)
	}
	k.runs = append(k.runs, r)
	return nil
}

var packers = sync.Pool{New: func() any { return new(Packer) }}

// write adds a frame for each bucket of a run to a file, if there is one.
func (k *Kept) write(file *File, r run) error {
	packer := packers.Get().(*Packer)
	defer packers.Put(packer)
	for bucket := r.bucket; file != nil && bucket < r.end(); bucket++ {
		block := r.block(bucket, bucket+1, k.Compression)
		if block.From == block.To {
			continue
		}
		block, err := packer.Encode(block)
		if err == nil {
			err = file.Append(bucket, block.Frame)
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
		file, err := k.store.Folder.Create(k.Scratch, cmp.Or(k.Quota, &k.store.Quota))
		for i := 0; err == nil && i < len(k.runs); i++ {
			err = k.write(file, k.runs[i])
		}
		if err == nil && k.finished {
			err = file.Finish()
		}
		if err != nil {
			file.Remove()
			return err
		}
		k.mu.Lock()
		k.file = file
		k.mu.Unlock()
	}
	k.left = true
	k.runs, k.page = nil, nil
	return nil
}

func (k *Kept) evict() bool {
	err := k.leaveMemory()
	if err == nil && k.OnEviction != nil {
		k.OnEviction()
	}
	return err == nil
}

// Finish ends the writing, and returns the most bytes that were in memory.
func (k *Kept) Finish() (peak int64, err error) {
	peak = k.resident.Arena.Peak()
	k.finished = true
	if k.file != nil {
		return peak, k.file.Finish()
	} else if !k.left {
		slices.SortStableFunc(k.runs, func(a, b run) int { return a.bucket - b.bucket })
		k.added = true
		k.store.Add(&k.resident)
	}
	return peak, nil
}

// Pin keeps finished records in memory until Unpin, or reports that they are not there.
func (k *Kept) Pin() bool { return k.store.Pin(&k.resident) }

// Unpin undoes a Pin that succeeded.
func (k *Kept) Unpin() { k.store.Unpin(&k.resident) }

// Open returns the selected records. Those of one bucket, and those that were added live, come in the order in which
// they were added, whether they are in memory or not.
func (k *Kept) Open(s Selection) (Reader, error) {
	if s.From < 0 || s.From > s.To || s.Skip < 0 {
		return nil, errFile.Errorf("there are no buckets %d to %d", s.From, s.To)
	} else if k.Pin() {
		first := sort.Search(len(k.runs), func(i int) bool { return k.runs[i].end() > s.From })
		return &memoryReader{k, k.runs[first:], s}, nil
	}
	k.mu.Lock()
	file := k.file
	k.mu.Unlock()
	if file == nil {
		return nil, errGone
	}
	return file.Open(s)
}

// Check reads what is on disk of the first bucket, to find any damage before a record is passed on.
func (k *Kept) Check() error {
	reader, err := k.Open(Buckets(0, 1))
	if err != nil {
		return err
	}
	defer reader.Close()
	for {
		if block, err := reader.Next(); block.IsEnd() || err != nil {
			return err
		}
	}
}

// Release frees the records. It may be called on nil, and while others read.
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
