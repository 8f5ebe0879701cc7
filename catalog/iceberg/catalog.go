package iceberg

import (
	"context"
	"strings"

	"github.com/flint/flint/catalog/iceberg/rest"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/storage"
)

// restCatalog is a REST catalog as one statement uses it. It is a table.Catalog.
type restCatalog struct {
	*rest.Client
	lake *Lake
	env  table.Env
	name string
}

// Catalog implements table.Lake.
func (l *Lake) Catalog(env table.Env, name string) (table.Catalog, error) {
	client, err := l.clients.Get(name, conf.CatalogSettings(env.Settings, name))
	if err != nil {
		return nil, err
	}
	return &restCatalog{Client: client, lake: l, env: env, name: name}, nil
}

func (c *restCatalog) Load(ctx context.Context, name []string) (table.Versioned, error) {
	return c.load(ctx, name)
}

func (c *restCatalog) load(ctx context.Context, name []string) (*Table, error) {
	loaded, err := c.LoadTable(ctx, name)
	if err != nil {
		return nil, err
	}
	return c.tableOf(name, loaded)
}

func (c *restCatalog) tableOf(name []string, loaded *rest.Table) (*Table, error) {
	t := &Table{lake: c.lake, catalog: c, name: name, shownName: c.name + "." + strings.Join(name, ".")}
	m, err := parseMetadata(loaded.Metadata)
	if err != nil {
		return nil, damaged("the metadata of "+t.shownName, err)
	}
	t.location = storage.Clean(m.Location)
	t.folder = t.location
	t.env = c.env
	settings, isPrivate, err := withStorage(c.env.Settings, loaded.ConfigFor(m.Location), t.location)
	if err != nil {
		return nil, err
	}
	t.env.Env = kernel.NewEnv(settings)
	t.isPrivate = isPrivate
	return t.with(m, m.current(), m.SchemaID)
}

func (c *restCatalog) Create(ctx context.Context, name []string, definition *warehouse.Table) error {
	_, err := c.create(ctx, name, definition, false)
	return err
}

func (c *restCatalog) create(ctx context.Context, name []string, definition *warehouse.Table, isStaged bool) (*rest.Table, error) {
	d, err := newDraft(definition, &Table{metadata: &metadata{LastPartitionID: firstPartitionID - 1}, schema: &schema{root: &field{}}})
	if err != nil {
		return nil, err
	}
	return c.CreateTable(ctx, name, rest.Creation{
		Location: definition.Location, Schema: d.schema.text, Spec: d.specJSON(), Properties: d.properties, IsStaged: isStaged,
	})
}

// Stage goes by what the catalog answers, since that assigns the ids and the location.
func (c *restCatalog) Stage(ctx context.Context, name []string, definition *warehouse.Table) (table.Versioned, error) {
	staged, err := c.create(ctx, name, definition, true)
	if err != nil {
		return nil, err
	}
	t, err := c.tableOf(name, staged)
	if err != nil {
		return nil, err
	}
	m := t.metadata
	d := draft{schema: *m.schema(m.SchemaID), spec: *m.spec(m.SpecID), lastColumnID: m.LastColumnID, properties: m.Properties}
	t.pending = rest.Commit{
		Requirements: []rest.Requirement{{Type: rest.AssertCreate}},
		Updates: append([]rest.Update{
			{Action: "assign-uuid", UUID: m.UUID}, {Action: "upgrade-format-version", Version: m.Version}, {Action: "set-location", Location: m.Location},
		}, d.updates()...),
	}
	return t, nil
}
