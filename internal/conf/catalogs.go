package conf

import (
	"slices"
	"strings"
)

// CatalogPrefix starts the keys of catalogs: spark.sql.catalog.NAME, and those below that.
const CatalogPrefix = "spark.sql.catalog."

// SessionCatalog is the name of the warehouse among the catalogs.
const SessionCatalog = "spark_catalog"

// DefaultCatalog is where a session starts.
var DefaultCatalog = declare("spark.sql.defaultCatalog", SessionCatalog,
	"The catalog in which names are looked for, until USE chooses another.", func(name string) (string, error) { return name, nil })

// Catalogs returns the names of those that have settings, but for the session's, in order.
func Catalogs(s Settings) (names []string) {
	for key := range s.values {
		rest, ok := strings.CutPrefix(key, CatalogPrefix)
		name, _, _ := strings.Cut(rest, ".")
		if ok && name != SessionCatalog && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// CatalogSettings returns those of one catalog, by the rest of their keys.
func CatalogSettings(s Settings, name string) map[string]string {
	found := map[string]string{}
	for key, value := range s.values {
		if rest, ok := strings.CutPrefix(key, CatalogPrefix+name+"."); ok {
			found[rest] = strings.TrimSpace(value)
		}
	}
	return found
}
