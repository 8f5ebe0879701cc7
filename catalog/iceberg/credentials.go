package iceberg

import (
	"cmp"
	"strings"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/redact"
)

// s3Keys has Flint's names for the settings of S3 that a catalog may give.
var s3Keys = [][2]string{
	{"s3.access-key-id", "access.key"}, {"s3.secret-access-key", "secret.key"}, {"s3.session-token", "session.token"},
	{"s3.endpoint", "endpoint"}, {"s3.path-style-access", "path.style.access"},
	{"client.region", "endpoint.region"}, {"s3.region", "endpoint.region"},
}

const signaturePrefix = "adls.sas-token."

// withStorage returns settings that reach a table's location as a catalog's config says, and whether that has secrets.
func withStorage(settings conf.Settings, config map[string]string, location string) (_ conf.Settings, isPrivate bool, err error) {
	scheme, rest, _ := strings.Cut(location, "://")
	bucket, _, _ := strings.Cut(rest, "/")
	added := map[string]string{}
	switch scheme {
	case "s3", "s3a":
		added, err = s3Settings(config, "fs.s3a.bucket."+bucket+".")
	case "abfs", "abfss", "az":
		for key, signature := range config {
			if account, ok := strings.CutPrefix(key, signaturePrefix); ok {
				if !strings.Contains(account, ".") {
					account += ".dfs.core.windows.net"
				}
				added["fs.azure.sas.fixed.token."+account] = signature
			}
		}
	}
	for key, value := range added {
		isPrivate = isPrivate || redact.IsSecret(key)
		if err == nil {
			settings, err = settings.With(key, value)
		}
	}
	return settings, isPrivate, err
}

func s3Settings(config map[string]string, prefix string) (map[string]string, error) {
	added := map[string]string{}
	if config["s3.access-key-id"] != "" {
		added[prefix+"session.token"] = "" // or the session's would go with these keys
		added[prefix+"aws.credentials.provider"] = ""
	} else if config["s3.remote-signing-enabled"] == "true" {
		return nil, errFeature.Errorf("the catalog wants to sign the requests to S3 itself; Flint takes only credentials that it hands out")
	}
	if kind := cmp.Or(config["s3.sse.type"], "none"); kind != "none" {
		return nil, errFeature.Errorf("the catalog sets s3.sse.type, and Flint uses only a bucket's default encryption")
	}
	for _, names := range s3Keys {
		if value := config[names[0]]; value != "" {
			added[prefix+names[1]] = value
		}
	}
	return added, nil
}
