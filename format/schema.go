package format

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/types"
)

// Names returns the names of the columns.
func Names(schema types.Schema) []string {
	names := make([]string, len(schema))
	for i, field := range schema {
		names[i] = field.Name
	}
	return names
}

// Position returns that of the column with a name, in exactly that case if there is one, or -1.
func Position(schema types.Schema, name string) int {
	if at := slices.IndexFunc(schema, func(f types.Field) bool { return f.Name == name }); at >= 0 {
		return at
	}
	return schema.Index(name)
}

// ErrType is raised for a column whose type a format cannot hold.
const ErrType types.ErrorClass = "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE"

// CheckNames returns an error if two columns have one name, in any case.
func CheckNames(names []string) error { return checkNames(names, strings.ToLower) }

// CheckNamesIn is CheckNames for what is only read, where the settings may tell names apart by their case.
func CheckNamesIn(session conf.Settings, names []string) error {
	return checkNames(names, NameKey(session))
}

// NameKey returns the function that gives what the names of one column have in common.
func NameKey(session conf.Settings) func(name string) string {
	if conf.CaseSensitive.Get(session) {
		return func(name string) string { return name }
	}
	return strings.ToLower
}

func checkNames(names []string, key func(string) string) error {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if seen[key(name)] {
			return types.ErrorClass("COLUMN_ALREADY_EXISTS").Errorf("there are two columns named %s", name)
		}
		seen[key(name)] = true
	}
	return nil
}

// MakeUnique adds its position to each name that an earlier one has, in any case. It returns the slice.
func MakeUnique(names []string) []string {
	taken := map[string]bool{}
	for i := range names {
		for taken[strings.ToLower(names[i])] {
			names[i] += "_" + strconv.Itoa(i)
		}
		taken[strings.ToLower(names[i])] = true
	}
	return names
}
