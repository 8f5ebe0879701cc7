package remote

import (
	"cmp"
	"crypto/tls"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/grpc/metadata"

	"github.com/flint/flint"
	"github.com/flint/flint/engine"
	"github.com/flint/flint/types"
)

// Connect makes a session run on the Spark Connect server at an address, which is written as for Spark's own clients:
//
//	sc://HOST[:PORT][/;use_ssl=true][;token=TOKEN][;user_id=NAME][;HEADER=VALUE]...
//
// A token turns TLS on; only for a loopback address may use_ssl=false turn it off again. The connection is made at the
// first statement.
func Connect(address string, options ...Option) flint.Option {
	open := func(settings []engine.Setting) (engine.Backend, error) {
		to, err := parseAddress(address, options)
		if err != nil {
			return nil, err
		}
		return newClient(to).newSession(settings, true), nil
	}
	return func(o *engine.Choices) error { o.Backend = open; return nil }
}

// Option is a choice about the connection. It takes the place of the same choice in the address.
type Option func(*endpoint)

// Token sends a bearer token with every call.
func Token(token string) Option { return func(e *endpoint) { e.token = token } }

// TLS turns TLS on with a configuration, such as one with private roots or a client's certificate.
func TLS(config *tls.Config) Option {
	return func(e *endpoint) { e.tls = cmp.Or(config.Clone(), &tls.Config{}) }
}

// endpoint is a server, and how to speak to it.
type endpoint struct {
	hostPort, token, user string
	// tls is nil for plain text.
	tls     *tls.Config
	headers metadata.MD
}

const (
	defaultPort                  = "15002"
	errArgument types.ErrorClass = "INVALID_ARGUMENT"
)

// parseAddress never quotes the address in an error, since it may hold a token.
func parseAddress(address string, options []Option) (*endpoint, error) {
	server, parameters, _ := strings.Cut(address, ";")
	u, err := url.Parse(strings.TrimSuffix(server, "/"))
	if err != nil || u.Hostname() == "" || u.String() != "sc://"+u.Host {
		return nil, errArgument.Errorf("the address of a Spark Connect server is sc://HOST:PORT, and perhaps /;KEY=VALUE")
	}
	port := cmp.Or(u.Port(), defaultPort)
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return nil, errArgument.Errorf("a port is from 1 to 65535")
	}
	e := &endpoint{hostPort: net.JoinHostPort(u.Hostname(), port), headers: metadata.MD{}}
	useTLS, err := e.take(parameters)
	if err != nil {
		return nil, err
	}
	for _, choose := range options {
		choose(e)
	}
	if e.tls == nil && (useTLS == "true" || useTLS == "" && e.token != "") {
		e.tls = &tls.Config{}
	}
	isLoopback := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
	if e.token != "" {
		e.headers.Set("authorization", "Bearer "+e.token)
	}
	if e.headers["authorization"] != nil && e.tls == nil && !isLoopback {
		return nil, errArgument.Errorf("a token goes without TLS only to a loopback address")
	}
	return e, nil
}

// take reads an address's parameters, and returns the value of use_ssl.
func (e *endpoint) take(parameters string) (useTLS string, _ error) {
	isHeader := regexp.MustCompile(`^[\w.-]+$`).MatchString
	for parameter := range strings.FieldsFuncSeq(parameters, func(r rune) bool { return r == ';' }) {
		key, escaped, found := strings.Cut(parameter, "=")
		value, err := url.PathUnescape(escaped)
		if !found || err != nil || !isHeader(key) {
			return "", errArgument.Errorf("each parameter of an address is KEY=VALUE, with its value escaped as in a URL")
		}
		switch strings.ToLower(key) {
		case "use_ssl":
			if useTLS = strings.ToLower(value); useTLS != "true" && useTLS != "false" {
				return "", errArgument.Errorf("use_ssl is true or false")
			}
		case "token":
			e.token = value
		case "user_id":
			e.user = value
		case "session_id":
			return "", errArgument.Errorf("session_id is not supported: each session on the server belongs to one session here")
		default:
			e.headers.Append(key, value)
		}
	}
	return useTLS, nil
}
