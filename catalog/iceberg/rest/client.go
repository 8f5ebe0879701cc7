package rest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// mostClients bounds those that are kept for settings which may be gone.
const mostClients = 64

// Clients keeps a client for each configuration, with its token and its connections. The zero Clients is ready, and it
// is safe for concurrent use.
type Clients struct {
	mu    sync.Mutex
	known map[string]*Client
}

// Get returns the client of a catalog that has some settings. It makes no request.
func (c *Clients) Get(name string, settings map[string]string) (*Client, error) {
	key := fmt.Sprintf("%q %q", name, settings)
	c.mu.Lock()
	defer c.mu.Unlock()
	if known := c.known[key]; known != nil {
		return known, nil
	}
	client, err := newClient(name, settings)
	if err != nil {
		return nil, err
	}
	if c.known == nil || len(c.known) == mostClients {
		c.closeAll()
	}
	c.known[key] = client
	return client, nil
}

// Close drops idle connections.
func (c *Clients) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closeAll()
}

func (c *Clients) closeAll() {
	for _, client := range c.known {
		client.http.CloseIdleConnections()
	}
	c.known = map[string]*Client{}
}

// Client is one catalog. It is safe for concurrent use.
type Client struct {
	name     string
	settings map[string]string
	// root is the catalog's URL, up to its version.
	root string
	http *http.Client

	mu sync.Mutex
	// config is the settings, with what the catalog adds to them. It is nil until that has been asked for.
	config map[string]string
	token  *oauth2.Token
}

const (
	errSetting types.ErrorClass = "INVALID_CONF_VALUE"
	// requestTime bounds one request, with its answer.
	requestTime = 2 * time.Minute
)

func newClient(name string, settings map[string]string) (*Client, error) {
	prefix := conf.CatalogPrefix + name
	if !strings.EqualFold(settings["type"], "rest") && !strings.HasSuffix(settings["catalog-impl"], ".RESTCatalog") {
		return nil, types.UnsupportedFeature.Errorf("Flint has only REST catalogs, so %s.type has to be rest; "+
			"it reads any other table as iceberg.`path`", prefix)
	}
	kind := strings.ToLower(cmp.Or(settings["rest.auth.type"], "none"))
	if kind != "none" && kind != "oauth2" || strings.EqualFold(settings["rest.sigv4-enabled"], "true") {
		return nil, types.UnsupportedFeature.Errorf("Flint signs in to a catalog only with %s.token or %[1]s.credential", prefix)
	}
	address, err := url.Parse(settings["uri"])
	if err != nil || !storage.IsWeb(settings["uri"]) || address.Host == "" || address.User != nil || address.RawQuery != "" {
		return nil, errSetting.Errorf("%s.uri has to be an http or https URL, with no user and no query", prefix)
	}
	client := &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: 30 * time.Second, MaxIdleConnsPerHost: 8},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       requestTime,
	}
	return &Client{name: name, settings: settings, root: strings.TrimRight(address.String(), "/") + "/v1/", http: client}, nil
}

// configured returns the settings, over the catalog's defaults and under its overrides.
func (c *Client) configured(ctx context.Context) (map[string]string, error) {
	c.mu.Lock()
	config := c.config
	c.mu.Unlock()
	if config != nil {
		return config, nil
	}
	query := url.Values{}
	if warehouse := c.settings["warehouse"]; warehouse != "" {
		query.Set("warehouse", warehouse)
	}
	answer, err := send[struct{ Defaults, Overrides map[string]string }](ctx, c, request{method: http.MethodGet, path: "config", query: query})
	if err != nil {
		return nil, err
	}
	config = map[string]string{}
	for _, layer := range []map[string]string{answer.Defaults, c.settings, answer.Overrides} {
		maps.Copy(config, layer)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.config = config
	return config, nil
}

// bearer returns the token for a request, or "". It takes a new one if the last has expired, or has been refused.
func (c *Client) bearer(ctx context.Context, wasRefused bool) (string, error) {
	credential := c.settings["credential"]
	if credential == "" || c.settings["token"] != "" {
		return c.settings["token"], nil
	}
	c.mu.Lock()
	token := c.token
	c.mu.Unlock()
	if token.Valid() && !wasRefused {
		return token.AccessToken, nil
	}
	config := clientcredentials.Config{
		ClientSecret: credential, TokenURL: cmp.Or(c.settings["oauth2-server-uri"], c.root+"oauth/tokens"),
		Scopes: strings.Fields(cmp.Or(c.settings["scope"], "catalog")), AuthStyle: oauth2.AuthStyleInParams, EndpointParams: url.Values{},
	}
	if id, secret, hasID := strings.Cut(credential, ":"); hasID {
		config.ClientID = id
		config.ClientSecret = secret
	}
	for _, key := range []string{"audience", "resource"} {
		if value := c.settings[key]; value != "" {
			config.EndpointParams.Set(key, value)
		}
	}
	token, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, c.http))
	if err != nil {
		return "", cmp.Or(ctx.Err(), errDenied.Errorf("the catalog %s gave no token: %s", c.name, c.shown(err.Error())))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.token = token
	return token.AccessToken, nil
}

// shown returns the start of what a server has said, without the secrets that it may repeat.
func (c *Client) shown(message string) string {
	const mostBytes = 500
	var secrets []string
	for key, value := range c.settings {
		if redact.IsSecret(key) {
			secrets = append(secrets, value, value[strings.LastIndexAny(value, ": ")+1:])
		}
	}
	c.mu.Lock()
	if c.token != nil {
		secrets = append(secrets, c.token.AccessToken)
	}
	c.mu.Unlock()
	for _, secret := range secrets {
		if secret != "" {
			message = strings.NewReplacer(secret, "***", url.QueryEscape(secret), "***").Replace(message)
		}
	}
	message = strings.Join(strings.Fields(redact.URLs(message)), " ")
	return strings.ToValidUTF8(message[:min(len(message), mostBytes)], "")
}
