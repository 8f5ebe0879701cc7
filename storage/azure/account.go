package azure

import (
	"cmp"
	"net/url"
	"os"
	"strings"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

const (
	publicCloud                    = "core.windows.net"
	errBadSetting types.ErrorClass = "INVALID_CONF_VALUE"
)

var (
	// accountHost admits only Azure's own hosts, so that no path can send a credential elsewhere.
	accountHost = lazy.Regexp(
		`^([a-z0-9]{3,24})\.(?:dfs|blob)\.(core\.(?:windows\.net|usgovcloudapi\.net|chinacloudapi\.cn))$`)
	accountName   = lazy.Regexp(`^[a-z0-9]{3,24}$`)
	containerName = lazy.Regexp(`^[a-z0-9$][a-z0-9-]{0,62}$`)
)

// account is a storage account, and the way in. With no key or signature, that is the default credential.
type account struct {
	// cloud ends the account's host name.
	name, cloud string
	endpoint    string
	anonymous   bool
	key         string
	signature   string
}

func newAccount(name, cloud string) account {
	return account{name: name, cloud: cloud, endpoint: "https://" + name + ".blob." + cloud}
}

// resolve returns the account and the container that the start of a path names.
func (o options) resolve(authority string) (account, string, error) {
	container, host, hasHost := strings.Cut(authority, "@")
	match := accountHost().FindStringSubmatch(strings.ToLower(host))
	if !containerName().MatchString(container) || hasHost && match == nil {
		return account{}, "", store.ErrNoBucket.Errorf("write az://container/path or " +
			"abfss://container@account.dfs.core.windows.net/path, in lower case; no host outside Azure is accepted")
	}
	found, err := o.defaultAccount()
	if err != nil {
		return account{}, "", err
	}
	if hasHost && (found.name != match[1] || found.cloud != match[2]) {
		found = newAccount(match[1], match[2])
	}
	if found.endpoint == "" {
		return account{}, "", store.ErrNoCredentials.Errorf("the path names no account; " +
			"set AZURE_STORAGE_ACCOUNT_NAME or AZURE_STORAGE_CONNECTION_STRING, " +
			"or write abfss://container@account.dfs.core.windows.net/path")
	}
	found.anonymous = o.anonymous
	return found, container, nil
}

// defaultAccount returns the zero account if none is configured.
func (o options) defaultAccount() (account, error) {
	if text := cmp.Or(o.connectionString, os.Getenv("AZURE_STORAGE_CONNECTION_STRING")); text != "" {
		return parseConnectionString(text)
	}
	name := cmp.Or(os.Getenv("AZURE_STORAGE_ACCOUNT_NAME"), os.Getenv("AZURE_STORAGE_ACCOUNT"))
	found := newAccount(name, publicCloud)
	found.key = cmp.Or(os.Getenv("AZURE_STORAGE_ACCOUNT_KEY"), os.Getenv("AZURE_STORAGE_KEY"))
	found.signature = os.Getenv("AZURE_STORAGE_SAS_TOKEN")
	if name == "" && found.key == "" && found.signature == "" {
		return account{}, nil
	}
	if !accountName().MatchString(name) {
		return account{}, errBadSetting.Errorf("set AZURE_STORAGE_ACCOUNT_NAME to the name of the storage account, " +
			"in lower-case letters and digits")
	}
	return found, nil
}

// parseConnectionString is here because the SDK's parser does not tell which account a signature is for.
func parseConnectionString(text string) (account, error) {
	fields := map[string]string{}
	for field := range strings.SplitSeq(text, ";") {
		name, value, _ := strings.Cut(strings.TrimSpace(field), "=")
		fields[strings.ToLower(name)] = value
	}
	found := newAccount(fields["accountname"], cmp.Or(fields["endpointsuffix"], publicCloud))
	found.endpoint = cmp.Or(strings.TrimSuffix(fields["blobendpoint"], "/"), found.endpoint)
	found.key = fields["accountkey"]
	found.signature = fields["sharedaccesssignature"]

	address, err := url.Parse(found.endpoint)
	isURL := err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Host != "" &&
		address.User == nil && address.RawQuery == ""
	if !isURL || fields["blobendpoint"] == "" && !accountName().MatchString(found.name) {
		return account{}, errBadSetting.Errorf("the Azure connection string needs a valid AccountName or BlobEndpoint")
	}
	if match := accountHost().FindStringSubmatch(address.Host); match != nil {
		found.name = match[1]
		found.cloud = match[2]
	}
	return found, nil
}
