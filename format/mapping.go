package format

import (
	"encoding/json"
)

// MappingOption is the option that holds a Mapping, as its String gives it.
const MappingOption = "columnMapping"

// Mapping says what a table's columns are called inside its files, which lets them be renamed and dropped.
type Mapping struct {
	// ByID finds columns by their field ids, in the files that have any.
	ByID bool `json:"byId,omitempty"`
	// NeedsIDs refuses the files that have none.
	NeedsIDs bool          `json:"needsIds,omitempty"`
	Fields   []MappedField `json:"fields"`
}

// MappedField is a column, or a part of one.
type MappedField struct {
	// Name is the table's, and Stored the files'. The parts of arrays and maps have neither.
	Name   string `json:"name,omitempty"`
	Stored string `json:"stored,omitempty"`
	ID     int32  `json:"id,omitempty"`
	// Aliases are further names that it may have in a file.
	Aliases []string `json:"aliases,omitempty"`
	// Default, if set, is a string that casts to its value in the files that lack it.
	Default *[]byte `json:"default,omitempty"`
	// IsUUID reads 16 bytes as a UUID, even if the file does not call them one.
	IsUUID bool `json:"uuid,omitempty"`
	// Fields follows the Fields of a nested type.
	Fields []MappedField `json:"fields,omitempty"`
}

// String returns the mapping as the value of an option.
func (m Mapping) String() string {
	text, _ := json.Marshal(m) // it has nothing that JSON lacks
	return string(text)
}

// ParseMapping is the reverse of String.
func ParseMapping(text string) (m Mapping, _ error) {
	if err := json.Unmarshal([]byte(text), &m); err != nil {
		return m, ErrOption.Errorf("the option %s is not a mapping: %w", MappingOption, err)
	}
	return m, nil
}
