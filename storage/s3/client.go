package s3

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"

	"github.com/flint/flint/storage/internal/transport"
	"github.com/flint/flint/storage/store"
)

const (
	// noRegion stands in when none is configured. Unlike an empty one, it lets a profile assume a role.
	noRegion = "aws-global"
	// firstRegion is asked for a bucket whose region is not known yet.
	firstRegion = "us-east-1"
	// centralEndpoint is what Hadoop's configurations write for no particular endpoint.
	centralEndpoint = "https://s3.amazonaws.com"
	// credentialsTimeout bounds a source that hangs. Where there is no source, the chain ends much sooner.
	credentialsTimeout = 8 * time.Second
)

// client is the SDK's client for one connection.
type client struct {
	api  *sdk.Client
	http *transport.Client
	// credentials is nil for anonymous access.
	credentials aws.CredentialsProvider
	// region is empty if none is configured.
	region string
}

// clients is shared by a Store and those configured from it, so that a new setting costs no connections or tokens.
type clients struct {
	mu     sync.Mutex
	loaded map[connection]*client
}

func (c *clients) get(ctx context.Context, conn connection) (*client, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if found, ok := c.loaded[conn]; ok {
		return found, nil
	}
	made, err := newClient(ctx, conn)
	if err != nil {
		return nil, err
	}
	c.loaded[conn] = made
	return made, nil
}

func (c *clients) closeIdle() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, loaded := range c.loaded {
		loaded.http.CloseIdle()
	}
}

func newClient(ctx context.Context, conn connection) (*client, error) {
	loaded, err := loadConfig(ctx, conn)
	if err != nil {
		return nil, err
	}
	// The SDK has put the authorities of AWS_CA_BUNDLE here.
	authorities := loaded.HTTPClient.(*awshttp.BuildableClient).GetTransport().TLSClientConfig
	authorities.NextProtos = nil
	c := &client{http: transport.NewClient(authorities)}
	if !conn.anonymous {
		c.credentials = loaded.Credentials
	}
	if loaded.Region != noRegion {
		c.region = loaded.Region
	}
	c.api = sdk.NewFromConfig(loaded, func(o *sdk.Options) {
		if conn.endpoint != "" {
			o.BaseEndpoint = &conn.endpoint
		}
		if strings.TrimSuffix(aws.ToString(o.BaseEndpoint), "/") == centralEndpoint {
			o.BaseEndpoint = nil
		}
		o.UsePathStyle = conn.pathStyle == "true" || conn.pathStyle == "" && o.BaseEndpoint != nil
		o.HTTPClient = c.http
		o.Retryer = aws.NopRetryer{}
		o.RetryMaxAttempts = 0
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		o.ContinueHeaderThresholdBytes = -1
	})
	return c, c.check()
}

// check refuses what the SDK would otherwise quote in an error with each request.
func (c *client) check() error {
	if c.region != "" && !regionName().MatchString(c.region) {
		return errBadSetting.Errorf("the region is not a name such as eu-west-1; " +
			"check AWS_REGION and fs.s3a.endpoint.region")
	}
	endpoint := c.api.Options().BaseEndpoint
	if endpoint == nil {
		return nil
	}
	parsed, err := url.Parse(*endpoint)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" ||
		parsed.User != nil || parsed.RawQuery != "" {
		return errBadSetting.Errorf("the endpoint is not a URL such as https://host:9000; %s", endpointAdvice)
	}
	return nil
}

// loadConfig reads the environment and the shared files. It makes no request.
func loadConfig(ctx context.Context, conn connection) (aws.Config, error) {
	// These serve the sources of credentials, which are asked seldom, and must leave no connection behind.
	web := awshttp.NewBuildableClient().
		WithDialerOptions(func(d *net.Dialer) { d.Timeout = 2 * time.Second }).
		WithTransportOptions(func(t *http.Transport) { t.DisableKeepAlives = true }).
		WithTimeout(credentialsTimeout)
	retryer := func() aws.Retryer {
		return retry.AddWithMaxAttempts(retry.AddWithMaxBackoffDelay(retry.NewStandard(), 200*time.Millisecond), 2)
	}
	options := []func(*config.LoadOptions) error{
		config.WithHTTPClient(web),
		config.WithRetryer(retryer),
		config.WithLogger(logging.Nop{}),
		config.WithRegion(conn.region),
		config.WithDefaultRegion(noRegion),
		config.WithDefaultsMode(aws.DefaultsModeLegacy),
		config.WithSharedConfigProfile(conn.profile),
	}
	switch {
	case conn.anonymous:
		options = append(options, config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	case conn.keys.access != "" && conn.keys.secret != "":
		static := credentials.NewStaticCredentialsProvider(conn.keys.access, conn.keys.secret, conn.keys.token)
		options = append(options, config.WithCredentialsProvider(static))
	case conn.keys != keys{}:
		return aws.Config{}, store.ErrNoCredentials.Errorf("give both fs.s3a.access.key and fs.s3a.secret.key")
	}
	loaded, err := config.LoadDefaultConfig(ctx, options...)
	if missing, ok := errors.AsType[config.SharedConfigProfileNotExistError](err); ok {
		return loaded, store.ErrNoCredentials.Errorf("there is no AWS profile %q; %s",
			missing.Profile, credentialsAdvice)
	}
	if err != nil {
		return loaded, store.ErrNoCredentials.Errorf("cannot load the AWS configuration: %v", err)
	}
	return loaded, nil
}

// authenticate fills the SDK's cache of credentials, so that their lack is told apart from a failed request.
func (c *client) authenticate(ctx context.Context) error {
	if c.credentials == nil {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, credentialsTimeout)
	defer cancel()
	_, err := c.credentials.Retrieve(limited)
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	// The cause is left out, as it can quote what a credential process printed.
	if refusal, ok := refusalOf(err); ok {
		return store.ErrNoCredentials.Errorf("the source of AWS credentials answered %s; %s",
			refusal, credentialsAdvice)
	}
	return store.ErrNoCredentials.Errorf("found no valid AWS credentials; %s", credentialsAdvice)
}
