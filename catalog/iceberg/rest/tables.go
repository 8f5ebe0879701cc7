package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/flint/flint/catalog/warehouse"
)

// Table is what a catalog says of one.
type Table struct {
	Metadata    json.RawMessage
	Config      map[string]string
	Credentials []struct {
		Prefix string
		Config map[string]string
	} `json:"storage-credentials"`
	// general is the config of the catalog as a whole.
	general map[string]string
}

// ConfigFor returns how the storage at a location is reached, with the credentials whose prefix fits it best.
func (t *Table) ConfigFor(location string) map[string]string {
	config := maps.Clone(t.general)
	maps.Copy(config, t.Config)
	var best map[string]string
	longest := -1
	for _, offered := range t.Credentials {
		if strings.HasPrefix(location+"/", offered.Prefix) && len(offered.Prefix) > longest {
			best = offered.Config
			longest = len(offered.Prefix)
		}
	}
	maps.Copy(config, best)
	return config
}

func pathOfTable(name []string) (string, error) {
	return pathOf(name[:len(name)-1], "tables", name[len(name)-1])
}

func (c *Client) table(ctx context.Context, r request) (*Table, error) {
	t, err := call[Table](ctx, c, r)
	if err != nil {
		return nil, err
	}
	t.general, err = c.configured(ctx)
	return &t, err
}

// LoadTable returns the table with a name, which ends its namespace's.
func (c *Client) LoadTable(ctx context.Context, name []string) (*Table, error) {
	path, err := pathOfTable(name)
	if err != nil {
		return nil, err
	}
	t, err := c.table(ctx, request{method: http.MethodGet, path: path})
	return t, renamed(err, warehouse.ErrNoDatabase, warehouse.ErrNoTable)
}

// Creation describes a new table.
type Creation struct {
	Name       string            `json:"name"`
	Location   string            `json:"location,omitempty"`
	Schema     json.RawMessage   `json:"schema"`
	Spec       json.RawMessage   `json:"partition-spec"`
	Properties map[string]string `json:"properties"`
	// IsStaged leaves it to a commit with AssertCreate to make the table.
	IsStaged bool `json:"stage-create"`
}

// CreateTable makes or stages a table. It sets the Name of the creation.
func (c *Client) CreateTable(ctx context.Context, name []string, creation Creation) (*Table, error) {
	creation.Name = name[len(name)-1]
	_, nameErr := pathOfTable(name)
	path, pathErr := pathOf(name[:len(name)-1], "tables")
	body, err := json.Marshal(creation)
	if err := cmp.Or(nameErr, pathErr, err); err != nil {
		return nil, err
	}
	t, err := c.table(ctx, request{method: http.MethodPost, path: path, body: body})
	return t, renamed(err, ErrConflict, warehouse.ErrTableExists)
}

// Drop removes a table, and with purge its files too.
func (c *Client) Drop(ctx context.Context, name []string, purge bool) error {
	path, err := pathOfTable(name)
	if err != nil {
		return err
	}
	_, err = call[nothing](ctx, c, request{method: http.MethodDelete, path: path, query: url.Values{"purgeRequested": {strconv.FormatBool(purge)}}})
	return renamed(err, warehouse.ErrNoDatabase, warehouse.ErrNoTable)
}

// Commit is updates that are made together, if all the requirements hold.
type Commit struct {
	Requirements []Requirement `json:"requirements"`
	Updates      []Update      `json:"updates"`
}

// AssertCreate is the Type of the requirement that a table does not exist.
const AssertCreate = "assert-create"

// Requirement has the fields that its Type needs.
type Requirement struct {
	Type        string          `json:"type"`
	UUID        string          `json:"uuid,omitempty"`
	Ref         string          `json:"ref,omitempty"`
	SnapshotID  json.RawMessage `json:"snapshot-id,omitempty"`
	SchemaID    *int            `json:"current-schema-id,omitempty"`
	SpecID      *int            `json:"default-spec-id,omitempty"`
	LastFieldID *int            `json:"last-assigned-field-id,omitempty"`
}

// RefIs returns the requirement that a branch is at a snapshot or, for nil, that it does not exist.
func RefIs(branch string, snapshotID *int64) Requirement {
	id, _ := json.Marshal(snapshotID) // a number or null
	return Requirement{Type: "assert-ref-snapshot-id", Ref: branch, SnapshotID: id}
}

// Update has the fields that its Action needs.
type Update struct {
	Action       string            `json:"action"`
	UUID         string            `json:"uuid,omitempty"`
	Version      int               `json:"format-version,omitempty"`
	Location     string            `json:"location,omitempty"`
	Properties   map[string]string `json:"updates,omitempty"`
	Schema       json.RawMessage   `json:"schema,omitempty"`
	LastColumnID int               `json:"last-column-id,omitempty"`
	SchemaID     *int              `json:"schema-id,omitempty"`
	Spec         json.RawMessage   `json:"spec,omitempty"`
	SpecID       *int              `json:"spec-id,omitempty"`
	SortOrder    json.RawMessage   `json:"sort-order,omitempty"`
	SortOrderID  *int              `json:"sort-order-id,omitempty"`
	Snapshot     json.RawMessage   `json:"snapshot,omitempty"`

	Ref            string `json:"ref-name,omitempty"`
	RefType        string `json:"type,omitempty"`
	SnapshotID     int64  `json:"snapshot-id,omitempty"`
	MaxRefAge      *int64 `json:"max-ref-age-ms,omitempty"`
	MinSnapshots   *int32 `json:"min-snapshots-to-keep,omitempty"`
	MaxSnapshotAge *int64 `json:"max-snapshot-age-ms,omitempty"`
}

// CommitTable has changed nothing if it fails, unless the error is ErrNoAnswer.
func (c *Client) CommitTable(ctx context.Context, name []string, commit Commit) error {
	path, pathErr := pathOfTable(name)
	body, err := json.Marshal(commit)
	if err := cmp.Or(pathErr, err); err != nil {
		return err
	}
	_, err = call[nothing](ctx, c, request{method: http.MethodPost, path: path, body: body})
	return renamed(err, warehouse.ErrNoDatabase, warehouse.ErrNoTable)
}
