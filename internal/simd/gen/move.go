package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// gather is not vectorized, because many processors now run their gather instructions slowly, to close a side channel.
// It gains by unrolling, and by leaving the bounds to one pass beforehand.
func gather(size uint8) {
	kernel(fmt.Sprintf("gather%dAVX2", size), "func(out, values *byte, rows []int32)")
	out, values, rows := number("out"), number("values"), start("rows")
	byEights("rows", func(reg.GPVirtual) {
		for lane := range 8 {
			r, v, place := build.GP64(), build.XMM(), at(out, lane*int(size))
			build.MOVL(at(rows, 4*lane), r.As32())
			switch size {
			case 1:
				build.MOVBLZX(element(values, r, 1), r.As32())
				build.MOVB(r.As8(), place)
			case 4:
				build.MOVL(element(values, r, 4), r.As32())
				build.MOVL(r.As32(), place)
			case 8:
				build.MOVQ(element(values, r, 8), r)
				build.MOVQ(r, place)
			default:
				build.ADDQ(r, r)
				build.VMOVDQU(element(values, r, 8), v)
				build.VMOVDQU(v, place)
			}
		}
		build.ADDQ(operand.U8(32), rows)
		build.ADDQ(operand.U32(8*uint32(size)), out)
	})
	finish()
}

func widen() {
	kernel("widenAVX2", "func(out []int64, values []int32)")
	out, values := start("out"), start("values")
	byEights("values", func(i reg.GPVirtual) {
		for half := range 2 {
			v := build.YMM()
			build.VPMOVSXDQ(element(values, i, 4).Offset(16*half), v)
			build.VMOVDQU(v, element(out, i, 8).Offset(32*half))
		}
	})
	finish()
}

// Keep is all ones to add to the words, and 0 to overwrite them.
func pack() {
	kernel("packAVX2", "func(words []uint64, values []int64, base, shift, keep uint64) uint64")
	words, values, seen := start("words"), start("values"), zeros()
	base, shift, keep := repeated(number("base"), 8), repeated(number("shift"), 8), repeated(number("keep"), 8)
	byEights("values", func(i reg.GPVirtual) {
		a, b := offsets(element(values, i, 8), base)
		for half, offset := range []reg.VecVirtual{a, b} {
			word, old := element(words, i, 8).Offset(32*half), build.YMM()
			build.VPOR(offset, seen, seen)
			build.VPSLLVQ(shift, offset, offset)
			build.VPAND(word, keep, old)
			build.VPOR(old, offset, offset)
			build.VMOVDQU(offset, word)
		}
	})
	finish(fold(seen, 8, build.VPOR))
}

// bounds keeps 8 running extremes of each kind, in arrays that it is given.
func bounds() {
	kernel("boundsAVX2", "func(values []int64, least, most *[8]int64)")
	values, extremes := start("values"), [2]reg.GPVirtual{number("least"), number("most")}
	var running [2][2]reg.VecVirtual
	each := func(f func(kind, half int)) {
		for i := range 4 {
			f(i/2, i%2)
		}
	}
	each(func(kind, half int) {
		running[kind][half] = build.YMM()
		build.VMOVDQU(at(extremes[kind], 32*half), running[kind][half])
	})
	byEights("values", func(i reg.GPVirtual) {
		each(func(kind, half int) {
			v, better, best := build.YMM(), build.YMM(), running[kind][half]
			build.VMOVDQU(element(values, i, 8).Offset(32*half), v)
			if kind == 0 {
				build.VPCMPGTQ(v, best, better)
			} else {
				build.VPCMPGTQ(best, v, better)
			}
			build.VBLENDVPD(better, v, best, best)
		})
	})
	each(func(kind, half int) { build.VMOVDQU(running[kind][half], at(extremes[kind], 32*half)) })
	finish()
}

// sum adds the low and the high halves apart, the latter after flipping the sign bit, so that nothing overflows. Step is
// 8, or 0 to use the same 8 flags throughout.
func sum() {
	kernel("sumAVX2", "func(values []int64, nulls *bool, step uint64) (low, high uint64)")
	values, nulls, step := start("values"), number("nulls"), number("step")
	low, high, none, sign := zeros(), zeros(), zeros(), constant(1<<63, 8)
	byEights("values", func(i reg.GPVirtual) {
		for half := range 2 {
			v, part := build.YMM(), build.YMM()
			build.VPMOVZXBQ(at(nulls, 4*half), v)
			build.VPCMPEQQ(none, v, v)
			build.VPAND(element(values, i, 8).Offset(32*half), v, v)
			build.VPBLENDD(operand.U8(0b10101010), none, v, part)
			build.VPADDQ(part, low, low)
			build.VPXOR(sign, v, v)
			build.VPSRLQ(operand.U8(32), v, v)
			build.VPADDQ(v, high, high)
		}
		build.ADDQ(step, nulls)
	})
	add := func(a, b, out operand.Op) { build.VPADDQ(a, b, out) }
	finish(fold(low, 8, add), fold(high, 8, add))
}

func highest() {
	kernel("highestAVX2", "func(values []int32) uint32")
	values, most := start("values"), zeros()
	byEights("values", func(i reg.GPVirtual) { higher(element(values, i, 4), most, most) })
	finish(fold(most, 4, higher).As32())
}

// expand loads up to 8 values of dense beyond those that it uses.
func expand() {
	kernel("expandAVX2", "func(out []int32, nulls []bool, dense []int32, present []byte, filler uint64)")
	out, nulls, dense, present := start("out"), start("nulls"), start("dense"), start("present")
	table, filler, used, ones := address("bitRanks"), repeated(number("filler"), 4), zero(), build.GP64()
	build.MOVQ(operand.U64(0x0101010101010101), ones)
	byEights("out", func(i reg.GPVirtual) {
		bits, flags, ranks, v := build.GP64(), build.GP64(), build.YMM(), build.YMM()
		build.MOVBLZX(at(present, 0), bits.As32())
		build.INCQ(present)
		build.VPMOVSXBD(element(table, bits, 8), ranks)
		build.VPERMD(element(dense, used, 4), ranks, v)
		build.VBLENDVPS(ranks, filler, v, v)
		build.VMOVDQU(v, element(out, i, 4))
		build.MOVQ(element(table, bits, 8), flags)
		build.SHRQ(operand.U8(7), flags)
		build.ANDQ(ones, flags)
		build.MOVQ(flags, element(nulls, i, 1))
		build.POPCNTL(bits.As32(), bits.As32())
		build.ADDQ(bits, used)
	})
	finish()
}
