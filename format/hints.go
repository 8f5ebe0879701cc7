package format

import (
	"encoding/json"
	"slices"

	"github.com/flint/flint/types"
)

// HintsOption gives the types of some columns, in SQL. A format cannot parse that, so whoever has a parser repeats
// them in ParsedHintsOption, as the JSON of a struct.
const (
	HintsOption       = "schemaHints"
	ParsedHintsOption = "parsedSchemaHints"
)

// Hints returns the columns whose types the user has given.
func (o *Options) Hints() types.Schema {
	if !o.Has(HintsOption) {
		return nil
	}
	var hints JSONType
	if json.Unmarshal([]byte(o.Text(ParsedHintsOption, "")), &hints) != nil {
		o.Fail(HintsOption, "left out of a table, which has its own columns")
		return nil
	}
	return hints.Fields()
}

// Hinted returns the columns with the types that the hints have for them.
func Hinted(columns, hints types.Schema) types.Schema {
	columns = slices.Clone(columns)
	for _, hint := range hints {
		if at := columns.Index(hint.Name); at >= 0 {
			columns[at].Type = hint.Type
		}
	}
	return columns
}
