package iceberg

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	ice "github.com/apache/iceberg-go"

	"github.com/flint/flint"
	"github.com/flint/flint/cluster"
	"github.com/flint/flint/format"
)

// onEach runs a test in one process, and on executors.
func onEach(t *testing.T, test func(s session), options ...flint.Option) {
	t.Run("local", func(t *testing.T) { test(open(t, options...)) })
	t.Run("executors", func(t *testing.T) { test(open(t, append(options, cluster.Master("local-cluster[2,1]"))...)) })
}

func TestColumnsGoByFieldID(t *testing.T) {
	onEach(t, func(s session) {
		s.run("CREATE TABLE t AS SELECT 1 AS n, 'old' AS gone, 1.5F AS x, named_struct('a', 2) AS s")
		s.setSchema(`
			{"id": 4, "name": "renamed", "required": false, "type": {"type": "struct", "fields": [
				{"id": 5, "name": "b", "required": true, "type": "long"},
				{"id": 6, "name": "a", "required": false, "type": "date", "initial-default": "2020-02-29"}]}},
			{"id": 1, "name": "n", "required": false, "type": "long"},
			{"id": 3, "name": "x", "required": false, "type": "double"},
			{"id": 7, "name": "gone", "required": false, "type": "string", "write-default": "it's"},
			{"id": 8, "name": "big", "required": false, "type": "long", "initial-default": 9007199254740993},
			{"id": 9, "name": "bin", "required": false, "type": "binary", "initial-default": "00ff"}`)
		s.run("INSERT INTO t (n, renamed) VALUES (3000000000, named_struct('b', 4, 'a', NULL))")
		const first = "{2, 2020-02-29} | 1 | 1.5 | NULL | 9007199254740993 | 00FF"
		s.want("FROM t", first+"; {4, null} | 3000000000 | NULL | it's | NULL | NULL")
		s.want("SELECT * FROM t WHERE big > 0 AND n = 1 AND x < 2 AND gone IS NULL", first)
		s.want("SELECT n FROM t WHERE big IS NULL", "3000000000")
		s.refuses("INSERT INTO t (renamed) VALUES (named_struct('b', NULL, 'a', NULL))", "NOT_NULL_ASSERT_VIOLATION", "renamed")
	})
}

func TestImportedFiles(t *testing.T) {
	onEach(t, func(s session) {
		s.run("CREATE TABLE t (n INT, k STRING) PARTITIONED BY (k)")
		for n, k := range []any{"", "a", nil} {
			s.commitForeign("t", foreign{query: fmt.Sprint("SELECT ", n, " AS number"), partition: map[int]any{1000: k}})
		}
		s.refuses("FROM t", format.ErrFooter, "no name mapping")
		s.edit("t", func(m object) {
			m["properties"] = object{"schema.name-mapping.default": `[{"field-id": 1, "names": ["n", "number"]}]`}
			apply(m, object{"action": "add-spec", "spec": object{"spec-id": 1, "fields": []any{}}})
		})
		s.run("INSERT INTO t VALUES (3, 'a')")
		s.want("FROM t", `0 | ""; 1 | a; 2 | NULL; 3 | a`)
		s.want("SELECT n FROM t WHERE k = 'a'", "1; 3")
		s.want("SELECT n FROM t WHERE k IS NULL", "2")
	})
}

func equality(query string, ids ...int) foreign {
	return foreign{content: ice.EntryContentEqDeletes, query: query, ids: ids}
}

