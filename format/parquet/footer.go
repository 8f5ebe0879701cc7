package parquet

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/storage"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	trailerSize    = 8 // the footer's length, then the magic
	// cacheBytes bounds the encoded size of the cached footers. Decoded, they take some four times as much.
	cacheBytes = 16 << 20
	// largestFooter bounds memory that is outside the budget.
	largestFooter = 256 << 20
)

// footer is what a file says of itself. Goroutines and queries share it.
type footer struct {
	fileMetadata
	file    storage.File
	options Options // those that the nodes were made with
	size    int
	root    *node
	leaves  []*node
	rows    int64

	statisticsOnce sync.Once
	statistics     format.Statistics
	// dictionaries has, for each leaf whose first chunk has a dictionary, the header of that.
	dictionariesOnce sync.Once
	dictionaries     map[*node]pageHeader
}

// Footers is a bounded cache of footers, each good for as long as its file keeps its size and time, and for the
// options that it was last read with. The zero value is empty and ready. It is safe for concurrent use.
type Footers struct {
	mu     sync.Mutex
	byPath map[string]*footer
	bytes  int
}

func (c *Footers) get(ctx context.Context, file storage.File, options Options) (*footer, error) {
	c.mu.Lock()
	f := c.byPath[file.Address()]
	c.mu.Unlock()
	if f != nil && f.file.Same(file) && f.options == options {
		return f, nil
	}
	input, err := file.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = input.Close() }()
	f, err = readFooter(input, file, options)
	if storage.IsStoreFailure(err) {
		return nil, storage.ReadError(file.Path, err)
	}
	if err != nil {
		return nil, format.ErrFooter.Errorf("%s cannot be read as Parquet: %w", file.Path, err)
	}
	c.put(f)
	return f, nil
}

// put evicts arbitrary footers, which serves a scan of more files than fit better than evicting the oldest does.
func (c *Footers) put(f *footer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byPath == nil {
		c.byPath = map[string]*footer{}
	}
	if old := c.byPath[f.file.Address()]; old != nil {
		c.bytes -= old.size
	}
	c.byPath[f.file.Address()] = f
	c.bytes += f.size
	for path, old := range c.byPath {
		if c.bytes <= cacheBytes {
			break
		}
		delete(c.byPath, path)
		c.bytes -= old.size
	}
}

// tailSize returns how much of the end of a file to read at first. Of a remote one, that most likely has all the footer.
func tailSize(file storage.File) int64 {
	const least, most, share = 64 << 10, 1 << 20, 256
	if !file.Storage.IsRemote() {
		return trailerSize
	}
	return min(file.Size, max(least, min(file.Size/share, most)))
}

func readFooter(input io.ReaderAt, file storage.File, options Options) (*footer, error) {
	if file.Size < int64(len(magic))+trailerSize {
		return nil, fmt.Errorf("it has only %d bytes", file.Size)
	}
	tail := make([]byte, tailSize(file))
	if n, err := input.ReadAt(tail, file.Size-int64(len(tail))); n < len(tail) {
		return nil, err
	}
	tail, trailer := tail[:len(tail)-trailerSize], tail[len(tail)-trailerSize:]
	size := int64(binary.LittleEndian.Uint32(trailer))
	switch {
	case string(trailer[4:]) == encryptedMagic:
		return nil, errors.New("it is encrypted")
	case string(trailer[4:]) != magic || size > file.Size-trailerSize:
		return nil, errors.New("it has no footer, so it is cut short or in another format")
	case size > largestFooter:
		return nil, fmt.Errorf("its footer is larger than %s", memory.FormatBytes(largestFooter))
	}
	encoded := make([]byte, size)
	missing := max(0, len(encoded)-len(tail))
	copy(encoded[missing:], tail[max(0, len(tail)-len(encoded)):])
	if n, err := input.ReadAt(encoded[:missing], file.Size-trailerSize-size); n < missing {
		return nil, err
	}
	f := &footer{file: file, options: options, size: len(encoded)}
	if _, err := decodeThrift(new(thriftDecoder), encoded, &f.fileMetadata); err != nil {
		return nil, fmt.Errorf("its footer is damaged: %w", err)
	}
	if err := f.buildSchema(); err != nil {
		return nil, err
	}
	return f, f.checkRowGroups()
}

func (f *footer) checkRowGroups() error {
	for _, group := range f.RowGroups {
		if len(group.Columns) != len(f.leaves) || group.Rows < 0 {
			return errors.New("a row group does not match its schema")
		}
		f.rows += group.Rows
		for i := range group.Columns {
			chunk := &group.Columns[i]
			if chunk.FilePath != "" {
				return errors.New("its columns are stored in other files")
			}
			if start := chunk.Meta.start(); start < 0 || start > f.file.Size || chunk.Meta.Values < group.Rows {
				return errors.New("a column chunk does not match its row group")
			}
		}
	}
	return nil
}

func (f *footer) keyValue(key string) (string, bool) {
	for _, pair := range f.KeyValues {
		if pair.Key == key {
			return pair.Value, true
		}
	}
	return "", false
}
