package command

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// withParsedHints returns the options of some files, with any schemaHints in the form that formats read.
func withParsedHints(n *unresolved.Files) (unresolved.Options, error) {
	options := format.NewOptions(n.Options)
	if !options.Has(format.HintsOption) {
		return n.Options, nil
	}
	if n.Schema != nil {
		return nil, format.ErrOption.Errorf("give either a schema or schemaHints, not both")
	}
	hints, err := sql.ParseSchema(options.Text(format.HintsOption, ""))
	if err != nil {
		return nil, format.ErrOption.Errorf("the option schemaHints must list columns, as 'zip STRING' does: %w", err)
	}
	parsed, err := json.Marshal(format.JSONType{Type: types.Struct(hints...)})
	if err != nil {
		return nil, err
	}
	hinted := maps.Clone(n.Options)
	hinted[strings.ToLower(format.ParsedHintsOption)] = string(parsed)
	return hinted, format.CheckNames(format.Names(hints))
}
