package storage

import (
	"context"
	"sort"
	"time"

	"github.com/flint/flint/internal/parallel"
)

// Part is what one reader will want of a remote file. The zero Part wants nothing.
type Part struct {
	File   File
	Ranges []Range
}

// fetch is some ranges of a file, in memory or on their way there.
type fetch struct {
	file     File
	requests []Range
	buffers  [][]byte
	cancel   context.CancelFunc
	// done is closed when the buffers are filled, or err is set.
	done chan struct{}
	err  error
}

// start fills the buffers in the background.
func (f *fetch) start(ctx context.Context) {
	ctx, f.cancel = context.WithCancel(ctx)
	f.done = make(chan struct{})
	go func() {
		defer close(f.done)
		f.err = f.run(ctx)
	}()
}

func (f *fetch) run(ctx context.Context) error {
	if err := f.file.Storage.Allow(f.file.Address()); err != nil {
		return err
	}
	return parallel.Each(ctx, len(f.requests), requestsInFlight, func(ctx context.Context, i int) error {
		return readRange(ctx, f.file, f.buffers[i], f.requests[i].Start)
	})
}

// copyTo fills as much of the start of a buffer as the fetch, which is done, holds.
func (f *fetch) copyTo(buffer []byte, offset int64) (n int) {
	i := sort.Search(len(f.requests), func(i int) bool { return f.requests[i].End > offset })
	for ; i < len(f.requests) && n < len(buffer) && f.requests[i].holds(offset+int64(n)); i++ {
		n += copy(buffer[n:], f.buffers[i][offset+int64(n)-f.requests[i].Start:])
	}
	return n
}

// mostPreloaded bounds what Preload keeps outside the budget.
const mostPreloaded = 4 << 20

// Preload opens a file of which some small ranges are to be read, such as its indexes. If it is remote, they are
// fetched at once and together, unless they are large after all.
func (p Part) Preload(ctx context.Context) (Input, error) {
	if !p.File.Storage.IsRemote() {
		return p.File.Open(ctx)
	}
	f := &fetch{file: p.File, requests: p.requests()}
	if bytesOf(f.requests) > mostPreloaded {
		return p.File.Open(ctx)
	}
	for _, r := range f.requests {
		f.buffers = append(f.buffers, make([]byte, r.size()))
	}
	defer TrafficOf(ctx).Waited(time.Now())
	if err := f.run(ctx); err != nil {
		return nil, ReadError(p.File.Path, err)
	}
	return p.File.Open(context.WithValue(ctx, cursorKey{}, &Cursor{part: p, fetched: f}))
}

// requests does not trust the ranges, which may come from a damaged file.
func (p Part) requests() []Range {
	var inside []Range
	for _, r := range p.Ranges {
		if 0 <= r.Start && r.Start < min(r.End, p.File.Size) {
			inside = append(inside, Range{r.Start, min(r.End, p.File.Size)})
		}
	}
	return requestsFor(inside)
}

func bytesOf(ranges []Range) (total int64) {
	for _, r := range ranges {
		total += r.size()
	}
	return total
}
