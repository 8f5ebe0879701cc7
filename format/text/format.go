package text

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// Parser turns the chunks of one split into rows.
type Parser interface {
	// Parse adds rows until they are full or the chunk is used up.
	Parse(chunk *Chunk) error
}

// Format reads text files. It is a format.Decoding.
type Format struct {
	Settings *Settings
	// Schema is all the columns of the files. Spellings has the way in which those that were detected are written.
	Schema    types.Schema
	Spellings map[string]Spelling
	// Describe completes a document from its head.
	Describe func(doc *Document, head Head) error
	// Remarks says, for the user, what was passed over or kept as text. It is complete once the format is opened.
	Remarks []string

	documents sync.Map // from an address to its *Document
}

// Document returns a file as text.
func (f *Format) Document(ctx context.Context, file storage.File) (*Document, error) {
	if doc, ok := f.documents.Load(file.Address()); ok {
		return doc.(*Document), nil
	}
	doc, head, err := Open(ctx, file, f.Settings)
	if err == nil {
		err = f.Describe(doc, head)
	}
	if err != nil {
		return nil, err
	}
	f.documents.Store(file.Address(), doc)
	return doc, nil
}

// Documents returns the files as text, and adds their remarks to the format's.
func (f *Format) Documents(ctx context.Context, all []storage.File) ([]*Document, error) {
	docs, err := storage.MapFiles(ctx, all, func(file storage.File) (*Document, error) { return f.Document(ctx, file) })
	for _, doc := range docs {
		f.Remarks = append(f.Remarks, doc.remarks...)
	}
	return docs, err
}

// RemarkOn adds a remark, unless it is empty, on a column of some files.
func (f *Format) RemarkOn(all []storage.File, column, remark string) {
	if remark == "" || f.Settings.hints.Index(column) >= 0 {
		return
	}
	place := all[0].Path
	if len(all) > 1 {
		place += " and others"
	}
	f.Remarks = append(f.Remarks, fmt.Sprintf("%s: the column %.60q %s", place, column, remark))
}

// Statistics estimates the rows from the length of the first file's first lines.
func (f *Format) Statistics(ctx context.Context, all []storage.File, _ types.Schema) format.Statistics {
	var size float64
	for _, file := range all {
		size += float64(file.Size)
	}
	doc, err := f.Document(ctx, all[0])
	if err != nil || doc.Size == 0 { // the scan will report it
		return format.Statistics{Rows: size / 100}
	}
	return format.Statistics{Rows: doc.rows * size / float64(doc.Size)}
}

// Splits cuts a file that is plain UTF-8 into pieces. Any other file is one split.
func (f *Format) Splits(ctx context.Context, file storage.File, _ *format.Scan) ([]format.Split, error) {
	doc, err := f.Document(ctx, file)
	if err != nil {
		return nil, err
	}
	var splits []format.Split
	for _, split := range doc.splits() {
		splits = append(splits, split)
	}
	return splits, nil
}

// remoteSurveyors is how many splits are surveyed at once if each mostly waits. Each takes a chunk of memory.
const remoteSurveyors = 16

// Survey shows the chunks of the files, or a sample of them, to surveyors: one for each split, on all cores. It
// returns them in the order of the files. A surveyor has to use up each chunk.
func Survey[S Parser](ctx context.Context, f *Format, all []storage.File, newSurveyor func(*Document) S) ([]S, error) {
	docs, err := f.Documents(ctx, all)
	if err != nil {
		return nil, err
	}
	share := f.Settings.sampleSize
	if share >= 0 {
		share = max(1, share/int64(len(docs)))
	}
	var splits []split
	for _, doc := range docs {
		splits = append(splits, sample(doc, share)...)
	}
	var streams sync.Pool
	goroutines := runtime.GOMAXPROCS(0)
	if len(all) > 0 && all[0].Storage.IsRemote() {
		goroutines = max(goroutines, remoteSurveyors)
	}
	return parallel.MapOn(ctx, goroutines, splits, func(split split) (S, error) {
		s, ok := streams.Get().(*stream)
		if !ok {
			s = &stream{}
		}
		defer streams.Put(s)
		defer s.close()
		surveyor := newSurveyor(split.doc)
		err := s.open(ctx, split)
		for start := s.Offset; err == nil && !s.Last && (share < 0 || s.Offset-start < share); {
			if err = s.next(); err == nil {
				err = surveyor.Parse(&s.Chunk)
			}
		}
		return surveyor, err
	})
}

// sample returns splits of about so many bytes: from all over the document, if any can be found alone.
func sample(doc *Document, bytes int64) []split {
	all := doc.splits()
	wanted := int(max(1, bytes/doc.settings.splitSize))
	if bytes < 0 || wanted >= len(all) {
		return all
	} else if doc.Cut == nil {
		for i := 1; i < wanted; i++ {
			all[i] = all[i*(len(all)-1)/(wanted-1)]
		}
	}
	return all[:wanted]
}

// reader reads splits.
type reader struct {
	stream stream
	rows   *Rows
	parser Parser
	out    []*vector.Vector
}

// NewReader returns a reader of the splits.
func (f *Format) NewReader(scan *format.Scan, arena *memory.Arena) format.Reader {
	r := &reader{stream: stream{arena: arena}, rows: newRows(f, scan, arena)}
	for _, column := range scan.Columns {
		r.out = append(r.out, vector.NewIn(arena, column.Type))
	}
	return r
}

func (r *reader) Open(ctx context.Context, s format.Split) error {
	r.parser = s.(split).doc.NewParser(r.rows)
	return r.stream.open(ctx, s.(split))
}

func (r *reader) Next() (int, error) {
	for chunk := &r.stream.Chunk; chunk.At < len(chunk.Data) || !chunk.Last; {
		if chunk.At == len(chunk.Data) {
			if err := r.stream.next(); err != nil {
				return 0, err
			}
		}
		r.rows.begin(chunk)
		if err := r.parser.Parse(chunk); err != nil || r.rows.Len > 0 {
			return r.rows.Len, err
		}
	}
	return 0, nil
}

func (r *reader) Column(position int, rows []int32, _ bool) (*vector.Vector, error) {
	out := r.out[position]
	parsed := format.Prune(r.rows.scanned[position].Vector, out.Type)
	if rows == nil {
		out.Slice(parsed, 0, r.rows.Len)
	} else {
		out.Gather(parsed, rows)
	}
	return out, nil
}

func (r *reader) Close() error {
	r.stream.close()
	return nil
}
