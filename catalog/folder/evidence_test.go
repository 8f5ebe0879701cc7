package folder

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// folder saves files, each a name and then its content.
func folder(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, pair[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(pair[1]), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// show returns what a request reads as one line, or the class of its error; and its warnings.
func show(t *testing.T, r Request) (result, warnings string) {
	r.Warn = func(message string) { warnings += message + "\n" }
	schema, rows, err := read(t, r)
	if named, ok := errors.AsType[*types.Error](err); ok {
		return string(named.Class), warnings
	} else if err != nil {
		t.Fatal(err)
	}
	return strings.TrimPrefix(schema.String(), "struct") + " " + strings.Join(rows, " / "), warnings
}

const doubted = string(text.ErrAmbiguous)

func TestGuessesNeedEvidence(t *testing.T) {
	for _, c := range []struct{ name, content, want, warning string }{
		{"a.csv", "p\n+15550002222\n+47\n", "<p:string> +15550002222 / +47", ""},
		{"a.csv", "d\n+5\n-3\n", "<d:bigint> 5 / -3", ""},
		{"a.csv", "g\n23E4\n17\n", "<g:string> 23E4 / 17", ""},
		{"a.csv", "g\n23E4\n1.5\n", "<g:double> 230000.0 / 1.5", ""},
		{"a.csv", "i,l\n1,\"3,5\"\n2,\"1,12\"\n", "<i:bigint,l:string> 1|3,5 / 2|1,12", "decimalSeparator ','"},
		{"a.tsv", "i\tl\n1\t3,5\n", "<i:bigint,l:string> 1|3,5", "decimalSeparator ','"},
		{"a.csv", "i,l\n1,\"3,5\"\n2,\"1,05\"\n", "<i:bigint,l:double> 1|3.5 / 2|1.05", ""},
		{"a.csv", "i,l\n1,\"101,102\"\n", "<i:bigint,l:string> 1|101,102", "decimalSeparator '.'"},
		{"a.csv", "i,l\n1,\"101,102\"\n2,\"1,500\"\n", "<i:bigint,l:bigint> 1|101102 / 2|1500", ""},
		{"a.csv", "i;v\n1;1.100.200\n", "<i:bigint,v:string> 1|1.100.200", "decimalSeparator ','"},
		{"a.csv", "p;v\n0,5;1.100.200\n", "<p:double,v:bigint> 0.5|1100200", ""},
		{"a.csv", "v\n2024.1.2\n2023.3.4\n", "<v:string> 2024.1.2 / 2023.3.4", ""},
		{"a.csv", "i,n\n1,5\n2,?\n3,7\n", "<i:bigint,n:string> 1|5 / 2|? / 3|7", `"n" is text because of the value "?"`},

		{"a.csv", "country,1990,1995\nPeru,1,2\n", "<country:string,1990:bigint,1995:bigint> Peru|1|2", ""},
		{"a.csv", "country,2020\nPeru,1.5\n", "<country:string,2020:double> Peru|1.5", ""},
		{"a.csv", "ann,1990,1995\nbob,1985,1992\n", "<_c0:string,_c1:bigint,_c2:bigint> ann|1990|1995 / bob|1985|1992", ""},
		{"a.csv", ",0,1\n0,7,8\n", "<_c0:bigint,0:bigint,1:bigint> 0|7|8", ""},
		{"a.csv", "0,1,2\n3,4,5\n", "<_c0:bigint,_c1:bigint,_c2:bigint> 0|1|2 / 3|4|5", ""},
		{"a.csv", "name,,\na,b,c\nd,e,f\n", "<name:string,_c1:string,_c2:string> a|b|c / d|e|f", "is taken as the header"},
		{"a.csv", "n|s\n1|a, b\n2|c, d\n", "<n:bigint,s:string> 1|a, b / 2|c, d", ""},
		{"a.csv", "name,\na,1\nb,oops\nc,3\nd,4\n", "<name:string,_c1:string> a|1 / b|oops / c|3 / d|4", "oops"},
		{"a.csv", "# by the logger, v2\nstep,state\n1,on\n", "<step:bigint,state:string> 1|on", `line 1: "# by the logger, v2" is skipped`},
		{"a.csv", "# one, two, three\nx,y\na,b\nc,d\n", "<x:string,y:string> a|b / c|d", "is skipped"},
		{"a.csv", "# by the logger, v2\nx,y\na,b\n", doubted, ""},
		{"a.csv", "#,name\n1,a\n", "<#:bigint,name:string> 1|a", ""},
		{"a.csv", "Stock\nMay\n\nitem;n\nbolt;1\n", "<item:string,n:bigint> bolt|1", `"Stock" is skipped as a title or comment, with 1 more`},
		{"a.csv", "Stock\nitem;n\nbolt;1\nnut;2\n", doubted, ""},
		{"a.csv", "price\n1,5\n2,5\n", string(text.ErrMalformed), ""},
		{"a.csv", "tags\nred;blue\nred;pink\n", "<tags:string> red;blue / red;pink", ""},
		{"a.csv", "id,a (b;c)\n1,x (y;z)\n", "<id:bigint,a (b;c):string> 1|x (y;z)", ""},
		{"a", "id,a (b;c)\n1,x (y;z)\n", "<id:bigint,a (b;c):string> 1|x (y;z)", ""},
		{"a.csv", "a;0,25\nb;1,5\n", "<_c0:string,_c1:bigint> a;0|25 / b;1|5", `though ";" splits every line evenly too`},
		{"a.csv", "a,n\nx,1\na,n\ny,2\n", "<a:string,n:bigint> x|1 / y|2", "repeat the header"},
		{"a.csv", "a,b\n1,2\n,\n3,4\n,\n,\n", "<a:bigint,b:bigint> 1|2 / null|null / 3|4", ""},

		{"a.jsonl", `{"userId":1,"o":{"K":1}}` + "\n" + `{"userid":2,"o":{"k":2}}`, "<userId:bigint,o:struct<K:bigint>> 1|{1} / 2|{2}", ""},
		{"a.jsonl", `{"e":"trade","E":5}` + "\n" + `{"E":6}`, "<e:string,E_1:bigint> trade|5 / null|6", ""},
		{"a.jsonl", `{"n":9007199254740993}` + "\n" + `{"n":0.5}`, "<n:string> 9007199254740993 / 0.5", ""},
		{"a.jsonl", `{"n":1}` + "\n" + `{"n":"none"}`, "<n:string> 1 / none", `because of the value "none"`},
	} {
		got, warnings := show(t, Request{Paths: save(t, c.name, []byte(c.content)), Settings: settings(t)})
		if got != c.want || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%q:\n got %s, with the warnings %q\nwant %s, with %q", c.content, got, warnings, c.want, c.warning)
		}
	}
}

func TestFilesOfTwoLocalesAreDoubted(t *testing.T) {
	german := "shop;amount\nnorth;1,5\n"
	for other, want := range map[string]string{
		"shop,amount\nsouth,\"1,500\"\n": doubted,
		"shop,amount\nsouth,2.5\n":       doubted,
		"shop,amount\nsouth,2\n":         "<shop:string,amount:double> north|1.5 / south|2.0",
	} {
		if got, _ := show(t, Request{Paths: []string{folder(t, "a.csv", german, "b.csv", other)}}); got != want {
			t.Errorf("%q: got %s, want %s", other, got, want)
		}
	}
}

func TestLateCodeIsNotTakenForANumber(t *testing.T) {
	rows := strings.Repeat("a,1\n", 2000)
	r := Request{Paths: save(t, "late.csv", []byte(rows+"a,+15550002222\n"+rows))}
	r.Settings = settings(t, "spark.sql.files.maxPartitionBytes", "512", "flint.files.sampleSize", "512")
	if got, _ := show(t, r); got != string(text.ErrMisfit) {
		t.Errorf("got %.80s", got)
	}
}

func TestTheEndOfALongFileIsJudged(t *testing.T) {
	const count = 300_000 // more than a chunk, as is the filler
	rows := "item,n\n" + strings.Repeat("bolt,1\n", count)
	filler := strings.Repeat(",\r\n", 500_000)
	for _, compressed := range []bool{false, true} {
		request := func(content string, options map[string]string) Request {
			data := bytes.NewBufferString(content)
			if compressed {
				data = &bytes.Buffer{}
				w := gzip.NewWriter(data)
				if _, err := w.Write([]byte(content)); errors.Join(err, w.Close()) != nil {
					t.Fatal(err)
				}
			}
			return Request{Paths: save(t, "long.csv", data.Bytes()), Options: options, Settings: settings(t, "spark.sql.files.maxPartitionBytes", "500KB")}
		}
		totals := rows + ",\nTotal,300000\n" + filler
		if _, _, err := read(t, request(totals, nil)); !errors.Is(err, text.ErrAmbiguous) || !strings.Contains(err.Error(), "line 300003:") {
			t.Errorf("compressed %t: got %v", compressed, err)
		}
		for _, r := range []Request{request(rows+filler, nil), request(totals, map[string]string{"totalsRow": "skip"})} {
			if _, got, err := read(t, r); err != nil || len(got) != count {
				t.Errorf("compressed %t, %v: got %d rows, %v", compressed, r.Options, len(got), err)
			}
		}
	}
}

// What is written to one file is found again with as many rows, unless a doubt is raised; and, given the columns, with
// the same values.
func TestWhatIsCopiedIsDetected(t *testing.T) {
	names := []string{"a", "b", "1", "1990", "true", "#", "# c", "x;y", "x,y", "Total", "NA", "2024-01-01"}
	texts := append([]string{"", "1;2", "1|2", "a, b", "7", "+47", "Total", " a", "\n", `"`, `\"`, "sep=;", "# d", "```"}, names...)
	kinds := []types.Type{types.String, types.String, types.BigInt, types.Double, types.Boolean, types.Date}
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 0))
		batch := &vector.Batch{Len: r.IntN(6)}
		var schema types.Schema
		for _, i := range r.Perm(len(names))[:1+r.IntN(3)] {
			v := vector.New(kinds[r.IntN(len(kinds))])
			for range batch.Len {
				switch {
				case r.IntN(3) == 0:
					v.AppendNulls(1)
				case v.Type == types.String && (len(schema) > 0 || r.IntN(2) == 0):
					v.AppendString(texts[r.IntN(len(texts))] + strings.Repeat("z", vector.OneIf(len(schema) == 0 && r.IntN(2) == 0)))
				case v.Type == types.String:
					v.AppendString(names[i])
				default:
					appendRandom(v, r, true, false)
				}
			}
			schema = append(schema, types.Field{Name: names[i], Type: v.Type})
			batch.Columns = append(batch.Columns, v)
		}
		name := []string{"a.csv", "a.csv", "a.tsv", "a.jsonl", "a.json"}[r.IntN(5)]
		if err := copyAndDetect(t, name, schema, batch); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

