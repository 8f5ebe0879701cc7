package s3

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

const (
	settingsPrefix                  = "fs.s3a."
	errBadSetting  types.ErrorClass = "INVALID_CONF_VALUE"
)

// refused has the starts of the keys that would change who sends a request, by what way, or how data is protected.
var refused = []string{
	"access.grants.enabled", "accesspoint.", "acl.", "assumed.role.", "auth.profile.",
	"aws.credentials.provider.mapping", "cse.", "custom.signers", "delegation.token.", "encryption.", "endpoint.fips",
	"http.signer.", "proxy.", "s3.client.factory.impl", "security.credential.provider.path",
	"server-side-encryption", "signing-algorithm",
}

// settings holds the fs.s3a.* keys that apply to one bucket, by the rest of their names.
type settings map[string]setting

type setting struct{ key, value string }

// settingsOf returns the general settings, with those of a bucket over them.
func settingsOf(all map[string]string, bucket string) settings {
	found := settings{}
	for _, prefix := range []string{settingsPrefix, settingsPrefix + "bucket." + bucket + "."} {
		for key, value := range all {
			if name, ok := strings.CutPrefix(key, prefix); ok {
				found[name] = setting{key, strings.TrimSpace(value)}
			}
		}
	}
	return found
}

// check refuses what cannot be honoured. Keys are set one by one, so it lets an incomplete set pass.
func (s settings) check() error {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		isOff := s[name].value == "" || s.flag(name) == "false"
		if !isOff && slices.ContainsFunc(refused, func(start string) bool { return strings.HasPrefix(name, start) }) {
			return types.UnsupportedFeature.Errorf("the setting %s is not supported; "+
				"use an AWS profile for a role, the bucket's defaults for encryption, and HTTPS_PROXY for a proxy",
				s[name].key)
		}
	}
	for _, name := range []string{"path.style.access", "connection.ssl.enabled"} {
		if !slices.Contains([]string{"", "true", "false"}, s.flag(name)) {
			return errBadSetting.Errorf("%s must be true or false", s[name].key)
		}
	}
	_, err := s.providers()
	return err
}

func (s settings) flag(name string) string { return strings.ToLower(s[name].value) }

// provider is a source of credentials.
type provider uint8

const (
	fromKeys provider = iota
	fromChain
	fromNobody
)

var providerClasses = map[string]provider{
	"SimpleAWSCredentialsProvider":       fromKeys,
	"TemporaryAWSCredentialsProvider":    fromKeys,
	"DefaultAWSCredentialsProviderChain": fromChain,
	"DefaultCredentialsProvider":         fromChain,
	"AnonymousAWSCredentialsProvider":    fromNobody,
	"AnonymousCredentialsProvider":       fromNobody,
}

// providers returns the sources to try, in order.
func (s settings) providers() ([]provider, error) {
	list := s["aws.credentials.provider"]
	if list.value == "" {
		return []provider{fromKeys, fromChain}, nil
	}
	var providers []provider
	for class := range strings.SplitSeq(list.value, ",") {
		name := strings.TrimSpace(class[strings.LastIndex(class, ".")+1:])
		known, ok := providerClasses[name]
		if !ok {
			return nil, types.UnsupportedFeature.Errorf("%s names %q, which is not supported; without this setting, "+
				"the environment, profiles, web identity, the container and the instance are all tried", list.key, name)
		}
		providers = append(providers, known)
	}
	return providers, nil
}

// apply returns a connection as the settings change it.
func (s settings) apply(c connection) (connection, error) {
	if err := s.check(); err != nil {
		return c, err
	}
	c.region = cmp.Or(s["endpoint.region"].value, c.region)
	c.pathStyle = s.flag("path.style.access")
	c.endpoint = cmp.Or(s["endpoint"].value, c.endpoint)
	if c.endpoint != "" && !strings.Contains(c.endpoint, "://") {
		scheme := "https://"
		if s.flag("connection.ssl.enabled") == "false" {
			scheme = "http://"
		}
		c.endpoint = scheme + c.endpoint
	}
	return s.applyIdentity(c)
}

func (s settings) applyIdentity(c connection) (connection, error) {
	providers, err := s.providers()
	if err != nil {
		return c, err
	}
	given := keys{s["access.key"].value, s["secret.key"].value, s["session.token"].value}
	for _, source := range providers {
		switch {
		case source == fromNobody:
			c.anonymous = true
			return c, nil
		case source == fromChain:
			return c, nil
		case given != keys{}:
			c.anonymous = false
			c.keys = given
			return c, nil
		}
	}
	return c, store.ErrNoCredentials.Errorf("%s asks for keys; set fs.s3a.access.key and fs.s3a.secret.key",
		s["aws.credentials.provider"].key)
}
