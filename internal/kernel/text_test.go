package kernel

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// someTexts has lengths on both sides of each limit: of an inline string, of a block, and of a writer's room.
func someTexts(random *rand.Rand) *vector.Vector {
	v := vector.New(types.String)
	for range 1 + random.IntN(700) {
		text := make([]byte, random.IntN([]int{5, 13, 13, 30, 30, 30, 300, 12000}[random.IntN(8)]))
		for i := range text {
			text[i] = byte(random.IntN(128))
		}
		if v.AppendBytes(text); random.IntN(9) == 0 {
			v.AppendNulls(1)
		}
	}
	return v
}

func TestTextKernelsAgreeWithStrings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	middle := Part(func(s []byte, _ []*vector.Vector, _ int) ([]byte, error) {
		return s[len(s)/3 : len(s)-len(s)/4], nil
	})
	twice := func(args []*vector.Vector, n int, out *vector.Vector) error {
		Begin(args, n, out)
		return Join(vector.ConstantText(types.String, "--"), []*vector.Vector{args[0], args[0]}, out)
	}
	cases := []struct {
		kernel Func
		want   func(string) string
	}{
		{Append1(AppendUpper), strings.ToUpper}, {Append1(AppendLower), strings.ToLower},
		{Append1(func(_, s []byte) []byte { return s }), strings.Clone},
		{middle, func(s string) string { return s[len(s)/3 : len(s)-len(s)/4] }},
		{twice, func(s string) string { return s + "--" + s }},
	}
	for range 20 {
		in, out := someTexts(random), vector.New(types.String)
		for i, c := range cases {
			if err := c.kernel([]*vector.Vector{in}, in.Len(), out); err != nil {
				t.Fatal(err)
			}
			for row, view := range vector.Values[vector.View](out) {
				if out.IsNull(row) != in.IsNull(row) {
					t.Fatalf("kernel %d changes whether row %d is NULL", i, row)
				}
				want := vector.ConstantText(types.String, c.want(string(in.Bytes(row))))
				isEqual := vector.EqualViews(&view, out.Buffers, &vector.Values[vector.View](want)[0], want.Buffers)
				if !in.IsNull(row) && !isEqual {
					t.Fatalf("kernel %d gives %.40q for %.40q", i, out.Bytes(row), in.Bytes(row))
				}
			}
		}
	}
}

func TestIsASCIISeesEveryByte(t *testing.T) {
	for length := range 30 {
		text := bytes.Repeat([]byte{0x7F}, length)
		for at := range text {
			if text[at] = 0x80; IsASCII(text) {
				t.Errorf("%q is not ASCII", text)
			}
			text[at] = 0x7F
		}
		if !IsASCII(text) {
			t.Errorf("%q is ASCII", text)
		}
	}
}
