package rdd_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/flint/flint/rdd"
)

func TestTextFileGivesEachLineOnceWhereverItIsCut(t *testing.T) {
	c, _ := open(t)
	want := []string{"", "one", "", "", "två tre", "4"}
	plain := strings.Join(want, "\n")
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	must(w.Write([]byte(plain)))(t)
	equal(t, w.Close(), nil)
	for _, text := range []string{
		plain, plain + "\n", "\ufeff" + plain, strings.Join(want, "\r\n") + "\r\n", strings.Join(want, "\r"), zipped.String(),
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain))(t),
	} {
		path := filepath.Join(t.TempDir(), "lines")
		equal(t, os.WriteFile(path, []byte(text), 0o600), nil)
		for _, partitions := range []int{0, 2, 3, 5, 7, 11, 100} {
			equal(t, must(rdd.TextFile(c, path, partitions).Collect(ctx))(t), want)
		}
	}
	failsWith(t, "PATH_NOT_FOUND", second(rdd.TextFile(c, filepath.Join(t.TempDir(), "absent"), 0).Count(ctx)))
}

func TestSaveAsTextFile(t *testing.T) {
	c, _ := open(t)
	folder, words := filepath.Join(t.TempDir(), "out"), rdd.Parallelize(c, []string{"a", "b", "c"}, 2)
	failing := words.Filter(func(word string) (bool, error) {
		if word == "c" {
			return false, errFlaky
		}
		return true, nil
	})
	equal(t, failing.SaveAsTextFile(ctx, folder), errFlaky)
	equal(t, words.SaveAsTextFile(ctx, folder), nil)
	equal(t, filesIn(folder, ""), []string{filepath.Join(folder, "_SUCCESS"), filepath.Join(folder, "part-00000"), filepath.Join(folder, "part-00001")})
	equal(t, must(rdd.TextFile(c, folder, 0).Collect(ctx))(t), []string{"a", "b", "c"})
	failsWith(t, "PATH_ALREADY_EXISTS", words.SaveAsTextFile(ctx, folder))
}
