package s3

// Option changes how a Store connects. A session's fs.s3a.* settings take precedence.
type Option func(*connection)

// connection is all that decides where requests go, and in whose name. What is empty is left to the SDK.
type connection struct {
	anonymous bool
	keys      keys
	profile   string
	endpoint  string
	region    string
	// pathStyle is "true", "false", or empty for true with an endpoint only.
	pathStyle string
}

type keys struct{ access, secret, token string }

// Anonymous sends requests unsigned, as public buckets allow.
func Anonymous() Option { return func(c *connection) { c.anonymous = true } }

// Keys signs with an access key. The session token is empty unless the key is temporary.
func Keys(accessKey, secretKey, sessionToken string) Option {
	return func(c *connection) { c.keys = keys{accessKey, secretKey, sessionToken} }
}

// Profile uses a profile of the shared AWS configuration, in place of AWS_PROFILE.
func Profile(name string) Option { return func(c *connection) { c.profile = name } }

// Endpoint sends requests to a URL, such as http://localhost:9000, in place of AWS_ENDPOINT_URL.
func Endpoint(url string) Option { return func(c *connection) { c.endpoint = url } }

// Region fixes the region of all buckets, in place of AWS_REGION. With none, each bucket is asked for its own.
func Region(name string) Option { return func(c *connection) { c.region = name } }
