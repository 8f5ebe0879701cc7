package text

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"math"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/flint/flint/storage"
)

// headSize is how much of a file is looked at to find its dialect.
const headSize = 256 << 10

// Document is a file as text. Its offsets count the bytes of that text, in UTF-8 and after any byte-order mark.
type Document struct {
	storage.File
	// Start and End enclose the records.
	Start, End int64
	// Cut returns the length of the whole records at the start of some text. If it is nil, every line is a record.
	Cut func(text []byte) int
	// Sequential is set if a record cannot be read without those before it.
	Sequential bool
	// NewParser returns a parser for one split.
	NewParser func(rows *Rows) Parser

	settings    *Settings
	ending      *Ending  // set if the stream has to find the last record
	remarks     []string // what describing it passed over
	compression string
	transcoded  bool
	mark        int64 // the length of a UTF-8 byte-order mark
	rows        float64
}

// Head is the start of a document.
type Head struct {
	// Text ends at the end of a line, if it has one.
	Text []byte
	// Whole is set if that is all of the document.
	Whole bool
	// ctx is for reading more, while the document is being described.
	ctx context.Context
}

// Open finds how a file is stored, and reads its head.
func Open(ctx context.Context, file storage.File, settings *Settings) (*Document, Head, error) {
	d := &Document{File: file, End: math.MaxInt64, settings: settings, transcoded: settings.Encoding != unicode.UTF8}
	input, err := file.Open(ctx)
	if err != nil {
		return nil, Head{}, err
	}
	defer func() { _ = input.Close() }()
	head := make([]byte, min(file.Size, headSize))
	if n, err := input.ReadAt(head, 0); n < len(head) {
		return nil, Head{}, storage.ReadError(file.Path, err)
	}
	d.compression = compressionOf(file.Path, head)
	if bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) {
		d.transcoded = true
	} else if bytes.HasPrefix(head, []byte("\xef\xbb\xbf")) {
		d.mark, d.transcoded = 3, false
	}
	whole, size := len(head) < headSize, float64(file.Size)
	if head = head[d.mark:]; !d.isSeekable() {
		if head, size, err = d.decodeHead(input); err != nil {
			return nil, Head{}, storage.ReadError(file.Path, err)
		}
		whole = len(head) < headSize
	}
	if end := CutLines(head); !whole && end > 0 {
		head = head[:end]
	}
	d.rows = float64(max(1, bytes.Count(head, []byte("\n")))) * max(1, size/float64(len(head)+1))
	return d, Head{head, whole, ctx}, nil
}

// decodeHead also estimates the size of the whole text.
func (d *Document) decodeHead(input storage.Input) (_ []byte, size float64, _ error) {
	r, done, err := d.reader(input, 0, headSize)
	if err != nil {
		return nil, 0, err
	}
	defer done()
	head, err := io.ReadAll(r)
	if size = float64(len(head)); len(head) == headSize {
		size = max(size, 4*float64(d.Size))
	}
	return head, size, explainTruncation(err)
}

func (d *Document) isSeekable() bool { return d.compression == "" && !d.transcoded }

// reader returns the text between two offsets, and a function to call after reading it.
func (d *Document) reader(input storage.Input, start, end int64) (r io.Reader, done func(), err error) {
	if d.isSeekable() {
		return io.NewSectionReader(input, d.mark+start, min(end, d.Size-d.mark)-start), func() {}, nil
	}
	r = bufio.NewReaderSize(io.NewSectionReader(input, 0, d.Size), int(min(d.Size, 128<<10)))
	r, done, err = decompress(d.compression, r)
	if err != nil {
		return nil, nil, explainTruncation(err)
	}
	if min(d.Size, end) > leastForAhead {
		ahead, stop := readAhead(r)
		release := done
		r = ahead
		done = func() { stop(); release() }
	}
	var decoder transform.Transformer = transform.Nop // a stream checks UTF-8 itself, to say where it is not
	if d.settings.Encoding != unicode.UTF8 {
		decoder = d.settings.Encoding.NewDecoder()
	}
	r = transform.NewReader(r, unicode.BOMOverride(decoder))
	if _, err := io.CopyN(io.Discard, r, start); err != nil {
		done()
		return nil, nil, explainTruncation(err)
	}
	return io.LimitReader(r, end-start), done, nil
}

// lineAt returns the number of the line that holds an offset. It reads up to there, so it is only for errors.
func (d *Document) lineAt(ctx context.Context, offset int64) int {
	if offset == 0 {
		return 1
	}
	input, err := d.Open(ctx)
	if err != nil {
		return 0
	}
	defer func() { _ = input.Close() }()
	r, done, err := d.reader(input, 0, offset)
	if err != nil {
		return 0
	}
	defer done()
	var lines lineCounter
	_, _ = io.Copy(&lines, r)
	return lines.ends + 1
}

// lineCounter counts line ends of any of the three kinds.
type lineCounter struct {
	ends    int
	afterCR bool
}

func (c *lineCounter) Write(text []byte) (int, error) {
	for _, b := range text {
		if b == '\r' || b == '\n' && !c.afterCR {
			c.ends++
		}
		c.afterCR = b == '\r'
	}
	return len(text), nil
}

// CutLines returns the length of the whole lines at the start of some text.
func CutLines(text []byte) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	end := len(text)
	for end > 0 && text[end-1] != '\n' && text[end-1] != '\r' {
		for end--; end >= 8; end -= 8 { // past words that have no control character
			if word := binary.LittleEndian.Uint64(text[end-8:]); (word-ones*('\r'+1))&^word&tops != 0 {
				break
			}
		}
	}
	return end
}

// LineEnd returns where the line that holds a position ends, before its terminator.
func LineEnd(text []byte, at int) int {
	// Looking through a window at a time keeps a file that has only one kind of terminator from taking quadratic time.
	for ; at < len(text); at += 1024 {
		window := text[at:min(len(text), at+1024)]
		end := bytes.IndexByte(window, '\n')
		if end >= 0 {
			window = window[:end]
		}
		if early := bytes.IndexByte(window, '\r'); early >= 0 {
			return at + early
		} else if end >= 0 {
			return at + end
		}
	}
	return len(text)
}
