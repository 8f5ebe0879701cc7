package e2e

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/flint/flint"
	"github.com/flint/flint/e2e/sqltest"
)

// foreignTable is a table on a disk, of the ids 0 to 9,999 in one file, whose log a test goes on with as another writer would.
type foreignTable struct {
	*testing.T
	folder, name string
	// add is the fields of the action that added the file, without the brace that ends them.
	add string
}

func newForeignTable(t *testing.T, properties string) foreignTable {
	t.Helper()
	f := foreignTable{T: t, folder: t.TempDir()}
	f.name = "delta.`" + f.folder + "`"
	execAll(t, f.open(), "CREATE TABLE "+f.name+" TBLPROPERTIES ("+cmp.Or(properties, "a = 'b'")+") AS SELECT id FROM range(10000)")
	_, add, _ := strings.Cut(f.commit(0), `{"add":`)
	f.add = strings.TrimSuffix(add, "}}\n")
	return f
}

func (f foreignTable) open() *flint.Session { return sqltest.Default.Open(f.T) }

func (f foreignTable) logFile(name string) string { return filepath.Join(f.folder, "_delta_log", name) }

func (f foreignTable) commitFile(version int) string {
	return f.logFile(fmt.Sprintf("%020d.json", version))
}

func (f foreignTable) commit(version int) string {
	return string(must(os.ReadFile(f.commitFile(version)))(f.T))
}

func (f foreignTable) write(path string, lines ...string) {
	f.Helper()
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		f.Fatal(err)
	}
}

// vector writes a deletion vector to a file, and returns the field that describes it.
func (f foreignTable) vector(name string, rows ...uint64) string {
	data := append(binary.LittleEndian.AppendUint32(nil, 1681511377), must(roaring64.BitmapOf(rows...).ToBytes())(f.T)...)
	framed := append(binary.BigEndian.AppendUint32([]byte{1}, uint32(len(data))), data...)
	path := filepath.Join(f.folder, name)
	f.write(path, string(binary.BigEndian.AppendUint32(framed, crc32.ChecksumIEEE(data))))
	return fmt.Sprintf(`,"deletionVector":{"storageType":"p","pathOrInlineDv":"file://%s","offset":1,"sizeInBytes":%d,"cardinality":%d}`,
		filepath.ToSlash(path), len(data), len(rows))
}

// replaceVector commits the file with another vector. An empty one is none.
func (f foreignTable) replaceVector(version int, old, vector string) {
	f.write(f.commitFile(version), `{"add":`+f.add+vector+"}}", `{"remove":`+f.add+old+"}}")
}

func TestDeletionVectors(t *testing.T) {
	f := newForeignTable(t, "'delta.enableDeletionVectors' = 'true', 'delta.enableChangeDataFeed' = 'true'")
	first, second := f.vector("one.bin", 0, 4095, 4096), f.vector("two.bin", 0, 4095, 4096, 9999)
	f.replaceVector(1, "", first)
	f.replaceVector(2, first, second)
	s := f.open()
	wantCell(t, s.SQL("SELECT count(*) FROM "+f.name), "9996")
	wantCell(t, s.SQL("SELECT sum(id) FROM "+f.name+" WHERE id BETWEEN 4094 AND 4097"), "8191")
	wantCell(t, s.SQL("SELECT max(id) FROM "+f.name+" VERSION AS OF 1"), "9999")
	wantCell(t, s.SQL("SELECT concat(id, _change_type) FROM table_changes_by_path(?, 2)", f.folder), "9999delete")
	execAll(t, s, "UPDATE "+f.name+" SET id = -id WHERE id BETWEEN 4094 AND 4097")
	wantCell(t, s.SQL("SELECT concat(count(*), ' ', min(id)) FROM "+f.name), "9996 -4097")

	f.write(filepath.Join(f.folder, "one.bin"), strings.Replace(string(must(os.ReadFile(filepath.Join(f.folder, "one.bin")))(t)), "\xff", "\xfe", 1))
	wantError(t, s.SQL("SELECT count(*) FROM "+f.name+" VERSION AS OF 1"), "DELTA_CORRUPT_DELETION_VECTOR", "checksum")
}

func TestDamagedDeltaLogs(t *testing.T) {
	f := newForeignTable(t, "")
	execAll(t, f.open(), "INSERT INTO "+f.name+" VALUES (1)", "INSERT INTO "+f.name+" VALUES (2)")
	whole := f.commit(1)
	count := func() *flint.DataFrame { return f.open().SQL("SELECT count(*) FROM " + f.name) }
	for _, damaged := range []string{
		"", whole[:len(whole)-10], whole[:strings.Index(whole, "\n")+1], strings.Replace(whole, `"add"`, `"adx"`, 1),
		strings.Replace(whole, `"path"`, `"pat"`, 1), "\x00\x00\x00",
	} {
		f.write(f.commitFile(1), damaged)
		wantError(t, count(), "DELTA_CORRUPT_LOG", "00001.json")
	}
	f.write(f.commitFile(1), strings.ReplaceAll(whole, "\n", "\r\n"), `{"later":{"unknown":1}}`)
	f.write(f.logFile("_last_checkpoint"), `{"version":7`)
	wantCell(t, count(), "10002")
	if err := os.Remove(f.commitFile(1)); err != nil {
		t.Fatal(err)
	}
	wantError(t, count(), "DELTA_VERSIONS_NOT_CONTIGUOUS", "version 1")
}

