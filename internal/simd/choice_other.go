//go:build !amd64 || purego

package simd

var useAVX2 = false

// The functions below only let the package compile.
const noAVX2 = "this build has no AVX2 kernels"

func selectRange32AVX2([]int32, []int32, uint64, uint64, uint64) int { panic(noAVX2) }

func selectRange64AVX2([]int32, []int64, uint64, uint64, uint64) int { panic(noAVX2) }

func selectInBitmap32AVX2([]int32, []int32, []uint64, uint64, uint64) int { panic(noAVX2) }

func selectInBitmap64AVX2([]int32, []int64, []uint64, uint64, uint64) int { panic(noAVX2) }

func selectInSmallBitmapAVX2([]int32, []int32, []uint64) int { panic(noAVX2) }

func selectFlagsAVX2([]int32, []bool, uint64) int { panic(noAVX2) }

func gather1AVX2(*byte, *byte, []int32) { panic(noAVX2) }

func gather4AVX2(*byte, *byte, []int32) { panic(noAVX2) }

func gather8AVX2(*byte, *byte, []int32) { panic(noAVX2) }

func gather16AVX2(*byte, *byte, []int32) { panic(noAVX2) }

func sumAVX2([]int64, *bool, uint64) (uint64, uint64) { panic(noAVX2) }

func widenAVX2([]int64, []int32) { panic(noAVX2) }

func packAVX2([]uint64, []int64, uint64, uint64, uint64) uint64 { panic(noAVX2) }

func boundsAVX2([]int64, *[8]int64, *[8]int64) { panic(noAVX2) }

func highestAVX2([]int32) uint32 { panic(noAVX2) }

func expandAVX2([]int32, []bool, []int32, []byte, uint64) { panic(noAVX2) }

func decodeRunsAVX2([]int32, []byte, uint64, *uint8) (int, int, uint32) { panic(noAVX2) }

func unsnappyAVX2([]byte, []byte) bool { panic(noAVX2) }

func matchAVX2([]uint64, []byte, uint64, uint64) { panic(noAVX2) }

func rebase1To4AVX2([]int32, *byte, uint64) { panic(noAVX2) }

func rebase2To4AVX2([]int32, *byte, uint64) { panic(noAVX2) }

func rebase1To8AVX2([]int64, *byte, uint64) { panic(noAVX2) }

func rebase2To8AVX2([]int64, *byte, uint64) { panic(noAVX2) }

func rebase4To8AVX2([]int64, *byte, uint64) { panic(noAVX2) }
