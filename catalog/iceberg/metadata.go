package iceberg

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	ice "github.com/apache/iceberg-go"

	"github.com/flint/flint/catalog/table"
)

const (
	newestVersion = 3
	mainBranch    = "main"
	// firstPartitionID is the field id that version 1 implies for the first field of a spec.
	firstPartitionID = 1000
)

// metadata is a table's metadata file. It never changes.
type metadata struct {
	Version         int               `json:"format-version"`
	UUID            string            `json:"table-uuid"`
	Location        string            `json:"location"`
	LastSequence    int64             `json:"last-sequence-number"`
	LastColumnID    int               `json:"last-column-id"`
	Schemas         []storedSchema    `json:"schemas"`
	SchemaID        int               `json:"current-schema-id"`
	Specs           []storedSpec      `json:"partition-specs"`
	SpecID          int               `json:"default-spec-id"`
	LastPartitionID int               `json:"last-partition-id"`
	SortOrders      []sortOrder       `json:"sort-orders"`
	Properties      map[string]string `json:"properties"`
	SnapshotID      *int64            `json:"current-snapshot-id"`
	Snapshots       []*snapshot       `json:"snapshots"`
	Log             []logEntry        `json:"snapshot-log"`
	Refs            map[string]ref    `json:"refs"`
	NextRowID       int64             `json:"next-row-id"`
	// Version 1 may have these in place of Schemas and Specs.
	OnlySchema *storedSchema        `json:"schema"`
	OnlySpec   []ice.PartitionField `json:"partition-spec"`
}

// storedSchema is parsed only when it is used, so that an old one with a type that Flint lacks does no harm.
type storedSchema struct {
	id   int
	text json.RawMessage
}

func (s *storedSchema) UnmarshalJSON(text []byte) error {
	var header struct {
		ID int `json:"schema-id"`
	}
	err := json.Unmarshal(text, &header)
	*s = storedSchema{header.ID, bytes.Clone(text)}
	return err
}

type storedSpec struct {
	ID     int                  `json:"spec-id"`
	Fields []ice.PartitionField `json:"fields"`
}

// sortOrder is known only by its id, which is 0 for no order.
type sortOrder struct {
	ID int `json:"order-id"`
}

type snapshot struct {
	ID       int64             `json:"snapshot-id"`
	ParentID *int64            `json:"parent-snapshot-id,omitempty"`
	Sequence int64             `json:"sequence-number,omitempty"`
	Millis   int64             `json:"timestamp-ms"`
	List     string            `json:"manifest-list"`
	Summary  map[string]string `json:"summary"`
	SchemaID *int              `json:"schema-id,omitempty"`
	// Version 1 may have Manifests in place of a List.
	Manifests []string `json:"manifests,omitempty"`
	// The rest is of version 3.
	FirstRowID *int64 `json:"first-row-id,omitempty"`
	AddedRows  *int64 `json:"added-rows,omitempty"`
	KeyID      string `json:"key-id,omitempty"`
}

type logEntry struct {
	SnapshotID int64 `json:"snapshot-id"`
	Millis     int64 `json:"timestamp-ms"`
}

// ref is a tag or a branch.
type ref struct {
	SnapshotID int64  `json:"snapshot-id"`
	Type       string `json:"type"`
	retention
}

// retention is how long the snapshots of a ref are kept, which a commit that moves it has to repeat.
type retention struct {
	MaxAge         *int64 `json:"max-ref-age-ms,omitempty"`
	MinSnapshots   *int32 `json:"min-snapshots-to-keep,omitempty"`
	MaxSnapshotAge *int64 `json:"max-snapshot-age-ms,omitempty"`
}

