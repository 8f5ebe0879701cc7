package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// selecting writes to out the positions of the values that pass. The test gives a bit for each of 8 values.
func selecting(size uint8, test func(values operand.Mem) reg.GPVirtual) {
	out, values, table, kept := start("out"), start("values"), address("setBits"), zero()
	first, eight := zeros(), constant(8, 4)
	byEights("values", func(i reg.GPVirtual) {
		passed, rows := test(element(values, i, size)), build.YMM()
		build.VPMOVZXBD(element(table, passed, 8), rows)
		build.VPADDD(first, rows, rows)
		build.VMOVDQU(rows, element(out, kept, 4))
		build.POPCNTL(passed.As32(), passed.As32())
		build.ADDQ(passed, kept)
		build.VPADDD(eight, first, first)
	})
	finish(kept)
}

func signs(v reg.VecVirtual) reg.GPVirtual {
	r := build.GP64()
	build.VMOVMSKPS(v, r.As32())
	return r
}

// AVX2 compares only signed numbers, so the callers flip the top bits of least and span.
func selectRange32() {
	kernel("selectRange32AVX2", "func(out, values []int32, least, span, flip uint64) int")
	least, span, flip := repeated(number("least"), 4), repeated(number("span"), 4), number("flip")
	selecting(4, func(values operand.Mem) reg.GPVirtual {
		v := build.YMM()
		build.VMOVDQU(values, v)
		build.VPSUBD(least, v, v)
		build.VPCMPGTD(span, v, v)
		outside := signs(v)
		build.XORQ(flip, outside)
		return outside
	})
}

func selectRange64() {
	kernel("selectRange64AVX2", "func(out []int32, values []int64, least, span, flip uint64) int")
	least, span, flip := repeated(number("least"), 8), repeated(number("span"), 8), number("flip")
	selecting(8, func(values operand.Mem) reg.GPVirtual {
		a, b := offsets(values, least)
		build.VPCMPGTQ(span, a, a)
		build.VPCMPGTQ(span, b, b)
		outside := signs(halves(a, b, lowHalves))
		build.XORQ(flip, outside)
		return outside
	})
}

// offsets loads 8 values of 8 bytes, less a base.
func offsets(values operand.Mem, base reg.VecVirtual) (a, b reg.VecVirtual) {
	a, b = build.YMM(), build.YMM()
	build.VMOVDQU(values, a)
	build.VMOVDQU(values.Offset(32), b)
	build.VPSUBQ(base, a, a)
	build.VPSUBQ(base, b, b)
	return a, b
}

const lowHalves, highHalves = 0b10_00_10_00, 0b11_01_11_01

// halves returns one half of each lane of a, and then of b.
func halves(a, b reg.VecVirtual, which uint8) reg.VecVirtual {
	v := build.YMM()
	build.VSHUFPS(operand.U8(which), b, a, v)
	build.VPERMQ(operand.U8(0b11_01_10_00), v, v)
	return v
}

// testBits returns, for each offset, that bit of its word.
func testBits(words, offset, thirtyOne reg.VecVirtual) reg.GPVirtual {
	build.VPANDN(thirtyOne, offset, offset)
	build.VPSLLVD(offset, words, words)
	return signs(words)
}

// Last is the highest position in the bitmap, as words of 4 bytes.
func selectInBitmap(size uint8) {
	kernel(fmt.Sprintf("selectInBitmap%dAVX2", 8*size),
		fmt.Sprintf("func(out []int32, values []int%d, bitmap []uint64, least, last uint64) int", 8*size))
	bitmap, least, last := start("bitmap"), repeated(number("least"), size), repeated(number("last"), 4)
	thirtyOne, none, indexes := constant(31, 4), zeros(), build.AllocLocal(32)
	selecting(size, func(values operand.Mem) reg.GPVirtual {
		offset, index, inRange := build.YMM(), build.YMM(), build.YMM()
		if size == 4 {
			build.VMOVDQU(values, offset)
			build.VPSUBD(least, offset, offset)
		} else {
			a, b := offsets(values, least)
			offset = halves(a, b, lowHalves)
			build.VPCMPEQD(none, halves(a, b, highHalves), inRange)
		}
		build.VPSRLD(operand.U8(5), offset, index)
		build.VPMINUD(last, index, index)
		build.VMOVDQU(index, indexes)
		words := loadWords(bitmap, indexes)
		if size == 8 {
			build.VPAND(inRange, words, words)
		}
		return testBits(words, offset, thirtyOne)
	})
}

// loadWords does the work of a gather instruction; see gather for why.
func loadWords(base reg.GPVirtual, indexes operand.Mem) reg.VecVirtual {
	words := build.YMM()
	for lane := range 8 {
		r, word := build.GP64(), build.YMM()
		build.MOVL(indexes.Offset(4*lane), r.As32())
		if lane == 0 {
			build.VPBROADCASTD(element(base, r, 4), words)
		} else {
			build.VPBROADCASTD(element(base, r, 4), word)
			build.VPBLENDD(operand.U8(1<<lane), word, words, words)
		}
	}
	return words
}

func selectFlags() {
	kernel("selectFlagsAVX2", "func(out []int32, values []bool, flip uint64) int")
	flip := number("flip")
	selecting(1, func(values operand.Mem) reg.GPVirtual {
		v, set := build.XMM(), build.GP64()
		build.VMOVQ(values, v)
		build.VPSLLQ(operand.U8(7), v, v)
		build.VPMOVMSKB(v, set.As32())
		build.XORQ(flip, set)
		return set
	})
}

// The bitmap of 256 bits stays in a register, and no value is beyond it.
func selectInSmallBitmap() {
	kernel("selectInSmallBitmapAVX2", "func(out, values []int32, bitmap []uint64) int")
	bitmap, thirtyOne := build.YMM(), constant(31, 4)
	build.VMOVDQU(at(start("bitmap"), 0), bitmap)
	selecting(4, func(values operand.Mem) reg.GPVirtual {
		offset, words := build.YMM(), build.YMM()
		build.VMOVDQU(values, offset)
		build.VPSRLD(operand.U8(5), offset, words)
		build.VPERMD(bitmap, words, words)
		return testBits(words, offset, thirtyOne)
	})
}
