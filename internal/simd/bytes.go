package simd

import (
	"unsafe"
)

// Match sets a bit for each byte of data that is a or b, with 64 to a word, and returns the words that that takes.
func Match(words []uint64, data []byte, a, b byte) []uint64 {
	words = words[:(len(data)+63)/64]
	done := 0
	if useAVX2 && len(data) >= 64 {
		done = len(data) / 64
		matchAVX2(words[:done], data, uint64(a), uint64(b))
	}
	clear(words[done:])
	for i := 64 * done; i < len(data); i++ {
		if data[i] == a || data[i] == b {
			words[i/64] |= 1 << (i % 64)
		}
	}
	return words
}

// Distance is how far an integer lies above a base.
type Distance interface{ uint8 | uint16 | uint32 }

// Rebase sets each value of out to the base plus its distance, which is of a narrower type. The sums wrap around.
func Rebase[T Word, D Distance](out []T, distances []D, base T) {
	distances = distances[:len(out)]
	done := eights(len(out))
	if done > 0 {
		from := (*byte)(unsafe.Pointer(&distances[0]))
		narrow := unsafe.Slice((*int32)(unsafe.Pointer(&out[0])), done)
		switch wide := unsafe.Pointer(&out[0]); [2]uintptr{unsafe.Sizeof(distances[0]), unsafe.Sizeof(base)} {
		case [2]uintptr{1, 4}:
			rebase1To4AVX2(narrow, from, uint64(base))
		case [2]uintptr{2, 4}:
			rebase2To4AVX2(narrow, from, uint64(base))
		case [2]uintptr{1, 8}:
			rebase1To8AVX2(unsafe.Slice((*int64)(wide), done), from, uint64(base))
		case [2]uintptr{2, 8}:
			rebase2To8AVX2(unsafe.Slice((*int64)(wide), done), from, uint64(base))
		case [2]uintptr{4, 8}:
			rebase4To8AVX2(unsafe.Slice((*int64)(wide), done), from, uint64(base))
		default:
			done = 0
		}
	}
	for i := done; i < len(out); i++ {
		out[i] = base + T(distances[i])
	}
}
