package jdbc

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/types"
)

// properties has, in lower case, those of PostgreSQL's JDBC driver that Flint takes, each with its name in libpq.
var properties = map[string]string{
	"user": "user", "password": "password", "ssl": "ssl", "sslmode": "sslmode", "sslrootcert": "sslrootcert",
	"sslcert": "sslcert", "sslkey": "sslkey", "currentschema": "search_path", "applicationname": "application_name",
	"connecttimeout": "connect_timeout",
}

func connectionOptions() []string { return slices.Sorted(maps.Keys(properties)) }

// postgreSQLAt returns the database at a JDBC URL. As in JDBC, a property in the URL counts before an option.
func postgreSQLAt(driver, text string, options *format.Options) (*database, error) {
	if !strings.HasPrefix(text, "jdbc:postgresql://") {
		return nil, format.ErrOption.Errorf("the option url must be jdbc:postgresql://HOST:PORT/DATABASE, " +
			"or name a database that the session was given")
	}
	malformed := format.ErrOption.Errorf("the option url is not of the form jdbc:postgresql://HOST:PORT/DATABASE, " +
		"perhaps with ?NAME=VALUE; give a user and a password as options")
	parsed, err := url.Parse(strings.TrimPrefix(text, "jdbc:"))
	if err != nil || parsed.User != nil || parsed.Hostname() == "" || strings.Contains(text, "#") || strings.Contains(parsed.Path, "@") {
		return nil, malformed
	}
	inURL, err := url.ParseQuery(parsed.RawQuery)
	if err != nil {
		return nil, malformed
	}
	settings := url.Values{"application_name": {"Flint"}, "connect_timeout": {"10"}}
	for name, setting := range properties {
		if options.Has(name) {
			settings.Set(setting, options.Text(name, ""))
		}
	}
	for name := range inURL {
		setting, isKnown := properties[strings.ToLower(name)]
		if !isKnown { // it is not named, as it may be the end of a password with & in it
			return nil, types.UnsupportedFeature.Errorf("the option url has a property that is none of %s",
				strings.Join(connectionOptions(), ", "))
		}
		settings.Set(setting, inURL.Get(name))
	}
	if !settings.Has("sslmode") {
		settings.Set("sslmode", "prefer")
		if settings.Has("ssl") && !strings.EqualFold(settings.Get("ssl"), "false") {
			settings.Set("sslmode", "verify-full")
		}
	}
	settings.Del("ssl")

	found := &database{dialect: PostgreSQL, driver: driver, password: settings.Get("password")}
	found.address = addressOf(*parsed, settings)
	settings.Del("password")
	found.identity = addressOf(*parsed, settings)
	return found, nil
}

// addressOf writes a space as %20, since libpq's URLs do not take a plus for one.
func addressOf(server url.URL, settings url.Values) string {
	server.RawQuery = strings.ReplaceAll(settings.Encode(), "+", "%20")
	return server.String()
}
