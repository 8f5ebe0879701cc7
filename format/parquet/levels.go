package parquet

import (
	"encoding/binary"
	"math/bits"

	pq "github.com/parquet-go/parquet-go/format"
)

// loadV1 reads a page whose levels are compressed with its values, each kind after its length.
func (p *pages) loadV1() error {
	data, err := p.readBody(&p.header, p.body)
	if err != nil {
		return err
	}
	h := &p.header.V1
	if p.page.repetitions, data, err = levelsV1(data, p.leaf.repetition, h.RepetitionEncoding, h.Values); err != nil {
		return err
	}
	p.page.definitions, p.page.values, err = levelsV1(data, p.leaf.defined, h.DefinitionEncoding, h.Values)
	return err
}

func levelsV1(data []byte, highest uint8, encoding pq.Encoding, entries int32) (hybrid, []byte, error) {
	width := bits.Len8(highest)
	if width == 0 {
		return hybrid{left: int(entries)}, data, nil
	}
	if encoding != pq.BitPacked {
		encoded, rest, err := nextByteArray(data)
		return hybrid{width: width, data: encoded}, rest, err
	}
	size := (int(entries)*width + 7) / 8
	if size > len(data) {
		return hybrid{}, nil, errShortPage
	}
	// The oldest encoding packs from the top bit down.
	packed := make([]byte, size, size+padding)
	for bit := range int(entries) * width {
		to := bit/width*width + width - 1 - bit%width
		packed[to/8] |= data[bit/8] >> (7 - bit%8) & 1 << (to % 8)
	}
	return hybrid{width: width, packed: packed, left: int(entries)}, data[size:], nil
}

// loadV2 reads a page whose levels come first, uncompressed.
func (p *pages) loadV2() error {
	h := &p.header.V2
	if h.RepetitionBytes < 0 || h.DefinitionBytes < 0 {
		return errPageSize
	}
	middle, end := int(h.RepetitionBytes), int(h.RepetitionBytes)+int(h.DefinitionBytes)
	data, err := p.readBody(&p.header, p.body)
	if err != nil {
		return err
	} else if end > len(data) {
		return errPageSize
	}
	section := func(encoded []byte, highest uint8) hybrid {
		if highest == 0 {
			return hybrid{left: int(h.Values)}
		}
		return hybrid{width: bits.Len8(highest), data: encoded}
	}
	p.page.repetitions = section(data[:middle], p.leaf.repetition)
	p.page.definitions = section(data[middle:end], p.leaf.defined)
	p.page.values = data[end:]
	return nil
}

// validity has a bit for each row of a page, set if the row has a value, and can count those before any row.
type validity struct {
	words  []uint64 // nil if every row has a value
	ranks  []int32  // the set bits before each word
	buffer []byte
	// shifted is scratch space for the bits of one run.
	shifted []uint64
}

// decode reads n definition levels of one bit.
func (v *validity) decode(in *input, levels *hybrid, n int) error {
	v.words = nil
	for at := 0; at < n; {
		taken, err := levels.take(n - at)
		if err != nil {
			return err
		}
		if at == 0 {
			if taken == n && levels.packed == nil && levels.value == 1 {
				return nil
			}
			if err := v.allocate(in, n); err != nil {
				return err
			}
		}
		for done := 0; done < taken; done += 64 {
			word := -uint64(levels.value)
			if levels.packed != nil {
				word = binary.LittleEndian.Uint64(levels.packed[done/8:][:8])
			}
			word &= 1<<uint(taken-done) - 1
			index, shift := (at+done)/64, uint(at%64)
			v.words[index] |= word << shift
			v.words[index+1] |= word >> (64 - shift)
		}
		at += taken
	}
	rank := 0
	for i, word := range v.words {
		v.ranks[i] = int32(rank)
		rank += bits.OnesCount64(word)
	}
	return nil
}

func (v *validity) allocate(in *input, n int) error {
	words := n/64 + 2
	room, err := in.room(&v.buffer, words*12)
	if err != nil {
		return err
	}
	v.words, room = split[uint64](room, words)
	v.ranks, _ = split[int32](room, words)
	clear(v.words)
	return nil
}

// rank returns how many of the rows before this one have a value.
func (v *validity) rank(row int) int {
	if v.words == nil {
		return row
	}
	return int(v.ranks[row>>6]) + bits.OnesCount64(v.words[row>>6]&(1<<(row&63)-1))
}

// from returns the bits of 64 rows.
func (v *validity) from(row int) uint64 {
	shift := uint(row & 63)
	return v.words[row>>6]>>shift | v.words[row>>6+1]<<(64-shift)
}