// parseMetadata returns metadata whose current schema, default spec and current snapshot are all there.
func parseMetadata(text []byte) (*metadata, error) {
	m := &metadata{}
	err := json.Unmarshal(text, m)
	switch {
	case m.Version > newestVersion:
		return nil, errFeature.Errorf("the table has version %d of Iceberg's format, and Flint reads up to %d", m.Version, newestVersion)
	case err != nil:
		return nil, err
	case m.Version < 1 || m.Location == "" || slices.Contains(m.Snapshots, nil):
		return nil, errors.New("it is not the metadata of an Iceberg table")
	case m.Properties["encryption.key-id"] != "":
		return nil, errEncrypted()
	}
	m.completeVersion1()
	if m.SnapshotID != nil && *m.SnapshotID == -1 {
		m.SnapshotID = nil
	}
	if m.SnapshotID != nil && m.current() == nil {
		return nil, fmt.Errorf("it lacks its current snapshot, %d", *m.SnapshotID)
	}
	if m.schema(m.SchemaID) == nil || m.spec(m.SpecID) == nil {
		return nil, errors.New("it lacks its current schema or partition spec")
	}
	return m, nil
}

func errEncrypted() error {
	return errFeature.Errorf("the table is encrypted, and Flint lacks Iceberg's encryption")
}

func (m *metadata) completeVersion1() {
	if m.Schemas == nil && m.OnlySchema != nil {
		m.Schemas = []storedSchema{*m.OnlySchema}
		m.SchemaID = m.OnlySchema.id
	}
	if m.Specs == nil {
		m.Specs = []storedSpec{{ID: m.SpecID, Fields: m.OnlySpec}}
	}
	m.LastPartitionID = max(m.LastPartitionID, firstPartitionID-1)
	for _, spec := range m.Specs {
		for i := range spec.Fields {
			spec.Fields[i].FieldID = cmp.Or(spec.Fields[i].FieldID, firstPartitionID+i)
			m.LastPartitionID = max(m.LastPartitionID, spec.Fields[i].FieldID)
		}
	}
}

// number returns a property, or else a default.
func (m *metadata) number(key string, fallback int) int {
	if value, err := strconv.Atoi(m.Properties[key]); err == nil {
		return value
	}
	return fallback
}

// Each of these returns nil if there is none.

func (m *metadata) schema(id int) *storedSchema {
	if at := slices.IndexFunc(m.Schemas, func(s storedSchema) bool { return s.id == id }); at >= 0 {
		return &m.Schemas[at]
	}
	return nil
}

func (m *metadata) spec(id int) *storedSpec {
	if at := slices.IndexFunc(m.Specs, func(s storedSpec) bool { return s.ID == id }); at >= 0 {
		return &m.Specs[at]
	}
	return nil
}

func (m *metadata) snapshot(id int64) *snapshot {
	if at := slices.IndexFunc(m.Snapshots, func(s *snapshot) bool { return s.ID == id }); at >= 0 {
		return m.Snapshots[at]
	}
	return nil
}

func (m *metadata) current() *snapshot {
	if m.SnapshotID == nil {
		return nil
	}
	return m.snapshot(*m.SnapshotID)
}

// choose returns the snapshot of a version, and the id of the schema that it is read with: its own, unless it is the
// head of a branch.
func (m *metadata) choose(version table.Version) (*snapshot, int, error) {
	named, isRef := m.Refs[version.Name]
	id, err := strconv.ParseInt(version.Name, 10, 64)
	switch {
	case version.Time != nil:
		id, err = m.currentAt(*version.Time)
	case err == nil && m.snapshot(id) != nil:
		isRef = false
	case isRef:
		id = named.SnapshotID
		err = nil
	case version.Name == mainBranch:
		return m.current(), m.SchemaID, nil
	default:
		err = errNoSnapshot.Errorf("the table has no snapshot, tag or branch %q", version.Name)
	}
	if err != nil {
		return nil, 0, err
	}
	chosen := m.snapshot(id)
	if chosen == nil {
		return nil, 0, errNoSnapshot.Errorf("the snapshot %d has expired", id)
	}
	if chosen.SchemaID == nil || isRef && named.Type == "branch" {
		return chosen, m.SchemaID, nil
	}
	return chosen, *chosen.SchemaID, nil
}

func (m *metadata) currentAt(at time.Time) (int64, error) {
	for _, entry := range slices.Backward(m.Log) {
		if entry.Millis <= at.UnixMilli() {
			return entry.SnapshotID, nil
		}
	}
	return 0, errNoSnapshot.Errorf("the table has no snapshot as old as %s", at.UTC().Format(time.RFC3339Nano))
}
