package main

import (
	"bytes"
	"os"
	"slices"
	"testing"
)

func TestGeneratedFileIsCurrent(t *testing.T) {
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("../../builtin.go"); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("builtin.go is out of date (%v); run go generate ./functions", err)
	}
}

func TestParameters(t *testing.T) {
	for _, c := range []struct {
		signature string
		required  []string
		hasMore   bool
	}{
		{"pi() DOUBLE", nil, false},
		{"left(str STRING, len INT) SAME", []string{"str", "lenValue"}, false},
		{"round(x NUMERIC, scale INT = 0)", []string{"x"}, true},
		{"count(* | x ANY, ...) BIGINT", []string{"x"}, true},
		{"f(s DECIMAL(16,6)[, zone STRING])", []string{"s"}, true},
		{"ceil(x DOUBLE)\nceil(x DECIMAL, scale INT)", []string{"x"}, true},
		{"log(x DOUBLE)\nlog(base DOUBLE, x DOUBLE)", nil, true},
	} {
		if required, hasMore := parameters(c.signature); !slices.Equal(required, c.required) || hasMore != c.hasMore {
			t.Errorf("%s: got %v, %v", c.signature, required, hasMore)
		}
	}
}
