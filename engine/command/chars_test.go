package command_test

import (
	"os"
	"path/filepath"
	"testing"
)

func TestStoredChars(t *testing.T) {
	s := open(t, t.TempDir())
	s.run("CREATE TABLE t (c STRING, m MAP<STRING, STRING>)", "INSERT INTO t VALUES ('a', map('k', 'v'))")
	define := func(ofString, ofMap string) {
		t.Helper()
		text := `{"version": 1, "kind": "managed", "format": "parquet", "columns": [
			{"name": "c", "type": "string", "chars": ` + ofString + `},
			{"name": "m", "type": {"type": "map", "keyType": "string", "valueType": "string"}, "chars": ` + ofMap + `}]}`
		if err := os.WriteFile(filepath.Join(s.dir, "warehouse", "t", "_flint_table.json"), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}

	define(`{"kind": "char", "length": 3}`, `{"parts": [null, {"kind": "varchar", "length": 2}]}`)
	s.expect("DESCRIBE t", "c|char(3)|null, m|map<string,varchar(2)>|null")
	s.expect("TABLE t", "a  |{k -> v}")
	s.expectError("INSERT INTO t VALUES ('a', map('k', 'long'))", "EXCEED_LIMIT_LENGTH")

	for _, damaged := range [][2]string{
		{`{"kind": "nchar", "length": 3}`, "null"}, {`{"kind": "char", "length": -1}`, "null"}, {`{"parts": [null]}`, "null"},
		{"null", `{"parts": [null]}`}, {"null", `{"kind": "char", "length": 3}`},
	} {
		define(damaged[0], damaged[1])
		s.expectError("TABLE t", "CORRUPTED_CATALOG_METADATA")
	}
}
