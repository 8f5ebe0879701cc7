package blocks

import "math"

// Live is records in memory, in the form that their owner computes with. It is safe for concurrent use.
type Live interface {
	// AppendEncoded appends the records from one position up to another to a frame.
	AppendEncoded(frame []byte, from, to int) ([]byte, error)
}

// Block is the records from From up to To of a frame, or else of some live ones. The zero Block ends a Reader.
type Block struct {
	// Frame is aligned to 8.
	Frame    []byte
	Live     Live
	From, To int

	compression Compression
}

// IsEnd reports whether there are no more blocks.
func (b Block) IsEnd() bool { return b.Frame == nil && b.Live == nil }

// Reader is a stream of blocks. Opening one cannot fail: Next tells of any failure.
type Reader interface {
	// Next returns a block, as a loan until the next call or Close.
	Next() (Block, error)
	Close()
}

// Drain passes the blocks of a reader to f, and closes it.
func Drain(r Reader, f func(Block) error) error {
	defer r.Close()
	for {
		block, err := r.Next()
		if block.IsEnd() || err != nil {
			return err
		} else if err := f(block); err != nil {
			return err
		}
	}
}

// Failed is a Reader that could not be opened.
type Failed struct{ Err error }

// Next implements Reader.
func (f Failed) Next() (Block, error) { return Block{}, f.Err }

// Close implements Reader.
func (Failed) Close() {}

// Explain returns r with each of its errors passed through a function, which says what it means to the caller.
func Explain[E error](r Reader, as func(error) E) Reader { return explained[E]{r, as} }

type explained[E error] struct {
	Reader
	as func(error) E
}

func (r explained[E]) Next() (Block, error) {
	block, err := r.Reader.Next()
	if err != nil {
		return Block{}, r.as(err)
	}
	return block, nil
}

// Selection is some of the records in the buckets from From up to To: Take of them, after the first Skip.
type Selection struct {
	From, To   int
	Skip, Take int64
}

// Buckets selects all records in the buckets from one up to another.
func Buckets(from, to int) Selection { return Selection{From: from, To: to, Take: math.MaxInt64} }

// Pass moves past the next so many records, and returns which of them are selected.
func (s *Selection) Pass(records int) (from, to int) {
	skipped := min(s.Skip, int64(records))
	taken := min(s.Take, int64(records)-skipped)
	s.Skip -= skipped
	s.Take -= taken
	return int(skipped), int(skipped + taken)
}
