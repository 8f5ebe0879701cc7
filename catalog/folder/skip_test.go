package folder

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/flint/flint/format"
	"github.com/flint/flint/storage"
)

type numbered struct {
	ID   int64  `parquet:"id,plain"`
	Name string `parquet:"name,plain"`
}

func TestAFileThatIsOverwrittenCannotBeReadOn(t *testing.T) {
	path := save(t, "data", []byte("old"))[0]
	listed, err := storage.Listing{Find: func(string) (*storage.Storage, error) { return storage.Local, nil }}.List(t.Context(), []string{path})
	if err != nil {
		t.Fatal(err)
	}
	input, err := listed[0].Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = input.Close() }()
	if n, err := input.ReadAt(make([]byte, 3), 0); n != 3 || err != nil {
		t.Fatal(n, err)
	}
	later := listed[0].Modified.Add(time.Minute) // the clock may not have ticked
	if err := errors.Join(os.WriteFile(path, []byte("new"), 0o666), os.Chtimes(path, later, later)); err != nil {
		t.Fatal(err)
	}
	n, err := input.ReadAt(make([]byte, 3), 0)
	if n != 0 || err == nil || !strings.Contains(err.Error(), "changed") {
		t.Fatalf("read %d bytes, with the error %v", n, err)
	}
	skip := format.NewSkipper(format.NewOptions(map[string]string{"ignoreCorruptFiles": "true"}), settings(t), func(string) {})
	if skip.Filter(listed[0], storage.ReadError(path, err)) == nil {
		t.Error("a file that changed was skipped as a corrupt one")
	}
}

func TestDamagedPagesAreSkipped(t *testing.T) {
	data := foreignBytes(t, []numbered{{1, "first"}, {2, "second"}}, parquet.MaxRowsPerRowGroup(1))
	damaged := slices.Clone(data)
	damaged[bytes.Index(damaged, []byte("\x06\x00\x00\x00second"))+4]++ // which the page's checksum tells
	var warnings []string
	r := Request{Format: "parquet", Paths: slices.Concat(save(t, "damaged", damaged), save(t, "sound", data))}
	if _, _, err := read(t, r); !errors.Is(err, storage.ErrRead) {
		t.Fatalf("got %v", err)
	}
	r.Options = map[string]string{"ignoreCorruptFiles": "true"}
	r.Warn = func(message string) { warnings = append(warnings, message) }
	_, got, err := read(t, r)
	if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], r.Paths[0]) {
		t.Fatalf("the error is %v, and the warnings are %q", err, warnings)
	}
	expectRows(t, got, []string{"1|first", "1|first", "2|second"})
}

func TestMissingFilesAreSkipped(t *testing.T) {
	for _, key := range []string{"ignoreMissingFiles", "ignoreCorruptFiles"} {
		paths := save(t, "gone.parquet", foreignBytes(t, []numbered{{1, "a"}}))
		warnings := 0
		source, err := NewOpener().Open(t.Context(), Request{
			Paths: paths, Settings: settings(t, "spark.sql.files."+key, "true"), Warn: func(string) { warnings++ },
		})
		if err != nil {
			t.Fatal(err)
		}
		scan := &format.Scan{Columns: source.Schema(), BatchRows: 8}
		splits, err := source.Splits(t.Context(), scan)
		if err := errors.Join(err, os.Remove(paths[0])); err != nil {
			t.Fatal(err)
		}
		reader, _ := source.NewReader(scan, nil)
		err = reader.Open(t.Context(), splits[0])
		if key == "ignoreCorruptFiles" {
			if err == nil {
				t.Error("a missing file was skipped as a corrupt one")
			}
		} else if n, _ := reader.Next(); err != nil || n != 0 || warnings != 1 {
			t.Errorf("got %d rows, %d warnings and the error %v", n, warnings, err)
		}
	}
}

func TestDamagedTextIsSkipped(t *testing.T) {
	for format, line := range map[string]string{"csv": "1\n", "json": `{"a":1}` + "\n"} {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := w.Write([]byte(line))
		if err := errors.Join(err, w.Close()); err != nil {
			t.Fatal(err)
		}
		var warnings []string
		r := Request{Format: format, Paths: slices.Concat(save(t, "cut.gz", packed.Bytes()[:12]), save(t, "sound.gz", packed.Bytes()))}
		if _, _, err := read(t, r); !errors.Is(err, storage.ErrRead) {
			t.Fatalf("%s: got %v", format, err)
		}
		r.Options = map[string]string{"ignoreCorruptFiles": "true"}
		r.Warn = func(message string) { warnings = append(warnings, message) }
		_, got, err := read(t, r)
		if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], r.Paths[0]) {
			t.Fatalf("%s: the error is %v, and the warnings are %q", format, err, warnings)
		}
		expectRows(t, got, []string{"1"})
	}
}
