package folder

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

const (
	vectorMagic = 1681511377
	// wordBytes is the size of the magic number, and of the length and the checksum around a vector in a file.
	wordBytes = 4
)

// VectorFrameBytes is what a file has around a deletion vector.
const VectorFrameBytes = 2 * wordBytes

// UnframeVector returns what lies between the length and the checksum of a deletion vector in a file.
func UnframeVector(framed []byte) ([]byte, error) {
	if len(framed) < 2*wordBytes || int(binary.BigEndian.Uint32(framed)) != len(framed)-2*wordBytes {
		return nil, errors.New("its length is not the one in the log")
	}
	end := len(framed) - wordBytes
	if crc32.ChecksumIEEE(framed[wordBytes:end]) != binary.BigEndian.Uint32(framed[end:]) {
		return nil, errors.New("its checksum is wrong")
	}
	return framed[wordBytes:end], nil
}

// ParseVector returns the positions in a deletion vector, which Delta and Iceberg store alike.
func ParseVector(data []byte, cardinality int64) (*roaring64.Bitmap, error) {
	const countBytes, leastPerBitmap = 8, 12
	if len(data) < wordBytes+countBytes || binary.LittleEndian.Uint32(data) != vectorMagic {
		return nil, errors.New("it does not start as one")
	}
	data = data[wordBytes:]
	if binary.LittleEndian.Uint64(data) > uint64(len(data)/leastPerBitmap) { // the library would allocate so many
		return nil, io.ErrUnexpectedEOF
	}
	rows := roaring64.New()
	if _, err := rows.ReadFrom(bytes.NewReader(data)); err != nil {
		return nil, err
	}
	if err := rows.Validate(); err != nil {
		return nil, err
	}
	if found := rows.GetCardinality(); found != uint64(cardinality) {
		return nil, fmt.Errorf("it has %d rows, where the log says %d", found, cardinality)
	}
	return rows, nil
}
