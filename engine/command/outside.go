package command

import (
	"slices"
	"strings"

	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/types"
)

// current is where a name that is not whole is looked for.
type current struct {
	// database is that of the warehouse. It serves for tables only if there is no namespace.
	database string
	// namespace, if set, starts with the name of a catalog outside the warehouse.
	namespace []string
}

func (s *Statement) current() current {
	return current{database: s.host.Query.Database, namespace: s.host.Query.Namespace}
}

// startOf returns the namespace that is current when a catalog has just been chosen, or nil for the warehouse or an unknown name.
func startOf(settings conf.Settings, catalog string) []string {
	if !slices.Contains(conf.Catalogs(settings), catalog) {
		return nil
	}
	start := conf.CatalogSettings(settings, catalog)["default-namespace"]
	return append([]string{catalog}, strings.FieldsFunc(start, func(r rune) bool { return r == '.' })...)
}

// catalogCalled returns the name that the settings give a catalog outside the warehouse, or "".
func (s *Statement) catalogCalled(name string) string {
	for _, own := range conf.Catalogs(s.host.Query.Env.Settings) {
		if strings.EqualFold(own, name) {
			return own
		}
	}
	return ""
}

// outsideNamespace returns the whole name of a namespace, from its catalog on, or nil if it is the warehouse's. With no
// parts, it is the current one.
func (s *Statement) outsideNamespace(parts []string, in current) []string {
	if len(parts) == 0 {
		return in.namespace
	}
	if catalog := s.catalogCalled(parts[0]); catalog != "" {
		return append([]string{catalog}, parts[1:]...)
	}
	if in.namespace == nil || strings.EqualFold(parts[0], catalogName) || strings.EqualFold(parts[0], globalDatabase) {
		return nil
	}
	return append([]string{in.namespace[0]}, parts...)
}

// namespaceOf is outsideNamespace for a statement in which one word is never a catalog.
func (s *Statement) namespaceOf(parts []string) []string {
	in := s.current()
	if len(parts) != 1 {
		return s.outsideNamespace(parts, in)
	}
	if in.namespace == nil {
		return nil
	}
	return []string{in.namespace[0], parts[0]}
}

// outsideName is outsideNamespace for the name of something in one.
func (s *Statement) outsideName(parts []string, in current) []string {
	last := len(parts) - 1
	namespace := s.outsideNamespace(parts[:last], in)
	if namespace == nil {
		return nil
	}
	return append(slices.Clip(namespace), parts[last])
}

// outsideTable is outsideName for a name that a temporary view may have.
func (s *scope) outsideTable(parts []string) []string {
	if _, _, err := s.locate(parts); err == nil {
		return nil
	}
	return s.outsideName(parts, s.current)
}

func refuseOutside(name []string) error {
	return errTableOperation.Errorf("%s is in the Iceberg catalog %s, where Flint does not offer this statement",
		strings.Join(name, "."), name[0])
}

// newName returns the name in the warehouse of something that a statement is to make or drop there.
func (s *Statement) newName(parts []string) (warehouse.Name, error) {
	if outside := s.outsideName(parts, s.current()); outside != nil {
		return warehouse.Name{}, refuseOutside(outside)
	}
	return qualify(parts, s.host.Query.Database)
}

// ownDatabase returns the one of the warehouse that some parts name, or without any the current one.
func (s *Statement) ownDatabase(parts []string) (string, error) {
	if outside := s.namespaceOf(parts); outside != nil {
		return "", refuseOutside(outside)
	}
	return s.databaseOr(parts)
}

func (s *Statement) lake() (table.Lake, error) {
	if s.host.Iceberg == nil {
		return nil, types.UnsupportedFeature.Errorf("this session has no Iceberg tables; a Go program adds them with the option iceberg.Tables")
	}
	return s.host.Iceberg, nil
}

// catalogOf returns the catalog that a whole name starts with.
func (s *Statement) catalogOf(name []string) (table.Catalog, error) {
	if s.catalogCalled(name[0]) == "" {
		return nil, noCatalog(name[0])
	}
	lake, err := s.lake()
	if err != nil {
		return nil, err
	}
	return lake.Catalog(s.tableEnv(), name[0])
}

func noCatalog(name string) error {
	return types.ErrorClass("CATALOG_NOT_FOUND").Errorf("there is no catalog %s; the settings %s%[1]s.type and .uri make one", name, conf.CatalogPrefix)
}
