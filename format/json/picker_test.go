package json

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func checkPicker(t *testing.T, data []byte) {
	var paths []Path
	for text := range strings.FieldsSeq("$ $.a $.b $.a.b $.a.a $.a[0] $[1] $[0].a $.b[1][0] $.a[*].b $['ab']") {
		path, _ := CompilePath(text)
		paths = append(paths, path)
	}
	picker := NewPicker(paths...)
	picker.Read([]byte(`{"a": {"a": 1, "b": 2}, "b": 3}`)) // which must leave no trace
	picker.Read(data)
	for i, path := range paths {
		got, found := picker.Append(nil, i)
		if want, wanted := path.Append(nil, data); found != wanted || found && string(got) != string(want) {
			t.Fatalf("%v in %s gives %q, %v, not %q, %v", path, data, got, found, want, wanted)
		}
	}
}

func someJSON(random *rand.Rand, depth int) string {
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	kind := random.IntN(4)
	if depth == 0 || kind == 0 {
		return oneOf("null", "true", "false", "0", "-0", "12", "1.50", "3e2", "1.5E-1",
			`""`, `"a longer text,"`, `"x\"é\n"`, `'q'`, "\"\t\"")
	}
	items := make([]string, random.IntN(4))
	for i := range items {
		if items[i] = oneOf("", " ", "\n") + someJSON(random, depth-1) + oneOf("", "", " "); kind > 1 {
			items[i] = oneOf(`"a"`, `"a"`, `"b"`, ` "b" `, `"ab"`, `""`, `"\u0061"`) + ":" + items[i]
		}
	}
	if kind > 1 {
		return "{" + strings.Join(items, ",") + "}"
	}
	return "[" + strings.Join(items, ",") + "]"
}

func TestPickerAgreesWithPaths(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		data := []byte(someJSON(random, 3))
		switch at := random.IntN(len(data)); random.IntN(4) {
		case 0:
			const others = "{}[],:\"\\ 0.en\x00"
			data[at] = others[random.IntN(len(others))]
		case 1:
			data = append(data[:at], data[min(at+1+random.IntN(9), len(data)):]...)
		}
		checkPicker(t, data)
	}
	for depth := maxDepth - 2; depth <= maxDepth+1; depth++ {
		checkPicker(t, []byte(`{"a": 1, "b": `+strings.Repeat("[", depth)+strings.Repeat("]", depth)+"}"))
	}
}

func FuzzPicker(f *testing.F) {
	f.Add([]byte(`{"a": [{"b": null}, 1.5e3], "b": "x\u00e9"}`))
	f.Fuzz(checkPicker)
}