func TestUnknownDeltaFeatures(t *testing.T) {
	f := newForeignTable(t, "")
	s := f.open()
	f.write(f.commitFile(1), `{"protocol":{"minReaderVersion":1,"minWriterVersion":7,"writerFeatures":["rowTracking"]}}`)
	wantCell(t, s.SQL("SELECT count(*) FROM "+f.name), "10000")
	for _, statement := range []string{"DELETE FROM ", "VACUUM ", "OPTIMIZE ", "TRUNCATE TABLE "} {
		_, err := s.Exec(t.Context(), statement+f.name)
		wantClass(t, err, "DELTA_UNSUPPORTED_FEATURES_FOR_WRITE", "rowTracking")
	}
	f.write(f.commitFile(2), `{"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":["future"],"writerFeatures":["future"]}}`)
	wantError(t, s.SQL("SELECT count(*) FROM "+f.name), "DELTA_UNSUPPORTED_FEATURES_FOR_READ", "future")
}

func TestDeltaCheckpointWithSidecar(t *testing.T) {
	f := newForeignTable(t, "'delta.checkpointInterval' = '1'")
	execAll(t, f.open(), "INSERT INTO "+f.name+" VALUES (1)")
	const version = "00000000000000000001"
	sidecar := f.logFile("_sidecars/part.parquet")
	err := errors.Join(os.Mkdir(filepath.Dir(sidecar), 0o700), os.Rename(f.logFile(version+".checkpoint.parquet"), sidecar),
		os.Remove(f.commitFile(0)))
	if err != nil {
		t.Fatal(err)
	}
	f.write(f.logFile(version+".checkpoint.0000000001.0000000002.parquet"), "one part of two")
	f.write(f.logFile(version+".checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11.json"),
		`{"checkpointMetadata":{"version":1}}`, `{"sidecar":{"path":"part.parquet","sizeInBytes":1,"modificationTime":1}}`)
	wantCell(t, f.open().SQL("SELECT count(*) FROM "+f.name), "10001")
	f.write(sidecar, "")
	wantError(t, f.open().SQL("SELECT count(*) FROM "+f.name), "DELTA_CORRUPT_LOG", "part.parquet")
}

func TestDeltaTimes(t *testing.T) {
	f := newForeignTable(t, "")
	s := f.open()
	execAll(t, s, "DELETE FROM "+f.name+" WHERE id > 0", "INSERT INTO "+f.name+" VALUES (1)")
	now := time.Now().Truncate(time.Second)
	daysAgo := func(days int) time.Time { return now.Add(-time.Duration(days) * 24 * time.Hour) }
	age := func(path string, days int) {
		if err := os.Chtimes(path, daysAgo(days), daysAgo(days)); err != nil {
			t.Fatal(err)
		}
	}
	for version, days := range []int{30, 10, 3} {
		age(f.commitFile(version), days)
	}
	for _, path := range must(filepath.Glob(filepath.Join(f.folder, "*.parquet")))(t) {
		age(path, 30)
	}
	asOf := func(at time.Time) *flint.DataFrame {
		return s.SQL("SELECT count(id) FROM "+f.name+" TIMESTAMP AS OF ?", at)
	}
	wantCell(t, asOf(daysAgo(10).Add(-time.Millisecond)), "10000")
	wantCell(t, asOf(daysAgo(10)), "1")
	wantCell(t, asOf(daysAgo(3)), "2")

	// The table had its first version until ten days ago, even if no tombstone says so any longer.
	f.write(f.commitFile(1), regexp.MustCompile(`"deletionTimestamp":\d+,`).ReplaceAllString(f.commit(1), ""))
	age(f.commitFile(1), 10)
	s = f.open()
	execAll(t, s, "VACUUM "+f.name+" RETAIN 264 HOURS")
	wantCell(t, asOf(daysAgo(11)), "10000")
	execAll(t, s, "VACUUM "+f.name)
	wantError(t, asOf(daysAgo(11)), "FAILED_READ_FILE")
	wantCell(t, asOf(daysAgo(7)), "1")
}

func TestTableThatWasMadeAgainIsReadAgain(t *testing.T) {
	f := newForeignTable(t, "")
	s := f.open()
	wantCell(t, s.SQL("SELECT count(*) FROM "+f.name), "10000")
	if err := os.RemoveAll(f.folder); err != nil {
		t.Fatal(err)
	}
	execAll(t, f.open(), "CREATE TABLE "+f.name+" AS SELECT 1 AS other", "INSERT INTO "+f.name+" VALUES (2)")
	wantCell(t, s.SQL("SELECT sum(other) FROM "+f.name), "3")
}
