package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// gather reads no further than last, and returns the highest row that was asked for.
func gather(size uint8) {
	kernel(fmt.Sprintf("gather%dAVX2", 8*size), fmt.Sprintf("func(out, values []uint%d, rows []int32, last uint64) uint32", 8*size))
	out, values, rows := start("out"), start("values"), start("rows")
	last, highest := repeated(number("last"), 4), zeros()
	byEights("rows", func(i reg.GPVirtual) {
		index := build.YMM()
		build.VMOVDQU(element(rows, i, 4), index)
		build.VPMAXUD(index, highest, highest)
		build.VPMINUD(last, index, index)
		for half := range int(size / 4) {
			all, got := build.YMM(), zeros()
			build.VPCMPEQD(last, last, all)
			if half == 1 {
				build.VEXTRACTI128(operand.U8(1), index, index.AsX())
			}
			if size == 4 {
				build.VPGATHERDD(all, element(values, index, 4), got)
			} else {
				build.VPGATHERDQ(all, element(values, index.AsX(), 8), got)
			}
			build.VMOVDQU(got, element(out, i, size).Offset(32*half))
		}
	})
	finish(fold(highest, 4, higher).As32())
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
