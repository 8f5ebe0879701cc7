package storage

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/flint/flint/internal/memory"
)

const (
	// A scan holds at most 1/windowShare of the memory limit in fetched parts, and at most widestWindow.
	windowShare  = 6
	widestWindow = 256 << 20
	// mostRequestsAhead bounds the connections of a scan.
	mostRequestsAhead = 64
	// largestEarlyPart is the most that is fetched whole for a scan that may need only its first rows.
	largestEarlyPart = 16 << 20
)

// Pace says how sure a scan is to read the parts after those that it has begun.
type Pace uint8

const (
	// Eager is for a scan that reads them all.
	Eager Pace = iota
	// Cautious is for one that may stop early. It looks as far ahead as it has come.
	Cautious
	// NotAhead is for one that shares its parts with other processes.
	NotAhead
)

// ReadAhead fetches the parts of one scan before its readers come to them, within the budget. A part that there is no
// room for is left to its reader, which streams it. It is safe for concurrent use, and nil fetches nothing.
type ReadAhead struct {
	// Excludes, which may be set before the first use, reports whether a part has turned out not to be needed.
	Excludes func(part int) bool

	ctx    context.Context
	parts  []Part
	pace   Pace
	window int64

	mu    sync.Mutex
	arena *memory.Arena
	// waiting has the fetches that no reader has come to yet, and requests counts theirs.
	waiting  map[int]*fetch
	requests int
	// seen marks the parts that were fetched or passed.
	seen              []bool
	cursors, finished int
}

// NewReadAhead returns one that holds nothing while it has no cursor.
func NewReadAhead(ctx context.Context, parts []Part, budget *memory.Budget, pace Pace) *ReadAhead {
	return &ReadAhead{
		ctx: ctx, parts: parts, pace: pace, window: min(budget.Limit()/windowShare, widestWindow),
		arena: budget.NewArena("reading ahead"), waiting: map[int]*fetch{}, seen: make([]bool, len(parts)),
	}
}

// begin starts to fetch a part, or returns nil if that would leave less than so much room in the budget.
func (a *ReadAhead) begin(part int, spare int64) *fetch {
	f := &fetch{file: a.parts[part].File, requests: a.parts[part].requests()}
	size := bytesOf(f.requests)
	isTooLarge := size > a.window/2 || a.pace == Cautious && a.finished == 0 && size > largestEarlyPart
	// An arena may round each buffer up to twice its size.
	if size == 0 || isTooLarge || spare > 0 && !a.arena.Budget().HasRoom(2*size+spare) ||
		!a.arena.Fits(2*size+16*int64(len(f.requests))) {
		return nil
	}
	defer a.arena.Settle()
	for _, r := range f.requests {
		f.buffers = append(f.buffers, a.arena.Bytes(int(r.size())))
	}
	f.start(a.ctx)
	return f
}

// take returns the fetch of a part, if it has one or can have one, and looks ahead from there.
func (a *ReadAhead) take(part int) *fetch {
	a.mu.Lock()
	defer a.mu.Unlock()
	f := a.claim(part)
	if f == nil {
		f = a.begin(part, 0)
	}
	a.lookAhead(part + 1)
	return f
}

func (a *ReadAhead) claim(part int) *fetch {
	a.seen[part] = true
	f := a.waiting[part]
	if f != nil {
		delete(a.waiting, part)
		a.requests -= len(f.requests)
	}
	return f
}

func (a *ReadAhead) lookAhead(from int) {
	reach := 2 * mostRequestsAhead
	switch a.pace {
	case Cautious:
		reach = min(reach, a.finished/2)
	case NotAhead:
		reach = 0
	}
	for part := from; part < min(from+reach, len(a.parts)); part++ {
		if a.requests >= mostRequestsAhead || a.arena.Used()+bytesOf(a.parts[part].Ranges) > a.window {
			return
		}
		if a.seen[part] || a.Excludes != nil && a.Excludes(part) {
			continue
		}
		f := a.begin(part, a.window)
		if f == nil {
			return
		}
		a.seen[part] = true
		a.waiting[part] = f
		a.requests += len(f.requests)
	}
}

// drop ends a fetch that has been claimed, and frees it. The lock must not be held.
func (a *ReadAhead) drop(f *fetch) {
	if f == nil {
		return
	}
	f.cancel()
	<-f.done
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, buffer := range f.buffers {
		memory.Free(a.arena, buffer)
	}
}

type cursorKey struct{}

// Cursor is the part that one reader is in. It serves one goroutine, and the nil Cursor has nothing.
type Cursor struct {
	ahead   *ReadAhead
	part    Part
	fetched *fetch
}

// NewCursor returns a cursor, and a context under which files that are opened read from it. The caller must call Close.
func (a *ReadAhead) NewCursor(ctx context.Context) (*Cursor, context.Context) {
	if a == nil {
		return nil, ctx
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.cursors++
	c := &Cursor{ahead: a}
	return c, context.WithValue(Counting(ctx, TrafficOf(a.ctx)), cursorKey{}, c)
}

// MoveTo returns once a part is at hand. It blocks only inside wait, so that its core can go to others.
func (c *Cursor) MoveTo(ctx context.Context, part int, wait func(block func()) error) error {
	c.leave()
	c.part = c.ahead.parts[part]
	c.fetched = c.ahead.take(part)
	if c.fetched == nil {
		return nil
	}
	select {
	case <-c.fetched.done:
	default:
		err := wait(func() {
			defer TrafficOf(c.ahead.ctx).Waited(time.Now())
			select {
			case <-c.fetched.done:
			case <-ctx.Done():
			}
		})
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
	}
	err := c.fetched.err
	if errors.Is(err, ErrGone) { // the reader finds that out too, and knows whether it may do without the file
		c.leave()
		return nil
	}
	return ReadError(c.part.File.Path, err)
}

// Pass gives up a part that will not be read.
func (c *Cursor) Pass(part int) {
	if c == nil {
		return
	}
	c.ahead.mu.Lock()
	f := c.ahead.claim(part)
	c.ahead.mu.Unlock()
	c.ahead.drop(f)
}

func (c *Cursor) leave() {
	c.ahead.drop(c.fetched)
	c.fetched = nil
	if c.part.Ranges != nil {
		c.ahead.mu.Lock()
		defer c.ahead.mu.Unlock()
		c.ahead.finished++
	}
	c.part = Part{}
}

// Close frees the cursor's part. The last to close also ends what was fetched in vain.
func (c *Cursor) Close() {
	if c == nil {
		return
	}
	c.leave()
	a := c.ahead
	var unused []*fetch
	a.mu.Lock()
	a.cursors--
	if a.cursors == 0 {
		for part := range a.waiting {
			unused = append(unused, a.claim(part))
		}
	}
	a.mu.Unlock()
	for _, f := range unused {
		a.drop(f)
	}
}

func (c *Cursor) copyFetched(file File, buffer []byte, offset int64) int {
	if c == nil || c.fetched == nil || !c.part.File.Same(file) {
		return 0
	}
	return c.fetched.copyTo(buffer, offset)
}

// endOfRange returns how far reading that goes on from an offset is expected to get.
func (c *Cursor) endOfRange(file File, offset int64) int64 {
	if c == nil || !c.part.File.Same(file) {
		return file.Size
	}
	var nearest *Range // ranges may overlap at their ends
	for i, r := range c.part.Ranges {
		if r.holds(offset) && (nearest == nil || r.Start > nearest.Start) {
			nearest = &c.part.Ranges[i]
		}
	}
	if nearest == nil {
		return file.Size
	}
	return min(nearest.End, file.Size)
}
