package digest

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"
)

func TestNumbersHashAsTheirBytesDo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 1000 {
		value, seed := r.Uint64(), r.Uint64()
		stored := binary.LittleEndian.AppendUint64(nil, value)
		if x := (xx{}); x.long(value, seed) != x.bytes(stored, seed) || x.word(uint32(value), seed) != x.bytes(stored[:4], seed) {
			t.Fatalf("%x with the seed %x does not hash as the library has it", value, seed)
		}
	}
}
