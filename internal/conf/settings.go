package conf

import (
	"maps"
	"slices"
	"strings"

	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/types"
)

const (
	errInvalidValue types.ErrorClass = "INVALID_CONF_VALUE"
	errUnknownKey   types.ErrorClass = "SQL_CONF_NOT_FOUND"
)

// Settings maps keys to values. The zero Settings has every default.
type Settings struct{ values map[string]string }

// With returns the settings with one key changed. It refuses a value that the key cannot take, and a flint key that
// does not exist. Other unknown keys are kept, and have no effect.
func (s Settings) With(key, value string) (Settings, error) {
	if d, ok := declared[key]; ok {
		if err := d.check(value); err != nil {
			return s, err
		}
	} else if strings.HasPrefix(key, "flint.") {
		return s, errUnknownKey.Errorf("there is no setting %q", key)
	} else if err := refuseIfAnswersChange(key, value); err != nil {
		return s, err
	}
	values := map[string]string{}
	maps.Copy(values, s.values)
	values[key] = value
	return Settings{values}, nil
}

// Without returns the settings with one key back at its default.
func (s Settings) Without(key string) Settings {
	values := maps.Clone(s.values)
	delete(values, key)
	return Settings{values}
}

// WithoutSecrets returns the settings that may be sent to another process.
func (s Settings) WithoutSecrets() Settings {
	values := maps.Clone(s.values)
	maps.DeleteFunc(values, func(key, _ string) bool { return redact.IsSecret(key) })
	return Settings{values}
}

// Text returns the value of a key as it was set, or its default, and whether it has either.
func (s Settings) Text(key string) (string, bool) {
	if value, ok := s.values[key]; ok {
		return value, true
	}
	d := declared[key]
	return d.Default, d.Default != ""
}

// Changed returns the keys that were set, in order.
func (s Settings) Changed() []string { return slices.Sorted(maps.Keys(s.values)) }
