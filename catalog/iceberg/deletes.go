package iceberg

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	ice "github.com/apache/iceberg-go"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/format"
	"github.com/flint/flint/format/parquet"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// deletes is the delete files of a snapshot, for one statement. It is safe for concurrent use.
type deletes struct {
	// Those by position are found by the data file that they are for, if that is known, and otherwise by partition.
	vectors             map[string]*file
	byFile, byPartition map[string][]*file
	equality            []*file
	// isJoined is set if sources have the columns by which equality deletes are matched. partitions numbers those that
	// have any, from 1.
	isJoined   bool
	partitions map[string]int

	mu sync.Mutex
	// read has the files of positions that have been asked for.
	read map[*file]*positions
}

// positions is the rows that one file deletes, by the stored paths of their files.
type positions struct {
	mu     sync.Mutex
	byPath map[string]*roaring64.Bitmap
}

func newDeletes(files []*file) (*deletes, error) {
	d := &deletes{vectors: map[string]*file{}, byFile: map[string][]*file{}, byPartition: map[string][]*file{}, read: map[*file]*positions{}}
	for _, f := range files {
		if err := f.checkReadable(); err != nil {
			return nil, err
		}
		switch {
		case f.content == ice.EntryContentEqDeletes:
			d.equality = append(d.equality, f)
		case f.isVector() && (f.referenced == "" || d.vectors[f.referenced] != nil):
			return nil, fmt.Errorf("the deletion vector in %s is not the only one of one data file", f.path)
		case f.isVector():
			d.vectors[f.referenced] = f
		case f.referenced != "":
			d.byFile[f.referenced] = append(d.byFile[f.referenced], f)
		default:
			d.byPartition[f.partitionKey] = append(d.byPartition[f.partitionKey], f)
		}
	}
	return d, nil
}

// Mask implements folder.Manifest.
func (s *fileSet) Mask(ctx context.Context, number int32) (*folder.Mask, error) {
	data := s.files[number]
	if data.content != ice.EntryContentData {
		return nil, nil
	}
	if f := s.deletes.vectors[data.path]; f != nil && f.sequence >= data.sequence {
		return s.readVector(ctx, f)
	}
	var parts []*roaring64.Bitmap
	for _, f := range slices.Concat(s.deletes.byFile[data.path], s.deletes.byPartition[data.partitionKey]) {
		if f.sequence < data.sequence {
			continue
		}
		byPath, err := s.positionsIn(ctx, f)
		if err != nil {
			return nil, err
		}
		if rows := byPath[data.path]; rows != nil {
			parts = append(parts, rows)
		}
	}
	if parts == nil {
		return nil, nil
	}
	return &folder.Mask{Rows: roaring64.FastOr(parts...)}, nil
}

func (v *view) readVector(ctx context.Context, f *file) (*folder.Mask, error) {
	stored, err := v.finder()(f.path, f.size)
	if err != nil {
		return nil, err
	}
	framed, err := stored.Read(ctx, f.vector)
	if err != nil {
		return nil, err
	}
	data, err := folder.UnframeVector(framed)
	if err != nil {
		return nil, damaged("a deletion vector in "+stored.Path, err)
	}
	rows, err := folder.ParseVector(data, f.rows)
	return &folder.Mask{Rows: rows}, damaged("a deletion vector in "+stored.Path, err)
}

// positionsIn reads a file once, however many data files it is for.
func (v *view) positionsIn(ctx context.Context, f *file) (_ map[string]*roaring64.Bitmap, err error) {
	v.deletes.mu.Lock()
	found := cmp.Or(v.deletes.read[f], &positions{})
	v.deletes.read[f] = found
	v.deletes.mu.Unlock()

	found.mu.Lock()
	defer found.mu.Unlock()
	if found.byPath == nil {
		found.byPath, err = v.readPositions(ctx, f)
	}
	return found.byPath, err
}

func (v *view) readPositions(ctx context.Context, f *file) (map[string]*roaring64.Bitmap, error) {
	stored, err := v.finder()(f.path, f.size)
	if err != nil {
		return nil, err
	}
	scan := &format.Scan{BatchRows: 4096, Columns: types.Schema{{Name: "file_path", Type: types.String}, {Name: "pos", Type: types.BigInt}}}
	mapping := format.Mapping{ByID: true, Fields: []format.MappedField{
		{Name: "file_path", Stored: "file_path", ID: deletedPathID}, {Name: "pos", Stored: "pos", ID: deletedPositionID},
	}}
	decoding := parquet.NewPlainFormat(map[string]string{format.MappingOption: mapping.String()})
	groups, err := decoding.Splits(ctx, stored, scan)
	if err != nil {
		return nil, err
	}
	reader := decoding.NewReader(scan, nil)
	defer func() { _ = reader.Close() }()
	byPath := map[string]*roaring64.Bitmap{}
	for _, group := range groups {
		if err := reader.Open(ctx, group); err != nil {
			return nil, err
		}
		if err := addPositions(ctx, byPath, reader); err != nil {
			return nil, storage.ReadError(stored.Path, err)
		}
	}
	return byPath, nil
}

func addPositions(ctx context.Context, byPath map[string]*roaring64.Bitmap, reader format.Reader) error {
	for {
		n, err := reader.Next()
		if err := cmp.Or(err, ctx.Err()); n == 0 || err != nil {
			return err
		}
		paths, pathErr := reader.Column(0, nil, false)
		positions, err := reader.Column(1, nil, false)
		if err := cmp.Or(pathErr, err); err != nil {
			return err
		}
		var rows *roaring64.Bitmap
		for row := range n {
			if paths.IsNull(row) || positions.IsNull(row) {
				return errDamaged.Errorf("a delete lacks its file or its position")
			}
			if path := paths.Bytes(row); row == 0 || !bytes.Equal(path, paths.Bytes(row-1)) {
				rows = cmp.Or(byPath[string(path)], roaring64.New())
				byPath[string(path)] = rows
			}
			rows.Add(uint64(positions.Integer(row)))
		}
	}
}
