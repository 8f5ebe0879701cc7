package iceberg

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	ice "github.com/apache/iceberg-go"
	"github.com/google/uuid"
	"go.uber.org/goleak"

	"github.com/flint/flint"
	"github.com/flint/flint/cluster"
	"github.com/flint/flint/e2e/sqltest"
	"github.com/flint/flint/format"
	"github.com/flint/flint/types"
)

func TestMain(m *testing.M) {
	cluster.Main()
	goleak.VerifyTestMain(m)
}

// options name the catalog "lake".
func (c *mockCatalog) options() []flint.Option {
	return []flint.Option{Tables(), flint.Conf("spark.sql.catalog.lake.type", "rest"), flint.Conf("spark.sql.catalog.lake.uri", c.URL)}
}

type session struct {
	*testing.T
	*flint.Session
	catalog *mockCatalog
}

// open returns a session on a new catalog, in its namespace db.
func open(t *testing.T, more ...flint.Option) session {
	s := session{T: t, catalog: newCatalog(t)}
	s.catalog.namespaces["db"] = object{}
	return s.another(more...)
}

func (s session) another(more ...flint.Option) session {
	s.Session = sqltest.Default.Open(s.T, append(s.catalog.options(), more...)...)
	s.run("USE lake.db")
	return s
}

func (s session) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s session) try(statement string) error {
	_, err := s.Exec(s.Context(), statement)
	return err
}

func (s session) run(statements ...string) {
	s.Helper()
	for _, statement := range statements {
		if err := s.try(statement); err != nil {
			s.Fatalf("%s: %v", statement, err)
		}
	}
}

// rows returns those of a query in order of their text, with ; between them.
func (s session) rows(query string) string {
	s.Helper()
	answer, err := sqltest.Ask(s.Context(), s.SQL(query))
	if err != nil {
		s.Fatalf("%s: %v", query, err)
	}
	return strings.Join(slices.Sorted(slices.Values(answer.Lines())), "; ")
}

func (s session) want(query, rows string) {
	s.Helper()
	if got := s.rows(query); got != rows {
		s.Errorf("%s\n got %s\nwant %s", query, got, rows)
	}
}

func (s session) refuses(statement string, class types.ErrorClass, mentions string) {
	s.Helper()
	if err := s.try(statement); !errors.Is(err, class) || !strings.Contains(err.Error(), mentions) {
		s.Errorf("%s: got %v, want %s with %q", statement, err, class, mentions)
	}
}

// edit changes the metadata of a table, as another program might.
func (s session) edit(table string, change func(m object)) {
	s.catalog.mu.Lock()
	defer s.catalog.mu.Unlock()
	change(s.catalog.tables["db/"+table])
}

func (s session) metadataOf(table string) (copied object) {
	s.edit(table, func(m object) { copied = maps.Clone(m) })
	return copied
}

// setSchema gives the table t another, from the JSON of its fields.
func (s session) setSchema(fields string) {
	s.edit("t", func(m object) {
		schema := decode(strings.NewReader(fmt.Sprintf(`{"type": "struct", "schema-id": %d, "fields": [%s]}`, len(m["schemas"].([]any)), fields)))
		apply(m, object{"action": "add-schema", "schema": schema})
	})
}

// filesIn returns the paths of those in a folder of the table t.
func (s session) filesIn(folder string) (paths []string) {
	_ = filepath.WalkDir(filepath.Join(s.metadataOf("t")["location"].(string), folder), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (strings.HasSuffix(path, ".parquet") || strings.HasSuffix(path, ".avro")) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// foreign is a file that another program adds to a table.
type foreign struct {
	content ice.ManifestEntryContent
	// query gives the rows, whose columns get the ids. Without it, the file has the data, in the format.
	query     string
	ids       []int
	data      []byte
	format    ice.FileFormat
	partition map[int]any
	// finish, if set, says more of it.
	finish func(*ice.DataFileBuilder)
}

func (s session) write(f foreign, folder string, spec ice.PartitionSpec) ice.DataFile {
	s.Helper()
	path := folder + "/" + uuid.NewString() + ".parquet"
	rows := int64(1)
	if f.query == "" {
		s.check(os.WriteFile(path, f.data, 0o600))
	} else {
		var mapping format.Mapping
		for _, id := range f.ids {
			mapping.Fields = append(mapping.Fields, format.MappedField{ID: int32(id)})
		}
		result, err := s.SQL(f.query).Write().Option(format.MappingOption, mapping.String()).File(s.Context(), path)
		s.check(err)
		rows = result.Rows
	}
	info, err := os.Stat(path)
	s.check(err)
	entry, err := ice.NewDataFileBuilder(spec, f.content, path, cmp.Or(f.format, ice.ParquetFile), f.partition, nil, nil, rows, info.Size())
	s.check(err)
	if f.content == ice.EntryContentEqDeletes {
		entry.EqualityFieldIDs(f.ids)
	}
	if f.finish != nil {
		f.finish(entry)
	}
	return entry.Build()
}

// commitForeign adds a snapshot with some files, through the library alone.
func (s session) commitForeign(table string, files ...foreign) {
	s.Helper()
	m := s.metadataOf(table)
	last := func(list string) any { return m[list].([]any)[len(m[list].([]any))-1] }
	folder, version, spec := m["location"].(string), int(number(m["format-version"])), *converted[ice.PartitionSpec](last("partition-specs"))
	s.check(os.MkdirAll(folder, 0o700))
	id, sequence := rand.Int64(), number(m["last-sequence-number"])+1
	var manifests []ice.ManifestFile
	if m["snapshots"] != nil {
		manifests = s.manifestsOf(table)
	}
	for _, f := range files {
		var data bytes.Buffer
		content := ice.WithManifestWriterContent(ice.ManifestContent(min(f.content, 1)))
		writer, err := ice.NewManifestWriter(version, &data, spec, schemaOf(last("schemas")), id, content)
		s.check(err)
		s.check(errors.Join(writer.Add(ice.NewManifestEntry(ice.EntryStatusADDED, &id, nil, nil, s.write(f, folder, spec))), writer.Close()))
		manifest, err := writer.ToManifestFile(folder+"/"+uuid.NewString()+".avro", int64(data.Len()))
		s.check(err)
		s.check(os.WriteFile(manifest.FilePath(), data.Bytes(), 0o600))
		manifests = append(manifests, manifest)
	}
	var list bytes.Buffer
	s.check(ice.WriteManifestList(version, &list, id, nil, &sequence, number(m["next-row-id"]), manifests))
	path := folder + "/" + uuid.NewString() + ".avro"
	s.check(os.WriteFile(path, list.Bytes(), 0o600))
	s.edit(table, func(m object) {
		apply(m, object{"action": "add-snapshot", "snapshot": object{"snapshot-id": id, "sequence-number": sequence, "manifest-list": path}})
		apply(m, object{"action": "set-snapshot-ref", "snapshot-id": id, "type": "branch"})
	})
}
