package declare

import (
	"cmp"
	"math/rand/v2"

	"github.com/flint/flint/builtin"
)

// Twister is the Mersenne Twister as Spark seeds and reads it for shuffle and uuid. It starts afresh in each partition.
type Twister struct {
	task      *builtin.Task
	seed      int64
	partition int
	state     [twisterWords]uint32
	at        int
}

const twisterWords = 624

// NewTwister takes its seed from the argument at a position, or if there is none, by chance.
func NewTwister(call *builtin.Call, position int) *Twister {
	t := &Twister{task: cmp.Or(call.Task, &builtin.Task{}), seed: rand.Int64(), partition: -1}
	if position < len(call.Args) {
		t.seed, _ = Integer(call, position)
	}
	return t
}

// restart is the algorithm's seeding by an array, here of the two halves of a number.
func (t *Twister) restart(seed int64) {
	state, key := &t.state, [2]uint32{uint32(seed >> 32), uint32(seed)}
	mixed := func(i int) uint32 { return state[i-1] ^ state[i-1]>>30 }
	state[0] = 19650218
	for i := 1; i < twisterWords; i++ {
		state[i] = 1812433253*mixed(i) + uint32(i)
	}
	i := 1
	for round := range 2*twisterWords - 1 {
		if round < twisterWords {
			state[i] = (state[i] ^ mixed(i)*1664525) + key[round%2] + uint32(round%2)
		} else {
			state[i] = (state[i] ^ mixed(i)*1566083941) - uint32(i)
		}
		if i++; i == twisterWords {
			state[0], i = state[twisterWords-1], 1
		}
	}
	state[0], t.at = 1<<31, 0
}

// Uint32 returns the next bits.
func (t *Twister) Uint32() uint32 {
	if t.partition != t.task.Partition {
		t.partition = t.task.Partition
		t.restart(t.seed + int64(t.partition))
	}
	next := (t.at + 1) % twisterWords
	y := t.state[t.at]&(1<<31) | t.state[next]&(1<<31-1)
	y = t.state[(t.at+397)%twisterWords] ^ y>>1 ^ (y&1)*0x9908b0df
	t.state[t.at], t.at = y, next
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

// Below returns a number from 0 up to n, as Java draws it.
func (t *Twister) Below(n int32) int32 {
	for {
		bits := int32(t.Uint32() >> 1)
		if n&(n-1) == 0 {
			return int32(int64(n) * int64(bits) >> 31)
		} else if bits-bits%n+(n-1) >= 0 {
			return bits % n
		}
	}
}