func TestEqualityDeletes(t *testing.T) {
	onEach(t, func(s session) {
		s.run("CREATE TABLE t (id INT, tag STRING, k INT) PARTITIONED BY (k)",
			"INSERT INTO t VALUES (1, 'a', 0), (1, 'b', 1), (NULL, 'c', 0), (2, 'd', 0), (3, 'e', 1), (4, 'f', 1)")
		inZero := equality("VALUES (1), (NULL)", 1)
		inZero.partition = map[int]any{1000: 0}
		// Deletes do not apply to the rows of their own commit.
		s.commitForeign("t", inZero, foreign{query: "VALUES (1, 'upsert', 0)", ids: []int{1, 2, 3}, partition: inZero.partition})
		s.want("SELECT tag FROM t", "b; d; e; f; upsert")

		s.edit("t", func(m object) {
			apply(m, object{"action": "add-spec", "spec": object{"spec-id": 1, "fields": []any{}}})
		})
		s.commitForeign("t", equality("VALUES ('e')", 2))
		s.setSchema(`{"id": 1, "name": "id", "required": false, "type": "int"}, {"id": 3, "name": "k", "required": false, "type": "int"}`)
		s.want("FROM t", "1 | 0; 1 | 1; 2 | 0; 4 | 1")
		s.want("SELECT count(*) FROM t", "4")

		// A file that is written again does not bring its deleted rows back.
		s.want("UPDATE t SET id = 10 * id WHERE id > 1", "2")
		s.want("FROM t", "1 | 0; 1 | 1; 20 | 0; 40 | 1")
	})
}

func TestEqualityDeletesBeyondTheBudget(t *testing.T) {
	const limit, keyBytes = 16 << 20, 200
	const deletes = 10 * limit / keyBytes
	s := open(t)
	keys := fmt.Sprintf("SELECT lpad(id, %d, '0') FROM range", keyBytes)
	s.run("CREATE TABLE t (k STRING)", fmt.Sprintf("INSERT INTO t %s(0, %d, 4)", keys, 2*deletes))
	s.commitForeign("t", equality(fmt.Sprintf("%s(%d)", keys, deletes), 1))
	s.another(flint.MemoryLimit(limit)).want("SELECT count(*), min(bigint(k)) FROM t", fmt.Sprint(deletes/4, " | ", deletes))
}

func vectorOf(s session, positions ...uint64) []byte {
	bitmap, err := roaring64.BitmapOf(positions...).ToBytes()
	s.check(err)
	data := append([]byte{0xD1, 0xD3, 0x39, 0x64}, bitmap...)
	framed := append(binary.BigEndian.AppendUint32([]byte("PFA1"), uint32(len(data))), data...)
	return binary.BigEndian.AppendUint32(framed, crc32.ChecksumIEEE(data))
}

func TestDeletesByPosition(t *testing.T) {
	onEach(t, func(s session) {
		s.run("CREATE TABLE t AS SELECT * FROM range(5)")
		path := s.rows("SELECT file_path FROM lake.db.t.files")
		query := fmt.Sprintf("VALUES ('%s', 1L), ('%[1]s', 3L), ('another file', 0L)", path)
		s.commitForeign("t", foreign{content: ice.EntryContentPosDeletes, query: query, ids: []int{2147483546, 2147483545}})
		s.want("FROM t", "0; 2; 4")

		// A vector takes the place of those, and goes with its file.
		s.edit("t", func(m object) { m["format-version"] = 3 })
		data := vectorOf(s, 4)
		s.commitForeign("t", foreign{content: ice.EntryContentPosDeletes, format: ice.PuffinFile, data: data, finish: func(b *ice.DataFileBuilder) {
			b.ReferencedDataFile(path).ContentOffset(4).ContentSizeInBytes(int64(len(data) - 4))
		}})
		s.want("FROM t", "0; 1; 2; 3")
		s.run("DELETE FROM t WHERE id = 0")
		s.want("FROM t", "1; 2; 3")
		s.want("SELECT count(*) FROM lake.db.t.files WHERE file_format = 'PUFFIN'", "0")
	})
}

