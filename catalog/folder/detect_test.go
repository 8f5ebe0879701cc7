package folder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flint/flint/format/text"
	"github.com/flint/flint/types"
)

func utf16LE(s string) (out string) {
	for _, c := range []byte(s) {
		out += string([]byte{c, 0})
	}
	return out
}

func TestOneTableSavedInManyWays(t *testing.T) {
	const clean = "item,price,sold\nbolt,1234.5,2024-01-31\nnut,-0.25,2024-02-01\n"
	for name, content := range map[string]string{
		"clean.csv":          clean,
		"windows.csv":        "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"old mac.csv":        strings.ReplaceAll(clean, "\n", "\r"),
		"unicode.tsv":        "\xff\xfe" + utf16LE(strings.ReplaceAll(clean, ",", "\t")),
		"no extension":       strings.TrimSpace(strings.ReplaceAll(clean, ",", "|")),
		"spaced.csv":         strings.ReplaceAll(clean, ",", ", "),
		"trailing.csv":       strings.ReplaceAll(clean, "\n", ",\n"),
		"titled.csv":         "Sales report,,\nPrinted 2024-03-01,,\n,,\n" + clean + ",,\n\n",
		"joined.csv":         "item,price,sold\nbolt,1234.5,2024-01-31\nitem,price,sold\nnut,-0.25,2024-02-01\n",
		"german.csv":         "sep=;\nitem;price;sold\nbolt;1.234,5;31.01.2024\nnut;-0,25;01.02.2024\n",
		"american.csv":       "item,price,sold\n\"bolt\",\"1,234.50\",1/31/2024\nnut,(0.25),2/1/2024\n",
		"month names.csv":    "item,price,sold\nbolt,1.2345E3,31-Jan-2024\nnut,-.25,\"February 1, 2024\"\n",
		"lines.json":         `{"item":"bolt","price":1234.5,"sold":"2024-01-31"}` + "\r\n\r\n" + `{"sold":"2024-02-01","item":"nut","price":-0.25}`,
		"indented.jsonl":     "\ufeff[\n {\"item\": \"bolt\",\n  \"price\": 1234.5, \"sold\": \"31/01/2024\"},\n {\"item\": \"nut\", \"price\": -0.25, \"sold\": \"01/02/2024\"}\n]\n",
		"json, no extension": `{"item":"bolt","price":1234.5,"sold":"2024/01/31"}{"item":"nut","price":-0.25,"sold":"2024/02/01"}`,
	} {
		t.Run(name, func(t *testing.T) {
			schema, rows, err := read(t, Request{Paths: save(t, name, []byte(content)), Settings: settings(t)})
			if err != nil || schema.String() != "struct<item:string,price:double,sold:date>" {
				t.Fatalf("read %s: %v", schema, err)
			}
			expectRows(t, rows, []string{"bolt|1234.5|2024-01-31", "nut|-0.25|2024-02-01"})
		})
	}
}

func TestQuotesMeanAnEmptyStringUnlessAllIsQuoted(t *testing.T) {
	for content, want := range map[string]string{
		"n,s\n1,\"a\"\n2,\"\"\n":                 "2|",
		"\"n\",\"s\"\n\"1\",\"a\"\n\"2\",\"\"\n": "2|null",
	} {
		_, rows, err := read(t, Request{Paths: save(t, "quotes.csv", []byte(content)), Settings: settings(t)})
		if err != nil {
			t.Fatal(err)
		}
		expectRows(t, rows, []string{"1|a", want})
	}
}

func TestAFileOfRejectsKeepsItsCorruptRecords(t *testing.T) {
	for name, content := range map[string]string{"rejects.csv": "n,_corrupt_record\n1,x\n", "rejects.json": `{"n":1,"_corrupt_record":"x"}`} {
		_, rows, err := read(t, Request{Paths: save(t, name, []byte(content)), Settings: settings(t)})
		if err != nil {
			t.Fatal(err)
		}
		expectRows(t, rows, []string{"1|x"})
	}
}

