package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// snappyState is the registers of the decoder. Each round starts with in and out before their ends, and goes at most
// 22 bytes into the one and 80 into the other before it looks again. Longer literals are checked first.
type snappyState struct {
	in, inEnd, out, outStart, outEnd reg.GPVirtual
	tag, size, offset, from, table   reg.GPVirtual
	bytes                            reg.VecVirtual
}

func unsnappy() {
	kernel("unsnappyAVX2", "func(out, in []byte) bool")
	s := snappyState{
		in: start("in"), inEnd: end("in", 1), out: start("out"), outStart: start("out"), outEnd: end("out", 1),
		tag: build.GP64(), size: build.GP64(), offset: build.GP64(), from: build.GP64(), table: address("snappyCopies"),
		bytes: build.YMM(),
	}
	s.shortElements()
	s.longLiteral()
	s.longCopy()

	valid := build.GP64()
	build.Label("done")
	build.XORQ(s.outEnd, s.out)
	build.XORQ(s.inEnd, s.in)
	build.ORQ(s.in, s.out)
	build.SETEQ(valid.As8())
	finish(valid.As8())
	build.Label("corrupt")
	finish(zero().As8())
}

// shortElements takes a literal, if one comes, and then a copy. Neither a length nor the kind of copy is branched on.
func (s snappyState) shortElements() {
	build.Label("resume")
	build.MOVBLZX(at(s.in, 0), s.tag.As32())
	build.JMP(to("next"))
	build.Label("round")
	build.TESTB(operand.U8(3), s.tag.As8())
	build.JNE(to("copy"))
	build.SHRL(operand.U8(2), s.tag.As32())
	build.CMPL(s.tag.As32(), operand.U8(16))
	build.JAE(to("longLiteral"))
	build.VMOVDQU(at(s.in, 1), s.bytes.AsX())
	build.VMOVDQU(s.bytes.AsX(), at(s.out, 0))
	build.LEAQ(element(s.out, s.tag, 1).Offset(1), s.out)
	build.LEAQ(element(s.in, s.tag, 1).Offset(2), s.in)
	build.MOVBLZX(at(s.in, 0), s.tag.As32())
	build.TESTB(operand.U8(3), s.tag.As8())
	build.JEQ(to("next"))
	build.CMPQ(s.in, s.inEnd)
	build.JAE(to("done"))

	build.Label("copy")
	build.MOVWLZX(at(s.in, 1), s.offset.As32())
	build.MOVL(s.column(0), s.size.As32())
	build.ANDL(s.column(1), s.offset.As32())
	build.ORL(s.column(2), s.offset.As32())
	build.CMPL(s.offset.As32(), s.size.As32())
	build.JB(to("longCopy"))
	s.findSource()
	build.BTL(operand.U8(1), s.tag.As32())
	// Both places of the next tag are loaded, so that it need not wait for this one.
	build.MOVBLZX(at(s.in, 2), s.tag.As32())
	build.MOVBLZX(at(s.in, 3), s.offset.As32())
	build.CMOVLCS(s.offset.As32(), s.tag.As32())
	build.ADCQ(operand.U8(2), s.in)
	build.VMOVDQU(at(s.from, 0), s.bytes.AsX())
	build.VMOVDQU(s.bytes.AsX(), at(s.out, 0))
	build.ADDQ(s.size, s.out)

	build.Label("next")
	build.CMPQ(s.out, s.outEnd)
	build.JAE(to("done"))
	build.CMPQ(s.in, s.inEnd)
	build.JB(to("round"))
	build.JMP(to("done"))
}

// column returns a field of snappyCopies for the tag.
func (s snappyState) column(i int) operand.Mem { return element(s.table, s.tag, 4).Offset(1024 * i) }

// findSource compares as signed numbers, because a large offset may lead below address 0.
func (s snappyState) findSource() {
	build.MOVQ(s.out, s.from)
	build.SUBQ(s.offset, s.from)
	build.CMPQ(s.from, s.outStart)
	build.JLT(to("corrupt"))
}

// longLiteral finds its length less 1 in tag.
func (s snappyState) longLiteral() {
	build.Label("longLiteral")
	build.LEAQ(at(s.in, 1), s.from)
	build.CMPL(s.tag.As32(), operand.U8(60))
	build.JB(to("literalBytes"))
	build.LEAQ(at(s.tag, -59), s.size)
	build.ADDQ(s.size, s.from)
	build.SHLL(operand.U8(3), s.size.As32())
	build.BZHIL(s.size.As32(), at(s.in, 1), s.tag.As32())
	build.Label("literalBytes")
	build.LEAQ(element(s.from, s.tag, 1).Offset(1), s.in)
	build.LEAQ(element(s.out, s.tag, 1).Offset(1), s.size)
	build.CMPQ(s.in, s.inEnd)
	build.JA(to("corrupt"))
	build.CMPQ(s.size, s.outEnd)
	build.JA(to("corrupt"))
	s.moveUpToSize("literalLoop", s.bytes)
}

// moveUpToSize copies a register's worth at a time until out reaches the address in size, and starts the next round.
func (s snappyState) moveUpToSize(label string, bytes reg.Register) {
	build.Label(label)
	build.VMOVDQU(at(s.from, 0), bytes)
	build.VMOVDQU(bytes, at(s.out, 0))
	build.ADDQ(operand.U8(uint8(bytes.Size())), s.from)
	build.ADDQ(operand.U8(uint8(bytes.Size())), s.out)
	build.CMPQ(s.out, s.size)
	build.JB(to(label))
	build.MOVQ(s.size, s.out)
	build.JMP(to("resume"))
}

// longCopy takes a copy that is long, overlaps its source, or has an offset of 4 bytes.
func (s snappyState) longCopy() {
	build.Label("longCopy")
	build.MOVBLZX(s.size.As8(), s.size.As32())
	build.ADDQ(s.out, s.size)
	build.ANDL(operand.U8(3), s.tag.As32())
	build.CMPL(s.tag.As32(), operand.U8(3))
	build.JNE(to("copyBytes"))
	build.MOVL(at(s.in, 1), s.offset.As32())
	build.INCL(s.tag.As32())
	build.Label("copyBytes")
	build.LEAQ(element(s.in, s.tag, 1).Offset(1), s.in)
	s.findSource()
	build.CMPQ(s.offset, operand.U8(16))
	build.JB(to("pattern"))
	s.moveUpToSize("copyLoop", s.bytes.AsX())

	build.Label("pattern")
	build.SHLL(operand.U8(5), s.offset.As32())
	build.JEQ(to("corrupt"))
	build.ADDQ(address("snappyPatterns"), s.offset)
	build.VMOVDQU(at(s.from, 0), s.bytes.AsX())
	build.VPSHUFB(at(s.offset, 0), s.bytes.AsX(), s.bytes.AsX())
	for i := range 4 {
		if i > 0 {
			build.VPSHUFB(at(s.offset, 16), s.bytes.AsX(), s.bytes.AsX())
		}
		build.VMOVDQU(s.bytes.AsX(), at(s.out, 16*i))
	}
	build.MOVQ(s.size, s.out)
	build.JMP(to("resume"))
}
