package gcs

import (
	"maps"
	"slices"
	"strings"

	"github.com/flint/flint/types"
)

// Option changes how a Store connects.
type Option func(*options)

type options struct {
	anonymous bool
	endpoint  string
	keyFile   string
}

// Anonymous sends no credentials, as public buckets allow.
func Anonymous() Option { return func(o *options) { o.anonymous = true } }

// Endpoint sends requests, with their credentials, to a URL in place of https://storage.googleapis.com.
func Endpoint(url string) Option { return func(o *options) { o.endpoint = url } }

// KeyFile signs in with the JSON key of a service account, in place of the default credentials.
func KeyFile(path string) Option { return func(o *options) { o.keyFile = path } }

const authTypeKey = "fs.gs.auth.type"

// refused has the starts of the keys that would change who sends a request, by what way, or how data is protected.
var refused = []string{
	"fs.gs.auth.", "fs.gs.delegation.", "fs.gs.encryption.", "fs.gs.proxy.", "fs.gs.storage.root.url",
}

// apply returns the options as a session's settings change them.
func (o options) apply(settings map[string]string) (options, error) {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		switch value := strings.ToUpper(settings[key]); {
		case value == "":
		case key == authTypeKey && value == "UNAUTHENTICATED":
			o.anonymous = true
		case key == authTypeKey && value == "APPLICATION_DEFAULT":
			o.anonymous = false
		case slices.ContainsFunc(refused, func(start string) bool { return strings.HasPrefix(key, start) }):
			return o, types.UnsupportedFeature.Errorf("the setting %s is not supported with this value; %s",
				key, credentialsAdvice)
		}
	}
	return o, nil
}
