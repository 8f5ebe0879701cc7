package engine

import (
	"slices"
	"strings"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/types"
)

var reference = lazy.Regexp(`\$\{(?:(?:spark|sparkconf|hivevar|hiveconf):)?([^\s}]+)\}`)

// Values may refer to others, which these bound.
const (
	mostSubstitutionDepth = 16
	mostSubstitutedBytes  = 16 << 20
)

// substitute leaves a secret as it is named, since a statement could show it.
func substitute(text string, settings conf.Settings) (string, error) {
	if !strings.Contains(text, "${") || !conf.Substitute.Get(settings) {
		return text, nil
	}
	keys := settings.Changed()
	room := mostSubstitutedBytes
	for range mostSubstitutionDepth {
		isChanged := false
		text = reference().ReplaceAllStringFunc(text, func(whole string) string {
			for _, key := range []string{whole[2 : len(whole)-1], reference().FindStringSubmatch(whole)[1]} {
				value, _ := settings.Text(key)
				if _, isSet := slices.BinarySearch(keys, key); isSet && redact.Value(key, value) == value && room >= 0 {
					isChanged = true
					room -= len(value)
					return value
				}
			}
			return whole
		})
		if !isChanged && room >= 0 {
			return text, nil
		}
	}
	return "", types.ErrorClass("FAILED_TO_PARSE_TOO_COMPLEX").Errorf("the settings that the statement names with ${...} " +
		"refer to each other without end, or are too long")
}
