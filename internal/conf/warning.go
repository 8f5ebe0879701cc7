package conf

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flint/flint/internal/nearest"
)

const sparkPrefix = "spark.sql."

// sparkKeys has a line for each SQL key of Spark 4.1.2, without sparkPrefix. One that may change an answer is followed
// by = and its default.
//
//go:embed spark_keys.txt
var sparkKeys string

// Warning says that a key's value will not have the effect that its user expects. It is empty if it will, or if no
// answer depends on it.
func (s Settings) Warning(key string) string {
	if name := DefaultCatalog.Get(s); key == DefaultCatalog.Name && name != SessionCatalog && !slices.Contains(Catalogs(s), name) {
		return fmt.Sprintf("the setting %s is ignored until %s%s.type makes that catalog", key, CatalogPrefix, name)
	}
	name, isSQL := strings.CutPrefix(key, sparkPrefix)
	_, isDeclared := declared[key]
	if _, isFixed := fixedSemantics[key]; !isSQL || isDeclared || isFixed || strings.HasPrefix(key, CatalogPrefix) {
		return ""
	}
	known := slices.Sorted(maps.Keys(declared))
	for _, line := range strings.Fields(sparkKeys) {
		own, fallback, changesAnswers := strings.Cut(line, "=")
		switch {
		case own != name:
			known = append(known, sparkPrefix+own)
		case changesAnswers && !strings.EqualFold(strings.TrimSpace(s.values[key]), fallback):
			return fmt.Sprintf("the setting %s is ignored, so answers may differ from Spark's", key)
		default:
			return ""
		}
	}
	return fmt.Sprintf("the setting %q is ignored, as Spark has none of that name; did you mean %s?", key, nearest.Name(key, known))
}
