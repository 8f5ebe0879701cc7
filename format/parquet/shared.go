package parquet

import (
	"sync"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/internal/memory"
)

// sharedShare is the part of the memory limit that the shared pages of one row group may take.
const sharedShare = 8

// sharedPages lets the readers of a row group's parts decompress its large pages only once between them: some writers
// put a whole chunk in one. The pages last for as long as any reader is in the row group.
type sharedPages struct {
	mu      sync.Mutex
	readers int
	arena   *memory.Arena
	// byOffset has nil for a page that there was no room for.
	byOffset map[int64]*sharedPage
}

// sharedPage is filled by the reader that claimed it, which then closes ready.
type sharedPage struct {
	ready chan struct{}
	body  []byte
	err   error
}

func (s *sharedPages) enter(budget *memory.Budget) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.readers++; s.readers == 1 {
		s.arena, s.byOffset = budget.NewArena("a scan"), map[int64]*sharedPage{}
	}
}

func (s *sharedPages) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.readers--; s.readers == 0 {
		s.arena.Release()
		s.byOffset = nil
	}
}

// claim returns the page at an offset, or nil if each reader must load its own; and whether the caller is to fill it.
func (s *sharedPages) claim(offset int64, size int) (page *sharedPage, first bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if page, known := s.byOffset[offset]; known {
		return page, false
	}
	if budget := s.arena.Budget(); s.arena.Used()+int64(size) <= budget.Limit()/sharedShare && budget.HasRoom(2*int64(size)) {
		page = &sharedPage{ready: make(chan struct{}), body: s.arena.Bytes(size + padding)[:size]}
	}
	s.byOffset[offset] = page
	return page, page != nil
}

func (p *sharedPage) isReady() bool {
	select {
	case <-p.ready:
		return true
	default:
		return false
	}
}

// sharedBody returns the page at an offset if it is one to share, after filling it unless another reader has begun to.
func (p *pages) sharedBody(header *pageHeader, offset int64) *sharedPage {
	in := p.input
	if in.shared == nil || header.Type != pq.DictionaryPage && header.entries() <= in.partRows/2 {
		return nil
	}
	_, size, err := p.bodySizes(header, offset)
	if err != nil {
		return nil
	}
	page, first := in.shared.claim(offset, size)
	if first {
		defer close(page.ready)
		page.err = errShortPage // in case of a panic
		page.err = in.confirmed(p.fillBody(page.body, header, offset))
	}
	return page
}

// await waits for a page, and meanwhile fills the first pages of other columns, which its reader may need next.
func (in *input) await(page *sharedPage) ([]byte, error) {
	for len(in.ahead) > 0 && !page.isReady() {
		next := pages{input: in, leaf: in.ahead[0].leaf}
		next.start(in.ahead[0].chunk)
		in.ahead = in.ahead[1:]
		// A fault is left for the reader that needs the column to find.
		if _, err := next.advance(); err == nil {
			next.sharedBody(&next.header, next.body)
		}
	}
	<-page.ready
	return page.body, page.err
}
