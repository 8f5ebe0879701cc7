package murmur

import (
	"encoding/binary"
	"math/bits"
)

func mix(hash, word uint32) uint32 {
	hash ^= bits.RotateLeft32(word*0xcc9e2d51, 15) * 0x1b873593
	return bits.RotateLeft32(hash, 13)*5 + 0xe6546b64
}

func finish(hash uint32, length int) uint32 {
	hash ^= uint32(length)
	hash = (hash ^ hash>>16) * 0x85ebca6b
	hash = (hash ^ hash>>13) * 0xc2b2ae35
	return hash ^ hash>>16
}

// Int hashes four bytes.
func Int(value, seed uint32) uint32 { return finish(mix(seed, value), 4) }

// Long hashes eight bytes.
func Long(value uint64, seed uint32) uint32 {
	return finish(mix(mix(seed, uint32(value)), uint32(value>>32)), 8)
}

// Bytes hashes as Spark does: each byte after the last whole word counts as a word, with its sign.
func Bytes(data []byte, seed uint32) uint32 {
	length := len(data)
	for ; len(data) >= 4; data = data[4:] {
		seed = mix(seed, binary.LittleEndian.Uint32(data))
	}
	for _, b := range data {
		seed = mix(seed, uint32(int8(b)))
	}
	return finish(seed, length)
}
