package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/bitpack"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
)

// transcode returns the n values of a page as PLAIN, with a byte for each boolean.
func (p *pages) transcode(encoding pq.Encoding, data []byte, n int) ([]byte, error) {
	stored, width := p.leaf.stored, p.leaf.width
	isBytes := stored == pq.ByteArray || stored == pq.FixedLenByteArray
	switch {
	case n == 0 || encoding == pq.Plain && stored != pq.Boolean:
		return data, nil
	case encoding == pq.Plain && n <= len(data)*8:
		return p.unpackBooleans(&hybrid{width: 1, packed: data, left: n}, n)
	case encoding == pq.RLE && stored == pq.Boolean && len(data) >= 4:
		return p.unpackBooleans(&hybrid{width: 1, data: data[4:]}, n)
	case encoding == pq.ByteStreamSplit && width > 0 && len(data) >= n*width:
		return p.joinStreams(data, n, width)
	case encoding == pq.DeltaBinaryPacked && stored == pq.Int32:
		values, _, err := decodeDeltas[int32](p.input, &p.plain, data, n)
		return bytesOf(values), err
	case encoding == pq.DeltaBinaryPacked && stored == pq.Int64:
		values, _, err := decodeDeltas[int64](p.input, &p.plain, data, n)
		return bytesOf(values), err
	case (encoding == pq.DeltaByteArray || encoding == pq.DeltaLengthByteArray) && isBytes:
		return p.expandByteArrays(data, n, encoding == pq.DeltaByteArray)
	}
	return nil, fmt.Errorf("a page of %s values is cut short, or has the unknown encoding %d", stored, encoding)
}

func (p *pages) unpackBooleans(source *hybrid, n int) ([]byte, error) {
	plain, err := p.input.room(&p.plain, n)
	if err != nil {
		return nil, err
	}
	return plain, readBytes(source, plain)
}

// readBytes fills out with values that fit a byte.
func readBytes(source *hybrid, out []byte) error {
	var block [512 + simd.RunSlack]int32
	for len(out) > 0 {
		if source.packed == nil && source.left > 0 {
			n, _ := source.take(len(out)) // it fails only between runs
			vector.Fill(out[:n], byte(source.value))
			out = out[n:]
			continue
		}
		values := block[:min(len(block)-simd.RunSlack, len(out))]
		if _, err := source.read(values); err != nil {
			return err
		}
		for i, value := range values {
			out[i] = byte(value)
		}
		out = out[len(values):]
	}
	return nil
}

func (p *pages) joinStreams(data []byte, n, width int) ([]byte, error) {
	plain, err := p.input.room(&p.plain, n*width)
	if err != nil {
		return nil, err
	}
	stride := len(data) / width
	for stream := range width {
		for i, part := range data[stream*stride:][:n] {
			plain[i*width+stream] = part
		}
	}
	return plain, nil
}

var errBadDeltas = errors.New("a page of deltas is damaged")

// varints reads numbers from data until one is damaged, and from then on gives 0.
type varints struct {
	data    []byte
	damaged bool
}

func (v *varints) unsigned() uint64 {
	value, size := binary.Uvarint(v.data)
	if size <= 0 {
		v.damaged = true
		return 0
	}
	v.data = v.data[size:]
	return value
}

func (v *varints) signed() int64 {
	zigzag := v.unsigned()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// decodeDeltas decodes n DELTA_BINARY_PACKED values into the buffer, and returns them and what follows them.
func decodeDeltas[T int32 | int64](in *input, buffer *[]byte, data []byte, n int) ([]T, []byte, error) {
	v := varints{data: data}
	blockSize, miniblocks, count, last := v.unsigned(), v.unsigned(), v.unsigned(), T(v.signed())
	if v.damaged || miniblocks == 0 || blockSize > 1<<20 || blockSize < miniblocks || blockSize/miniblocks%8 != 0 ||
		count != uint64(n) {
		return nil, nil, errBadDeltas
	}
	size := len(bytesOf([]T{0}))
	room, err := in.room(buffer, n*size)
	if err != nil {
		return nil, nil, err
	}
	values, _ := split[T](room[:cap(room)], cap(room)/size)
	values[0] = last
	for at, perMiniblock := 1, int(blockSize/miniblocks); at < n; {
		least := T(v.signed())
		if v.damaged || uint64(len(v.data)) < miniblocks {
			return nil, nil, errBadDeltas
		}
		widths := v.data[:miniblocks]
		v.data = v.data[miniblocks:]
		for ; len(widths) > 0 && at < n; widths = widths[1:] {
			deltas, width := values[at:min(n, at+perMiniblock)], int(widths[0])
			if width > 8*size || len(deltas)*width > len(v.data)*8 {
				return nil, nil, errBadDeltas
			}
			if width == 0 {
				clear(deltas)
			} else {
				bitpack.Unpack(deltas, v.data, uint(width))
			}
			for i, delta := range deltas {
				last += least + delta
				deltas[i] = last
			}
			at, v.data = at+len(deltas), v.data[min(len(v.data), perMiniblock*width/8):]
		}
	}
	return values[:n], v.data, nil
}

// expandByteArrays decodes strings whose lengths come first, and which may share a prefix with the one before.
func (p *pages) expandByteArrays(data []byte, n int, shared bool) (_ []byte, err error) {
	var prefixes, suffixes []int32
	var scratch [2][]byte
	defer func() {
		memory.Free(p.input.arena, scratch[0])
		memory.Free(p.input.arena, scratch[1])
	}()
	mask := 0
	if prefixes = []int32{0}; shared {
		if prefixes, data, err = decodeDeltas[int32](p.input, &scratch[0], data, n); err != nil {
			return nil, err
		}
		mask = -1
	}
	if suffixes, data, err = decodeDeltas[int32](p.input, &scratch[1], data, n); err != nil {
		return nil, err
	}
	size, previous, unread := 0, 0, len(data)
	for i, suffix := range suffixes {
		prefix := int(prefixes[i&mask])
		unread -= int(suffix)
		if prefix < 0 || prefix > previous || suffix < 0 || unread < 0 {
			return nil, errBadDeltas
		}
		previous = prefix + int(suffix)
		size += 4 + previous
	}
	plain, err := p.input.room(&p.plain, size)
	if err != nil {
		return nil, err
	}
	plain, start := plain[:0], 0
	for i, suffix := range suffixes {
		prefix := plain[start:][:prefixes[i&mask]]
		if p.leaf.width == 0 {
			plain = binary.LittleEndian.AppendUint32(plain, uint32(len(prefix))+uint32(suffix))
		}
		start = len(plain)
		plain, data = append(append(plain, prefix...), data[:suffix]...), data[suffix:]
	}
	return plain, nil
}