func TestDoubtsNameTheLineAndTheOption(t *testing.T) {
	for _, c := range []struct {
		content string
		class   types.ErrorClass
		line    int
		// With the option, the last row is want.
		option, value, want string
	}{
		{"id,day\n1,01/02/2024\n2,03/04/2024\n", text.ErrAmbiguous, 2, "dateFormat", "M/d/yyyy", "2|2024-03-04"},
		{"id;n\n1;1,234\n2;5,678\n", text.ErrAmbiguous, 2, "decimalSeparator", ",", "2|5.678"},
		{"item,n\na,1\nb,2\nTotal,3\n", text.ErrAmbiguous, 4, "totalsRow", "skip", "b|2"},
		{"item,n,kg\n,,kg\na,1,2\nb,2,3\nc,3,4\n", text.ErrAmbiguous, 2, "header", "true", "c|3|4"},
		{"id,city\r\n1,Oslo\r\n2,Z\xfcrich\r\n", text.ErrMalformed, 3, "encoding", "windows-1252", "2|Zürich"},
		{"a,b\n1,2\n3,4\n5,6\n7\n", text.ErrMalformed, 5, "mode", "PERMISSIVE", "7|null"},
	} {
		r := Request{Paths: save(t, "doubt.csv", []byte(c.content)), Settings: settings(t)}
		_, _, err := read(t, r)
		if !errors.Is(err, c.class) || !strings.Contains(err.Error(), fmt.Sprintf("doubt.csv, line %d:", c.line)) ||
			!strings.Contains(err.Error(), c.option) {
			t.Errorf("%q: got %v, want %s at line %d, with the option %s", c.content, err, c.class, c.line, c.option)
		}
		r.Options = map[string]string{strings.ToLower(c.option): c.value}
		if _, rows, err := read(t, r); err != nil || rows[len(rows)-1] != c.want {
			t.Errorf("%q with %s: got %q, %v", c.content, c.option, rows, err)
		}
	}
}

func TestLateValueIsNeverLost(t *testing.T) {
	for name, layout := range map[string]string{"late.csv": "a,%s\n", "late.jsonl": `{"s":"a","n":%s}` + "\n"} {
		rows := strings.Repeat(fmt.Sprintf(layout, "1"), 2000)
		r := Request{Paths: save(t, name, []byte(rows+fmt.Sprintf(layout, "2.5")+rows))}
		r.Settings = settings(t, "spark.sql.files.maxPartitionBytes", "512", "flint.files.sampleSize", "512")
		if _, _, err := read(t, r); !errors.Is(err, text.ErrMisfit) || !strings.Contains(err.Error(), "line 2001:") {
			t.Errorf("%s, from a sample: got %v", name, err)
		}
		r.Settings = settings(t, "spark.sql.files.maxPartitionBytes", "512", "flint.files.sampleSize", "-1")
		if _, got, err := read(t, r); err != nil || got[2000] != "a|2.5" {
			t.Errorf("%s, from every row: got %d rows, %v", name, len(got), err)
		}
	}
}

func TestStandardInputIsReadOnce(t *testing.T) {
	in, err := os.Open(save(t, "in", []byte("a;b\n1;x\n"))[0])
	if err != nil {
		t.Fatal(err)
	}
	defer func(real *os.File) { os.Stdin = real }(os.Stdin)
	defer func() { _ = in.Close() }()
	os.Stdin = in
	f := NewOpener()
	defer f.Close()
	for range 2 {
		if source, err := f.Open(t.Context(), Request{Paths: []string{"-"}}); err != nil || source.Schema().String() != "struct<a:bigint,b:string>" {
			t.Fatalf("got %v, %v", source, err)
		}
	}
}

func TestFolderOfManyFiles(t *testing.T) {
	dir := t.TempDir()
	var want []string
	for i := range 1500 { // more than a process may usually have open
		want = append(want, fmt.Sprint(i))
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("%04d.csv", i)), fmt.Appendf(nil, "n\n%d\n", i), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	_, got, err := read(t, Request{Paths: []string{dir}})
	if err != nil {
		t.Fatal(err)
	}
	expectRows(t, got, want)
}
