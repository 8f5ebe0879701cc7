package iceberg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	ice "github.com/apache/iceberg-go"

	"github.com/flint/flint/builtin/transform"
	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

// CheckWritable implements table.Logged.
func (t *Table) CheckWritable(bool) error {
	if t.catalog == nil {
		return errFeature.Errorf("%s was found by its path, and only a catalog makes a commit safe; write to it as catalog.namespace.table", t.shownName)
	}
	if kind := cmp.Or(t.metadata.Properties["write.format.default"], "parquet"); !strings.EqualFold(kind, "parquet") {
		return errFeature.Errorf("%s is written in %s, and Flint writes Iceberg tables in Parquet", t.shownName, kind)
	}
	if _, err := t.partitionColumns(); err != nil {
		return err
	}
	return t.schema.root.checkWritable()
}

func (f *field) checkWritable() error {
	if _, isFixed := f.stored.(ice.FixedType); isFixed || f.isUUID() || f.typ == types.Null {
		return errFeature.Errorf("the column %s is of Iceberg's type %s, which Flint reads but cannot write", f.name, f.stored)
	}
	for _, part := range f.fields {
		if err := part.checkWritable(); err != nil {
			return err
		}
	}
	return nil
}

// partitionFields returns those of the spec for new files, but for any that were dropped.
func (t *Table) partitionFields() []ice.PartitionField {
	return slices.DeleteFunc(slices.Clone(t.metadata.spec(t.metadata.SpecID).Fields),
		func(p ice.PartitionField) bool { return transformOf(p).Kind == transform.Void })
}

func (t *Table) partitionColumns() (columns types.Schema, _ error) {
	for _, p := range t.partitionFields() {
		result, isKnown := transformOf(p).ResultType(valueOf(t.schema.root.find(p.SourceID())).typ)
		if !isKnown {
			return nil, errFeature.Errorf("%s is partitioned by %s, a %s transform that Flint cannot compute", t.shownName, p.Name, p.Transform)
		}
		isOtherDecimal := func(other types.Field) bool { return other.Type.Kind() == types.KindDecimal && other.Type != result }
		if result.Kind() == types.KindDecimal && slices.ContainsFunc(columns, isOtherDecimal) { // the library gives both one name in Avro
			return nil, errFeature.Errorf("%s is partitioned by decimals of two types, for which Flint cannot write a manifest", t.shownName)
		}
		columns = append(columns, types.Field{Name: p.Name, Type: result})
	}
	return columns, nil
}

// folderFor returns the stored path of the folder for new files of a kind, which is "data" or "metadata".
func (t *Table) folderFor(kind string) string {
	standard := strings.TrimRight(t.metadata.Location, "/") + "/" + kind
	return strings.TrimRight(cmp.Or(t.metadata.Properties["write."+kind+".path"], standard), "/")
}

// Layout implements table.Table.
func (t *Table) Layout(ctx context.Context) (spec write.Spec, _ error) {
	if err := t.CheckWritable(false); err != nil {
		return spec, err
	}
	place, placeErr := t.env.FolderAt(t.locate(t.folderFor("data")))
	partitions, partitionErr := t.partitionColumns()
	fields, err := t.schema.root.mapped(nil)
	if err := cmp.Or(placeErr, partitionErr, err); err != nil {
		return spec, err
	}
	// The catalog has answered, but nothing has shown yet that the store does. It is better to learn that before the query runs.
	if _, err := place.Storage.Stat(ctx, place.Path); storage.IsStoreFailure(err) && !errors.Is(err, store.ErrDenied) {
		return spec, storage.ReadError(place.Path, err)
	}
	options := map[string]string{strings.ToLower(format.MappingOption): format.Mapping{Fields: fields}.String()}
	codec := strings.ToLower(t.metadata.Properties["write.parquet.compression-codec"])
	if slices.Contains([]string{"uncompressed", "snappy", "gzip", "zstd"}, codec) {
		options["compression"] = codec
	}
	t.partitions = &newPartitions{fields: t.partitionFields(), folders: map[string]string{}, values: map[string]map[int]any{}}
	spec = write.Spec{
		Folder: place, Data: t.schema.root.typ.Fields(), Partitions: partitions, FolderOf: t.partitions.folderOf, Zone: time.UTC,
		MaxRecords: conf.MaxRecordsPerFile.Get(t.env.Settings),
	}
	spec.FileBytes = int64(t.metadata.number("write.target-file-size-bytes", 0))
	// Iceberg has one calendar, and one unit of time.
	settings := t.env.Settings.Without(conf.OutputTimestampType.Name).Without(conf.DatetimeRebaseInWrite.Name)
	spec.Encoding, err = format.NewEncoding("parquet", spec.Data, options, settings)
	return spec, err
}

// newPartitions gives a folder to each partition that is written. The names are for people; only a manifest has the
// values. It is safe for concurrent use.
type newPartitions struct {
	fields []ice.PartitionField

	mu sync.Mutex
	// folders has one for each key. values has, for each folder in lower case, its partition by field id.
	folders map[string]string
	values  map[string]map[int]any
}

func (p *newPartitions) folderOf(values []*vector.Vector, row int) string {
	var key []byte
	for _, column := range values {
		key = vector.AppendKey(key, column, row)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if folder, isKnown := p.folders[string(key)]; isKnown {
		return folder
	}
	folder := ""
	partition := map[int]any{}
	for i, field := range p.fields {
		partition[field.FieldID] = libraryValue(values[i], row)
		folder = filepath.Join(folder, safeName(identifier(field.Name))+"="+safeName(shownValue(transformOf(field).Kind, values[i], row)))
	}
	for p.values[strings.ToLower(folder)] != nil {
		folder += fmt.Sprint("-", len(p.values))
	}
	p.folders[string(key)] = folder
	p.values[strings.ToLower(folder)] = partition
	return folder
}

// of returns the partition of a file that was written.
func (p *newPartitions) of(written write.Written) map[int]any {
	return p.values[strings.ToLower(filepath.Dir(written.Path))]
}

func shownValue(kind transform.Kind, values *vector.Vector, row int) string {
	epoch := time.Unix(0, 0).UTC()
	switch {
	case values.IsNull(row):
		return "null"
	case kind == transform.Year:
		return epoch.AddDate(int(values.Integer(row)), 0, 0).Format("2006")
	case kind == transform.Month:
		return epoch.AddDate(0, int(values.Integer(row)), 0).Format("2006-01")
	case kind == transform.Hour:
		return time.Unix(values.Integer(row)*3600, 0).UTC().Format("2006-01-02-15")
	}
	return textOf(values, row)
}

// safeName returns some text as a name that needs no escaping, on any system or in any store. Buckets for tables are strict.
func safeName(text string) string {
	const mostBytes = 64
	name := []byte(text[:min(len(text), mostBytes)])
	for i, c := range name {
		isPlain := c < utf8.RuneSelf && (unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)) || c == '-')
		if !isPlain && (c != '.' || i == 0 || i == len(name)-1) {
			name[i] = '_'
		}
	}
	return cmp.Or(string(name), "_")
}
