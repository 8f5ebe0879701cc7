package declare

import (
	"math"
)

// JavaRandom gives the numbers of java.util.Random.
type JavaRandom struct{ state uint64 }

const javaMultiplier = 0x5DEECE66D

// NewJavaRandom returns the generator for a seed.
func NewJavaRandom(seed int64) JavaRandom { return JavaRandom{uint64(seed) ^ javaMultiplier} }

func (r *JavaRandom) next(bits int) uint64 {
	r.state = (r.state*javaMultiplier + 0xB) & (1<<48 - 1)
	return r.state >> (48 - bits)
}

// Double is nextDouble().
func (r *JavaRandom) Double() float64 { return float64(r.next(26)<<27+r.next(27)) / (1 << 53) }

// Natural is nextInt(Integer.MAX_VALUE).
func (r *JavaRandom) Natural() int64 {
	for {
		if n := r.next(31); n < math.MaxInt32 {
			return int64(n)
		}
	}
}
