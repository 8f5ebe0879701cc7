package excel

import (
	"bytes"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/sequential"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

const formatName = "excel"

func init() {
	format.Register(&format.Format{
		Name: formatName,
		// The last three are here to be refused by name.
		Extensions: []string{".xlsx", ".xlsm", ".xltx", ".xltm", ".xls", ".xlsb", ".ods"},
		Recognizes: func(head []byte) bool { return bytes.HasPrefix(head, zipStart) && bytes.Contains(head, []byte("xl/")) },
		Options: "sheet range header totalsRow mergedCells hiddenRows uncomputedFormulas " +
			"decimalSeparator dateFormat timestampFormat timestampNTZFormat",
		NewOpener: func() format.Opener { return opener{} },
	})
}

type opener struct{}

// Open reads every workbook, for its doubts and warnings, and for the types of its columns.
func (opener) Open(ctx context.Context, r format.Request) (format.Opened, error) {
	s := newSettings(r)
	if err := r.Options.Err(); err != nil {
		return format.Opened{}, err
	}
	schema := r.Found
	if schema == nil {
		found, err := s.survey(ctx, r)
		if err != nil {
			return format.Opened{}, err
		}
		schema = format.Hinted(found, s.hints)
	}
	open := func(ctx context.Context, input *io.SectionReader) (sequential.File, error) {
		t, err := s.readTable(ctx, input)
		if err != nil {
			return nil, err
		}
		return newFile(t, schema), nil
	}
	return format.Opened{Decoding: decoding{open}, Schema: schema, Settings: schema.String()}, nil
}

// survey returns the columns of some workbooks, matched by name, unless the request gives them.
func (s *settings) survey(ctx context.Context, r format.Request) (types.Schema, error) {
	var all columns
	var remarks []string
	for _, file := range slices.DeleteFunc(slices.Clone(r.Files), isLockFile) {
		t, err := s.readFile(ctx, file)
		if err != nil {
			if err := r.Skip.Filter(file, sequential.Failure(file.Path, err)); err != nil {
				return nil, err
			}
			continue
		}
		all.add(t)
		for _, remark := range t.remarks {
			remarks = append(remarks, storage.Shown(file.Path)+": "+remark)
		}
	}
	format.WarnOfSome(remarks, r.Warn)
	if r.Schema != nil {
		return r.Schema, nil
	} else if len(all) == 0 {
		return nil, format.ErrNoSchema.Errorf("%s has no cells to take columns from", r.Place)
	}
	return all.schema(s), nil
}

func (s *settings) readFile(ctx context.Context, file storage.File) (*table, error) {
	input, err := file.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = input.Close() }() // nothing was written
	return s.readTable(ctx, io.NewSectionReader(input, 0, file.Size))
}

// isLockFile reports whether a file is the one that Excel keeps beside a workbook while that is open.
func isLockFile(file storage.File) bool { return strings.HasPrefix(filepath.Base(file.Path), "~$") }

type decoding struct{ sequential.OpenFunc }

func (d decoding) Splits(ctx context.Context, file storage.File, scan *format.Scan) ([]format.Split, error) {
	if isLockFile(file) {
		return nil, nil
	}
	return d.OpenFunc.Splits(ctx, file, scan)
}