func copyAndDetect(t *testing.T, name string, schema types.Schema, batch *vector.Batch) error {
	encoding, err := format.NewFileEncoding(name, "", schema, nil, settings(t))
	if err != nil {
		return err
	}
	var pieces []*vector.Batch
	if batch.Len > 0 {
		pieces = append(pieces, batch)
	} else if strings.Contains(name, "json") {
		return nil // it has no names
	}
	data := encode(t, encoding, pieces...)
	request := Request{Paths: save(t, name, data), Settings: settings(t)}
	if _, got, err := read(t, request); errors.Is(err, text.ErrAmbiguous) {
		return nil
	} else if err != nil || len(got) != batch.Len {
		return fmt.Errorf("%s %q: got %q, %w", name, data, got, err)
	}
	request.Schema = schema
	want := lines(batch)
	for i, row := range want {
		// The one ambiguity of CSV, which the manual names: an empty string, with nothing but NULLs after it.
		if strings.HasSuffix(name, "sv") && row == strings.Repeat("|null", len(schema)-1) {
			want[i] = "null" + row
		}
	}
	if _, got, err := read(t, request); err != nil || !slices.Equal(got, want) {
		return fmt.Errorf("%s %q as %s: got %q, %w; want %q", name, data, schema, got, err, want)
	}
	return nil
}
