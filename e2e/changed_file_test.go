package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/flint/flint"
	"github.com/flint/flint/storage"
)

// A slow reader holds the scan back, so most of the file is read after the change.
func TestAFileThatChangesDuringAScanFailsIt(t *testing.T) {
	s := open(t, flint.Cores(1), flint.Conf("flint.batch.rows", "100"))
	folder := t.TempDir()
	mustExec(t, s, "INSERT OVERWRITE DIRECTORY '"+filepath.ToSlash(folder)+"' USING parquet SELECT xxhash64(id) AS n FROM range(0, 100000, 1, 1)")
	files, err := filepath.Glob(filepath.Join(folder, "*.parquet"))
	if err != nil || len(files) != 1 {
		t.Fatalf("got the files %q, %v", files, err)
	}
	rows := 0
	for _, err = range flint.Rows[int64](t.Context(), s.Read().Parquet(folder)) {
		rows++
		if rows > 1 {
			continue
		}
		if err := os.Chtimes(files[0], time.Time{}, time.Now().Add(time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	if !errors.Is(err, storage.ErrRead) || !strings.Contains(err.Error(), "it changed") {
		t.Errorf("after %d rows, got %v", rows, err)
	}
}
