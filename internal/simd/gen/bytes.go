package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Data has 64 bytes for each word.
func match() {
	kernel("matchAVX2", "func(words []uint64, data []byte, a, b uint64)")
	words, last, data := start("words"), end("words", 8), start("data")
	var wanted [2]reg.VecVirtual
	for i, name := range []string{"a", "b"} {
		wanted[i] = build.YMM()
		build.VMOVQ(number(name), wanted[i].AsX())
		build.VPBROADCASTB(wanted[i].AsX(), wanted[i])
	}
	build.Label("loop")
	for half := range 2 {
		first, second, found := build.YMM(), build.YMM(), build.GP32()
		build.VPCMPEQB(at(data, 32*half), wanted[0], first)
		build.VPCMPEQB(at(data, 32*half), wanted[1], second)
		build.VPOR(second, first, first)
		build.VPMOVMSKB(first, found)
		build.MOVL(found, at(words, 4*half))
	}
	build.ADDQ(operand.U8(64), data)
	build.ADDQ(operand.U8(8), words)
	build.CMPQ(words, last)
	build.JB(to("loop"))
	finish()
}

// rebase widens unsigned distances of one size to integers of another, and adds a base to each.
func rebase(from, size uint8) {
	kernel(fmt.Sprintf("rebase%dTo%dAVX2", from, size), fmt.Sprintf("func(out []int%d, distances *byte, base uint64)", 8*size))
	widen := map[[2]uint8]func(...operand.Op){
		{1, 4}: build.VPMOVZXBD, {2, 4}: build.VPMOVZXWD, {1, 8}: build.VPMOVZXBQ, {2, 8}: build.VPMOVZXWQ, {4, 8}: build.VPMOVZXDQ,
	}[[2]uint8{from, size}]
	add := map[uint8]func(...operand.Op){4: build.VPADDD, 8: build.VPADDQ}[size]
	out, distances, base := start("out"), number("distances"), repeated(number("base"), size)
	byEights("out", func(i reg.GPVirtual) {
		for lane := 0; lane < 8; lane += 32 / int(size) {
			v := build.YMM()
			widen(element(distances, i, from).Offset(lane*int(from)), v)
			add(base, v, v)
			build.VMOVDQU(v, element(out, i, size).Offset(lane*int(size)))
		}
	})
	finish()
}