func TestWhatCannotBeReadIsRefusedByName(t *testing.T) {
	s := open(t)
	const feature = "ICEBERG_UNSUPPORTED_FEATURE"
	s.run("CREATE TABLE orc (n INT)", "CREATE TABLE t AS SELECT 1 AS n")
	s.commitForeign("orc", foreign{format: ice.OrcFile, data: []byte("ORC")})
	s.refuses("FROM orc", feature, "ORC")
	s.setSchema(`{"id": 2, "name": "n", "required": false, "type": "timestamp_ns"}`)
	s.refuses("FROM t", feature, "timestamp_ns")
	s.setSchema(`{"id": 3, "name": "n", "required": false, "type": "uuid"}`)
	s.refuses("INSERT INTO t SELECT uuid()", feature, "uuid")
	s.edit("t", func(m object) { m["properties"] = object{"encryption.key-id": "k"} })
	s.refuses("FROM t", feature, "encrypted")
	s.edit("t", func(m object) { m["format-version"] = 4 })
	s.refuses("FROM t", feature, "version 4")
}

func TestDamageIsAnError(t *testing.T) {
	s := open(t)
	s.run("CREATE TABLE t AS SELECT 1 AS n")
	for _, path := range s.filesIn("metadata") {
		whole, err := os.ReadFile(path)
		s.check(err)
		// The marker that ends the last block also ends the header, so the second cut leaves a sound file with no entries.
		const markerBytes = 16
		header := bytes.Index(whole, whole[len(whole)-markerBytes:]) + markerBytes
		for _, size := range []int{0, header, len(whole) - 20} {
			s.check(os.WriteFile(path, whole[:size], 0o600))
			s.another().refuses("FROM t", "ICEBERG_CORRUPT_METADATA", filepath.Base(path))
		}
		s.check(os.WriteFile(path, whole, 0o600))
	}
}

func TestByPath(t *testing.T) {
	s := open(t)
	s.run("CREATE TABLE t (n INT)")
	moved := filepath.Join(t.TempDir(), "moved")
	var versions [][]byte
	for n := range 3 {
		s.run(fmt.Sprint("INSERT INTO t SELECT ", n))
		text, err := json.Marshal(s.metadataOf("t"))
		s.check(err)
		versions = append(versions, text)
	}
	s.check(os.Rename(s.metadataOf("t")["location"].(string), moved))
	put := func(name string, data []byte) {
		s.check(os.WriteFile(filepath.Join(moved, "metadata", name), data, 0o600))
	}
	name := "iceberg.`" + moved + "`"
	s.refuses("FROM "+name, "ICEBERG_MISSING_TABLE", "metadata.json")

	put("v9.metadata.json", versions[0])
	put("v10.metadata.json", versions[1])
	s.want("FROM "+name, "0; 1")
	s.want("FROM '"+filepath.ToSlash(moved)+"'", "0; 1")
	s.want("FROM iceberg.`"+filepath.Join(moved, "metadata", "v9.metadata.json")+"`", "0")
	s.want("SELECT count(*) FROM "+name+".snapshots", "2")
	s.refuses("FROM parquet.`"+moved+"`", "ICEBERG_INVALID_FORMAT", "iceberg.`")
	s.refuses("INSERT INTO "+name+" VALUES (1)", "ICEBERG_UNSUPPORTED_FEATURE", "catalog")
	s.refuses("TRUNCATE TABLE "+name, "ICEBERG_UNSUPPORTED_FEATURE", "catalog")

	s.refuses("INSERT OVERWRITE DIRECTORY '"+filepath.ToSlash(moved)+"' USING parquet SELECT 1", "ICEBERG_INVALID_FORMAT", "catalog")

	put("00010-a.metadata.json", versions[0])
	s.refuses("FROM "+name, "ICEBERG_MISSING_TABLE", "newest")

	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, err := writer.Write(versions[2])
	s.check(errors.Join(err, writer.Close()))
	put("v11.gz.metadata.json", zipped.Bytes())
	s.want("FROM "+name, "0; 1; 2")
	put("00000-a.metadata.json", versions[0])
	put("00000-b.metadata.json", versions[0])
	s.refuses("FROM "+name, "ICEBERG_MISSING_TABLE", "newest")
	put("version-hint.text", []byte("9\r\n"))
	s.want("FROM "+name, "0; 1; 2")
	put("version-hint.text", []byte("00010-a"))
	s.want("FROM "+name, "0")
}
