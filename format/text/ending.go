package text

import (
	"bytes"
	"io"

	"github.com/flint/flint/storage"
)

// Ending tells the last record of a document from what a spreadsheet leaves below it.
type Ending struct {
	// Filler has the characters that do not make a line a record.
	Filler string
	// IsRecord judges the last line that has others, if a record comes before it.
	IsRecord func(tail *Chunk, start, end int) (bool, error)
}

// lastLine returns the bounds of the last line that is not all filler. They are 0 if there is none.
func (e *Ending) lastLine(text []byte) (start, end int) {
	filled := len(bytes.TrimRight(text, e.Filler))
	if filled == 0 {
		return 0, 0
	}
	return CutLines(text[:filled]), LineEnd(text, filled)
}

// needed returns where the part of some text starts that trim needs, should the document end after more filler.
func (e *Ending) needed(text []byte) int {
	last, _ := e.lastLine(text)
	before, _ := e.lastLine(text[:last])
	return before
}

// trim returns the length of the records in the last chunk.
func (e *Ending) trim(tail *Chunk) (int, error) {
	start, end := e.lastLine(tail.Data)
	_, before := e.lastLine(tail.Data[:start])
	if before == 0 {
		return end, nil
	}
	if isRecord, err := e.IsRecord(tail, start, end); !isRecord {
		return before, err
	}
	return end, nil
}

// SetEnding moves End to the end of the last record, once Start is set. Where that would take decompressing the whole
// file, it is left to the stream that reads it.
func (d *Document) SetEnding(head Head, e *Ending) error {
	if !head.Whole && !d.isSeekable() {
		d.ending = e
		return nil
	}
	tail := &Chunk{Doc: d, Data: head.Text[d.Start:], Offset: d.Start, ctx: head.ctx}
	if !head.Whole {
		if err := d.readTail(tail, e); err != nil {
			return storage.ReadError(d.Path, err)
		}
	}
	length, err := e.trim(tail)
	d.End = tail.Offset + int64(length)
	return err
}

func (d *Document) readTail(tail *Chunk, e *Ending) error {
	input, err := d.Open(tail.ctx)
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }()
	end := d.Size - d.mark
	for size := int64(4096); ; size *= 4 {
		tail.Offset = max(d.Start, end-size)
		tail.Data = make([]byte, end-tail.Offset)
		if _, err := io.ReadFull(io.NewSectionReader(input, d.mark+tail.Offset, end), tail.Data); err != nil {
			return err
		}
		if tail.Offset == d.Start || size >= maxRecord/2 || e.needed(tail.Data) > 0 {
			return nil
		}
	}
}
