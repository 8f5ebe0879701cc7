package redact

import (
	"github.com/flint/flint/internal/lazy"
)

// hiddenValue is what Spark shows in place of a secret value.
const hiddenValue = "*********(redacted)"

var (
	secretKey = lazy.Regexp(
		`(?i)secret|password|token|credential|authorization|(^|\.)header\.|\bsas\b|(access|account|api|encryption|private)[._-]?key`)
	// plainKey says where a store is or how to sign in, though its name, or that of its bucket, has a word above.
	plainKey = lazy.Regexp(`(?i)\.(endpoint|region|provider|style\.access|enabled)$|\.auth\.type\b`)
)

// IsSecret reports whether the value of a setting, an option or a property must not be shown, or sent to executors.
func IsSecret(key string) bool { return secretKey().MatchString(key) && !plainKey().MatchString(key) }

// Value returns the value of a key as it may be shown.
func Value(key, value string) string {
	if IsSecret(key) {
		return hiddenValue
	}
	return URLs(value)
}
