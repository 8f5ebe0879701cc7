package folder

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/flint/flint/format"
	"github.com/flint/flint/types"
)

func checkNamed(t *testing.T, err error) {
	if _, named := errors.AsType[*types.Error](err); err != nil && (!named || errors.Is(err, types.InternalError)) {
		t.Fatalf("the error is not one for users: %v", err)
	}
}

// fuzzText checks that any text gives rows or a named error, and the same rows however it is cut into splits.
func fuzzText(f *testing.F, file string, requests []Request, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		paths := save(t, file, data)
		for _, r := range requests {
			r.Paths, r.Settings = paths, settings(t)
			_, whole, err := read(t, r)
			checkNamed(t, err)
			r.Settings = settings(t, "spark.sql.files.maxPartitionBytes", "16")
			_, inSplits, splitErr := read(t, r)
			if checkNamed(t, splitErr); (err == nil) != (splitErr == nil) {
				t.Fatalf("with %v, whole: %v; in splits: %v", r.Options, err, splitErr)
			}
			expectRows(t, inSplits, whole)
		}
	})
}

func FuzzCSV(f *testing.F) {
	fuzzText(f, "fuzz.csv", []Request{
		{},
		{Format: "csv", Options: map[string]string{"header": "true", "multiLine": "true", "comment": "#"}},
		{Format: "csv", Schema: schemaOf(f, "i INT, d DECIMAL(5,2), at TIMESTAMP, _corrupt_record STRING")},
	},
		"id,name,day\n1,\"a \"\"b\"\"\nc\",2024-01-31\n2,,31/01/2024\n",
		"Title\r\n\r\nx;y;z\r\n1,5;\"1.000,25\";1 Feb 2024 9:30 PM\r\n;;\r\n",
		"\xff\xfea\x00\t\x00b\x00\n\x00", "a|b\n\"x\\\"y\"|\"never closed\n#note\n")
}

func FuzzJSON(f *testing.F) {
	fuzzText(f, "fuzz.json", []Request{
		{},
		{Format: "json"},
		{Format: "json", Options: map[string]string{"multiLine": "true"}},
		{Format: "json", Schema: schemaOf(f, "a ARRAY<INT>, b STRUCT<c: DATE>, m MAP<STRING, DOUBLE>, _corrupt_record STRING")},
	},
		`{"a":[1,null],"b":{"c":"2024-01-31"}}`+"\n"+`{"m":{"\ud83d\ude00":-1e5},"a":[]}`+"\n{\"a\":\n",
		`[{"a":1}, {'b':NaN}]`+"\n[]\n3", "{\n \"a\": [[{}], \"x\"]\n}{}")
}

func smallParquet(t testing.TB, codec string) []byte {
	schema := schemaOf(t, "i INT, str STRING, large DECIMAL(38,10), m MAP<STRING, ARRAY<INT>>")
	encoding, err := format.NewEncoding("parquet", schema, map[string]string{"compression": codec}, settings(t))
	if err != nil {
		t.Fatal(err)
	}
	return encode(t, encoding, randomBatch(schema, rand.New(rand.NewPCG(5, 6)), 40, true, true))
}

func FuzzParquet(f *testing.F) {
	f.Add(smallParquet(f, "none"))
	f.Add(smallParquet(f, "snappy"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _, err := read(t, Request{Paths: save(t, "fuzz.parquet", data)})
		checkNamed(t, err)
	})
}
