package conf

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Declaration describes a key for people. A key with no Default takes its value from elsewhere, as Doc says.
type Declaration struct {
	Name, Default, Doc string
	check              func(string) error
}

var declared = map[string]Declaration{}

// Declarations returns every key that the engine reads, by name.
func Declarations() []Declaration {
	return slices.SortedFunc(maps.Values(declared), func(a, b Declaration) int { return strings.Compare(a.Name, b.Name) })
}

// Key is a setting with a value of type T.
type Key[T any] struct {
	Name     string
	fallback T
	parse    func(string) (T, error)
}

func declare[T any](name, fallback, doc string, parse func(string) (T, error)) *Key[T] {
	key := &Key[T]{Name: name, parse: parse}
	if fallback != "" {
		var err error
		if key.fallback, err = parse(fallback); err != nil {
			panic("conf: the default of " + name + ": " + err.Error())
		}
	}
	declared[name] = Declaration{Name: name, Default: fallback, Doc: doc, check: func(text string) error {
		if _, err := parse(strings.TrimSpace(text)); err != nil {
			return errInvalidValue.Errorf("%q is not a value for %s: %w", text, name, err)
		}
		return nil
	}}
	return key
}

// Get returns the key's value, or its default.
func (k *Key[T]) Get(s Settings) T { return k.GetOr(s, k.fallback) }

// GetOr returns the key's value, or fallback if it was not set.
func (k *Key[T]) GetOr(s Settings, fallback T) T {
	text, ok := s.values[k.Name]
	if !ok {
		return fallback
	}
	value, _ := k.parse(strings.TrimSpace(text)) // With has checked it
	return value
}

func parseBool(text string) (bool, error) {
	if !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false") {
		return false, errors.New("it must be true or false")
	}
	return strings.EqualFold(text, "true"), nil
}

func parseText(text string) (string, error) { return text, nil }

func between(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		value, err := strconv.Atoi(text)
		if err != nil || value < least || value > most {
			return 0, errors.New("it must be a whole number from " + strconv.Itoa(least) + " to " + strconv.Itoa(most))
		}
		return value, nil
	}
}

func parseFactor(text string) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !(value >= 0) {
		return 0, errors.New("it must be a number that is not negative")
	}
	return value, nil
}

// ParseBytes reads a size such as -1, 4096, 64m, 10MB or 512MiB. Every unit is a power of 1024, as in Spark.
func ParseBytes(text string) (int64, error) {
	lower := strings.ToLower(text)
	digits := strings.TrimRight(lower, "kmgtpib")
	unit := strings.TrimSuffix(strings.TrimSuffix(lower[len(digits):], "ib"), "b")
	power := slices.Index([]string{"", "k", "m", "g", "t", "p"}, unit)
	value, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || power < 0 || max(value, -value) > math.MaxInt64>>(10*power) {
		return 0, errors.New("it must be a size in bytes, such as 4096, 64KB or 512MiB")
	}
	return value << (10 * power), nil
}

func oneOf(choices ...string) func(string) (string, error) {
	return func(text string) (string, error) {
		if text = strings.ToLower(text); !slices.Contains(choices, text) {
			return "", fmt.Errorf("it must be one of %s", strings.Join(choices, ", "))
		}
		return text, nil
	}
}
