package format

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint/types"
)

// ErrOption is raised for an option whose value makes no sense.
const ErrOption types.ErrorClass = "INVALID_OPTIONS"

// Options reads the options of a format, whose names ignore case. It keeps the first fault for Err, and meanwhile
// gives defaults.
type Options struct {
	// Place names the files that are read, for Call.
	Place string

	values map[string]string
	err    error
	// ignored says which options have no effect.
	ignored []string
}

// NewOptions returns a reader of the values.
func NewOptions(values map[string]string) *Options {
	o := &Options{values: map[string]string{}}
	for key, value := range values {
		o.values[strings.ToLower(key)] = value
	}
	return o
}

// String returns the options as they were given, in order of their names.
func (o *Options) String() string { return fmt.Sprint(o.values) }

// Err returns the first fault.
func (o *Options) Err() error { return o.err }

// Fail records that an option is not what it must be.
func (o *Options) Fail(name, must string) {
	if o.err == nil {
		o.err = ErrOption.Errorf("the option %s is %q, and must be %s", name, o.Text(name, ""), must)
	}
}

// Has reports whether an option was given.
func (o *Options) Has(name string) bool {
	_, ok := o.values[strings.ToLower(name)]
	return ok
}

// Text returns an option as it was given.
func (o *Options) Text(name, fallback string) string {
	if value, ok := o.values[strings.ToLower(name)]; ok {
		return value
	}
	return fallback
}

// Choice returns, in lower case, an option that is one of some words.
func (o *Options) Choice(name, fallback string, choices ...string) string {
	value := strings.ToLower(o.Text(name, fallback))
	if value != fallback && !slices.Contains(choices, value) {
		o.Fail(name, "one of "+strings.Join(choices, ", "))
		return fallback
	}
	return value
}

// Bool returns an option that is true or false.
func (o *Options) Bool(name string, fallback bool) bool {
	return o.Choice(name, strconv.FormatBool(fallback), "true", "false") == "true"
}

// Int returns an option that is a whole number.
func (o *Options) Int(name string, fallback int) int {
	value, err := strconv.Atoi(o.Text(name, strconv.Itoa(fallback)))
	if err != nil {
		o.Fail(name, "a whole number")
		return fallback
	}
	return value
}

// Refuse records a fault if an option that would change the rows, and that Flint lacks, has another value than the
// one whose behaviour Flint has.
func (o *Options) Refuse(name, harmless string) {
	if value := o.Text(name, harmless); !strings.EqualFold(value, harmless) && o.err == nil {
		o.err = types.UnsupportedFeature.Errorf("the option %s cannot be %q", name, value)
	}
}

// Ignore records that an option has no effect, and why.
func (o *Options) Ignore(name, why string) {
	o.ignored = append(o.ignored, "the option "+name+" is ignored: "+why)
}

// Ignored returns a warning for each call of Ignore.
func (o *Options) Ignored() []string { return o.ignored }
