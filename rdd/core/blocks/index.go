package blocks

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"slices"
)

// An index file has, for each bucket and then for the end, the position of its first entry; and then the entries. A
// record of either kind is an entry, and then its own checksum.
const recordBytes = 24

func appendRecord(index []byte, e entry) []byte {
	index = binary.LittleEndian.AppendUint64(index, uint64(e.offset))
	for _, field := range [...]uint32{e.size, e.checksum, e.records} {
		index = binary.LittleEndian.AppendUint32(index, field)
	}
	return binary.LittleEndian.AppendUint32(index, checksumOfRecord(index[len(index)-(recordBytes-4):]))
}

// checksumOfRecord is not 0 for a record of zeros, as a hole in a file is.
func checksumOfRecord(record []byte) uint32 {
	return crc32.Checksum(record[:recordBytes-4], castagnoli) + 1
}

func encodeIndex(byBucket [][]entry, buckets int) (index []byte) {
	var first int64
	for bucket := range buckets + 1 {
		index = appendRecord(index, entry{offset: first})
		if bucket < len(byBucket) {
			first += int64(len(byBucket[bucket]))
		}
	}
	for _, e := range slices.Concat(byBucket...) {
		index = appendRecord(index, e)
	}
	return index
}

// readIndex returns the entries of the selected buckets.
func readIndex(path string, buckets int, s Selection) ([]entry, error) {
	index, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = index.Close() }()
	from, to := min(s.From, buckets), min(s.To, buckets)
	firsts, err := readRecords(index, from, to-from+1)
	if err != nil {
		return nil, err
	}
	first, end := int(firsts[0].offset), int(firsts[to-from].offset)
	return readRecords(index, buckets+1+first, end-first)
}

func readRecords(index *os.File, first, count int) (entries []entry, _ error) {
	records := make([]byte, count*recordBytes)
	if err := readAt(index, records, int64(first)*recordBytes); err != nil {
		return nil, err
	}
	word := binary.LittleEndian.Uint32
	for r := range slices.Chunk(records, recordBytes) {
		if word(r[20:]) != checksumOfRecord(r) {
			return nil, corrupt(index)
		}
		entries = append(entries, entry{int64(binary.LittleEndian.Uint64(r)), word(r[8:]), word(r[12:]), word(r[16:])})
	}
	return entries, nil
}

func readAt(file *os.File, into []byte, offset int64) error {
	_, err := file.ReadAt(into, offset)
	if errors.Is(err, io.EOF) {
		return corrupt(file)
	}
	return err
}

func corrupt(file *os.File) error { return ErrCorrupt.Errorf("%s is corrupt", file.Name()) }
