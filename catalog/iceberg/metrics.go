package iceberg

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	ice "github.com/apache/iceberg-go"

	"github.com/flint/flint/builtin/transform"
	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/format/parquet"
	"github.com/flint/flint/types"
)

// metrics is what a manifest says of the columns of a file, by field id.
type metrics struct {
	values, nulls, nans map[int]int64
	lower, upper        map[int][]byte
}

// describeFile returns the entry of a file that has been written, from its footer.
func (t *Table) describeFile(ctx context.Context, decoding *parquet.Format, written write.Written) (ice.DataFile, error) {
	path := t.storedPath(written)
	stored, err := t.finder()(path, written.Bytes)
	if err != nil {
		return nil, err
	}
	rows, summaries, err := decoding.Summarize(ctx, stored, t.schema.root.typ.Fields())
	if err != nil {
		return nil, err
	}
	m := metrics{map[int]int64{}, map[int]int64{}, map[int]int64{}, map[int][]byte{}, map[int][]byte{}}
	t.measure(m, t.schema.root, "", summaries, rows)
	spec := t.metadata.spec(t.metadata.SpecID)
	partition := map[int]any{}
	for _, p := range spec.Fields {
		partition[p.FieldID] = t.partitions.of(written)[p.FieldID]
		if text, isText := partition[p.FieldID].(string); isText && !utf8.ValidString(text) {
			return nil, errFeature.Errorf("a value of the partition field %s is not UTF-8, as a manifest needs", p.Name)
		}
	}
	entry, err := ice.NewDataFileBuilder(spec.forLibrary(), ice.EntryContentData, path, ice.ParquetFile, partition, nil, nil, rows, written.Bytes)
	if err != nil {
		return nil, err
	}
	entry.ValueCounts(m.values).NullValueCounts(m.nulls).NaNValueCounts(m.nans)
	return entry.LowerBoundValues(m.lower).UpperBoundValues(m.upper).Build(), nil
}

func (t *Table) storedPath(written write.Written) string {
	return t.folderFor("data") + "/" + filepath.ToSlash(written.Path)
}

// forLibrary returns the spec with names that Avro allows. Readers go by the ids.
func (s *storedSpec) forLibrary() ice.PartitionSpec {
	fields := slices.Clone(s.Fields)
	for i, p := range fields {
		fields[i].Name = identifier(p.Name)
	}
	return ice.NewPartitionSpecID(s.ID, fields...)
}

// identifier returns a name in ASCII letters, digits and _, spelt as Iceberg's other writers do.
func identifier(name string) string {
	var plain strings.Builder
	for at, c := range name {
		switch {
		case c >= utf8.RuneSelf || c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c):
			_, _ = fmt.Fprintf(&plain, "_x%X", c)
		case at == 0 && unicode.IsDigit(c):
			plain.WriteString("_" + string(c))
		default:
			plain.WriteRune(c)
		}
	}
	return plain.String()
}

// measure adds the figures of the fields of a struct, as far as the table's properties want them.
func (t *Table) measure(m metrics, parent *field, prefix string, summaries []parquet.Summary, rows int64) {
	properties := t.metadata.Properties
	for i, summary := range summaries {
		f := parent.fields[i]
		mode := strings.ToLower(cmp.Or(properties["write.metadata.metrics.column."+prefix+f.name],
			properties["write.metadata.metrics.default"], "truncate(16)"))
		if f.typ.Kind() == types.KindStruct {
			t.measure(m, f, prefix+f.name+".", summary.Fields, rows)
		} else if mode != "none" && summary.Nulls >= 0 {
			m.values[f.id] = rows
			m.nulls[f.id] = summary.Nulls
			m.addBounds(f, summary, lengthOf(mode))
		}
	}
}

// lengthOf returns how much of a string the bounds may have in a mode, which is 0 if there are to be none.
func lengthOf(mode string) (length int) {
	if mode == "full" {
		return math.MaxInt
	}
	_, _ = fmt.Sscanf(mode, "truncate(%d)", &length)
	return length
}

func (m metrics) addBounds(f *field, summary parquet.Summary, length int) {
	if length <= 0 || summary.Min == nil || summary.Max == nil {
		return
	}
	lower := encodeBound(summary.Min)
	upper := encodeBound(summary.Max)
	switch {
	case f.typ.IsFloating():
		m.nans[f.id] = 0 // or the summary would have no Max
		// To Iceberg, -0 is less than 0.
		if summary.Min.Floating(0) == 0 {
			lower[len(lower)-1] = 0x80
		}
		if summary.Max.Floating(0) == 0 {
			clear(upper)
		}
	case f.typ == types.Binary && len(upper) > length:
		return
	case f.typ == types.Binary:
		lower = lower[:min(len(lower), length)]
	case f.typ == types.String && (!utf8.Valid(lower) || !utf8.Valid(upper)):
		return
	case f.typ == types.String:
		lower = transform.FirstChars(lower, length)
		upper = shortenedUp(upper, length)
	}
	m.lower[f.id] = lower
	if upper != nil {
		m.upper[f.id] = upper
	}
}

// shortenedUp returns a string of at most some length that is no less than another, or nil if there is none.
func shortenedUp(text []byte, length int) []byte {
	start := transform.FirstChars(text, length)
	if len(start) == len(text) {
		return text
	}
	chars := bytes.Runes(start)
	for i, c := range slices.Backward(chars) {
		if utf8.ValidRune(c + 1) {
			return []byte(string(append(chars[:i], c+1)))
		}
	}
	return nil
}
