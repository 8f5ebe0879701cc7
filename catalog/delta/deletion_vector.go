package delta

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/google/uuid"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// deletionVector says where the positions of a file's deleted rows are.
type deletionVector struct {
	StorageType    string `json:"storageType" flint:"storageType"`
	PathOrInlineDV string `json:"pathOrInlineDv" flint:"pathOrInlineDv"`
	Offset         *int32 `json:"offset,omitempty" flint:"offset"`
	SizeInBytes    int32  `json:"sizeInBytes" flint:"sizeInBytes"`
	Cardinality    int64  `json:"cardinality" flint:"cardinality"`
}

// The values of StorageType.
const (
	inlineVector   = "i"
	relativeVector = "u"
	absoluteVector = "p"
)

const errVector types.ErrorClass = "DELTA_CORRUPT_DELETION_VECTOR"

// id is empty for nil.
func (v *deletionVector) id() string {
	if v == nil {
		return ""
	}
	return v.StorageType + v.PathOrInlineDV + "@" + strconv.Itoa(int(valueOf(v.Offset)))
}

// location returns the path of the vector's file, which is empty if there is none.
func (v *deletionVector) location(table string) (string, error) {
	const idChars = 20
	switch {
	case v == nil || v.StorageType == inlineVector:
		return "", nil
	case v.StorageType == absoluteVector:
		return locate(table, v.PathOrInlineDV), nil
	case v.StorageType != relativeVector || len(v.PathOrInlineDV) < idChars:
		return "", errVector.Errorf("the log of %s does not say where a deletion vector is", table)
	}
	split := len(v.PathOrInlineDV) - idChars
	id, err := decodeZ85(v.PathOrInlineDV[split:])
	if err != nil {
		return "", errVector.Errorf("the name of a deletion vector in %s: %w", table, err)
	}
	return storage.Join(table, filepath.Join(v.PathOrInlineDV[:split], "deletion_vector_"+uuid.UUID(id).String()+".bin")), nil
}

// read returns no positions for nil.
func (v *deletionVector) read(ctx context.Context, table string, find finder) (*roaring64.Bitmap, error) {
	if v == nil {
		return roaring64.New(), nil
	}
	path, err := v.location(table)
	if err != nil {
		return nil, err
	}
	var data []byte
	if path == "" {
		data, err = decodeZ85(v.PathOrInlineDV)
		data = data[:max(0, min(len(data), int(v.SizeInBytes)))]
	} else if data, err = v.readFramed(ctx, path, find); err != nil {
		return nil, err
	} else {
		data, err = folder.UnframeVector(data)
	}
	rows, parseErr := folder.ParseVector(data, v.Cardinality)
	if err := cmp.Or(err, parseErr); err != nil {
		return nil, errVector.Errorf("a deletion vector in %s is damaged: %w", cmp.Or(path, table), err)
	}
	return rows, nil
}

func (v *deletionVector) readFramed(ctx context.Context, path string, find finder) ([]byte, error) {
	in, err := find(path)
	if err != nil {
		return nil, err
	}
	info, err := in.Stat(ctx, path)
	if err != nil {
		return nil, storage.ReadError(path, err)
	}
	start := int64(valueOf(v.Offset))
	return in.File(info).Read(ctx, storage.Range{Start: start, End: start + int64(v.SizeInBytes) + folder.VectorFrameBytes})
}

const z85Digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"

// decodeZ85 makes four bytes of each five digits.
func decodeZ85(text string) (decoded []byte, _ error) {
	const digitsPerWord = 5
	errZ85 := errors.New("it is not in Z85")
	if len(text)%digitsPerWord != 0 {
		return nil, errZ85
	}
	for word := range slices.Chunk([]byte(text), digitsPerWord) {
		var value uint64
		for _, c := range word {
			digit := strings.IndexByte(z85Digits, c)
			if digit < 0 {
				return nil, errZ85
			}
			value = value*uint64(len(z85Digits)) + uint64(digit)
		}
		if value > math.MaxUint32 {
			return nil, errZ85
		}
		decoded = binary.BigEndian.AppendUint32(decoded, uint32(value))
	}
	return decoded, nil
}
