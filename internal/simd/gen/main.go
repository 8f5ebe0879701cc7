package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	build.ConstraintExpr("amd64,!purego")
	selectRange32()
	selectRange64()
	selectInBitmap(4)
	selectInBitmap(8)
	selectInSmallBitmap()
	selectFlags()
	for _, size := range []uint8{1, 4, 8, 16} {
		gather(size)
	}
	sum()
	widen()
	pack()
	bounds()
	highest()
	expand()
	decodeRuns()
	unsnappy()
	match()
	for _, sizes := range [][2]uint8{{1, 4}, {2, 4}, {1, 8}, {2, 8}, {4, 8}} {
		rebase(sizes[0], sizes[1])
	}
	build.Generate()
}

func kernel(name, signature string) {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Pragma("noescape")
}

func number(name string) reg.GPVirtual {
	r := build.GP64()
	build.Load(build.Param(name), r)
	return r
}

func start(slice string) reg.GPVirtual {
	r := build.GP64()
	build.Load(build.Param(slice).Base(), r)
	return r
}

func length(slice string) reg.GPVirtual {
	r := build.GP64()
	build.Load(build.Param(slice).Len(), r)
	return r
}

// end returns the address after a slice of elements with the given size.
func end(slice string, size uint8) reg.GPVirtual {
	r := length(slice)
	build.LEAQ(element(start(slice), r, size), r)
	return r
}

func zero() reg.GPVirtual {
	r := build.GP64()
	build.XORL(r.As32(), r.As32())
	return r
}

func address(global string) reg.GPVirtual {
	r := build.GP64()
	build.LEAQ(operand.NewDataAddr(operand.Symbol{Name: "·" + global}, 0), r)
	return r
}

func at(pointer reg.Register, offset int) operand.Mem {
	return operand.Mem{Base: pointer, Disp: offset}
}

func element(base, index reg.Register, size uint8) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: size}
}

func to(label string) operand.LabelRef { return operand.LabelRef(label) }

// repeated returns a vector with the low 4 or 8 bytes of a register in each lane.
func repeated(r reg.GPVirtual, size uint8) reg.VecVirtual {
	v := build.YMM()
	build.VMOVQ(r, v.AsX())
	if size == 4 {
		build.VPBROADCASTD(v.AsX(), v)
	} else {
		build.VPBROADCASTQ(v.AsX(), v)
	}
	return v
}

func constant(value uint64, size uint8) reg.VecVirtual {
	r := build.GP64()
	build.MOVQ(operand.U64(value), r)
	return repeated(r, size)
}

func zeros() reg.VecVirtual {
	v := build.YMM()
	build.VPXOR(v, v, v)
	return v
}

// byEights runs the body for each 8 elements of a slice, whose length is a multiple of 8 above 0.
func byEights(slice string, body func(i reg.GPVirtual)) {
	i, n := zero(), length(slice)
	build.Label("loop")
	body(i)
	build.ADDQ(operand.U8(8), i)
	build.CMPQ(i, n)
	build.JB(to("loop"))
}

// fold combines all lanes of 4 or 8 bytes with an instruction, and returns the result.
func fold(v reg.VecVirtual, size uint8, combine func(a, b, out operand.Op)) reg.GPVirtual {
	other, r := build.XMM(), build.GP64()
	build.VEXTRACTI128(operand.U8(1), v, other)
	combine(other, v.AsX(), v.AsX())
	for bytes := uint8(8); bytes >= size; bytes /= 2 {
		build.VPSRLDQ(operand.U8(bytes), v.AsX(), other)
		combine(other, v.AsX(), v.AsX())
	}
	build.VMOVQ(v.AsX(), r)
	return r
}

func higher(a, b, out operand.Op) { build.VPMAXUD(a, b, out) }

func finish(results ...reg.Register) {
	for i, r := range results {
		build.Store(r, build.ReturnIndex(i))
	}
	build.VZEROUPPER()
	build.RET()
}
