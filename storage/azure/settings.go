package azure

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

const (
	authTypeKey   = "fs.azure.account.auth.type"
	accountKeyKey = "fs.azure.account.key"
	signatureKey  = "fs.azure.sas.fixed.token"
)

// refused has the starts of the keys that would change who sends a request, or how data is protected.
var refused = []string{
	"fs.azure.account.keyprovider", "fs.azure.account.oauth", "fs.azure.client-provided-encryption",
	"fs.azure.delegation.token", "fs.azure.encryption.", "fs.azure.sas.token.provider", "fs.azure.shellkeyprovider",
}

type settings map[string]string

func (s settings) check() error {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		isRefused := slices.ContainsFunc(refused, func(start string) bool { return strings.HasPrefix(key, start) })
		value := strings.ToLower(s[key])
		isKnownType := value == "sharedkey" || value == "sas" || value == "none"
		switch {
		case value == "":
		case isRefused, strings.HasPrefix(key, authTypeKey) && !isKnownType:
			return types.UnsupportedFeature.Errorf("the setting %s is not supported with this value; "+
				"give an account key or a signature, or a service principal in "+
				"AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET", key)
		case key == signatureKey:
			return types.UnsupportedFeature.Errorf("%s would go to every account; add .ACCOUNT.dfs.%s to its name",
				key, publicCloud)
		}
	}
	return nil
}

// of returns a setting for an account, under either of its host names, or else the one for all accounts.
func (s settings) of(key string, a account) string {
	return cmp.Or(s[key+"."+a.name+".dfs."+a.cloud], s[key+"."+a.name+".blob."+a.cloud], s[key])
}

// apply returns an account with the way in that the settings choose, if they do.
func (s settings) apply(a account, container string) (account, error) {
	authType := strings.ToLower(s.of(authTypeKey, a))
	key := s.of(accountKeyKey, a)
	signature := cmp.Or(s.of("fs.azure.sas."+container, a), s.of(signatureKey, a))
	if key != "" || signature != "" {
		a.anonymous = false
		a.key = key
		a.signature = signature
	}
	switch authType {
	case "":
		return a, nil
	case "none":
		a.anonymous = true
		return a, nil
	case "sas":
		a.key = ""
	case "sharedkey":
		a.signature = ""
	}
	if a.key == "" && a.signature == "" {
		return a, store.ErrNoCredentials.Errorf("%s asks for a key or a signature that is not set", authTypeKey)
	}
	return a, nil
}
