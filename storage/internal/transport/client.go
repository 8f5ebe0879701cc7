package transport

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	dialTimeout   = 3 * time.Second
	tlsTimeout    = 5 * time.Second
	headerTimeout = 10 * time.Second
	// stallTimeout ends a connection on which no byte moves either way, so that no body hangs.
	stallTimeout = 30 * time.Second
	idleTimeout  = 20 * time.Second
	mostIdle     = 128
	bufferSize   = 64 << 10
)

// Client sends requests, and follows no redirect.
type Client struct{ transport *http.Transport }

// NewClient returns a client with connections of its own. A nil config trusts the system's authorities.
func NewClient(config *tls.Config) *Client {
	// HTTP/2 would put all requests on one connection, which is slower than many.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &Client{&http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           dial,
		Protocols:             &protocols,
		TLSClientConfig:       config,
		TLSHandshakeTimeout:   tlsTimeout,
		ResponseHeaderTimeout: headerTimeout,
		IdleConnTimeout:       idleTimeout,
		MaxIdleConns:          4 * mostIdle,
		MaxIdleConnsPerHost:   mostIdle,
		DisableCompression:    true,
		ReadBufferSize:        bufferSize,
	}}
}

// Do sends one request. Its body is not read after Do returns, so the caller may reuse the memory behind it.
func (c *Client) Do(request *http.Request) (*http.Response, error) {
	if request.Body != nil && request.Body != http.NoBody {
		body := &lentBody{ReadCloser: request.Body}
		defer body.takeBack()
		request = request.WithContext(request.Context())
		request.Body = body
		request.GetBody = nil
	}
	return c.transport.RoundTrip(request)
}

// CloseIdle drops the connections that are not in use.
func (c *Client) CloseIdle() { c.transport.CloseIdleConnections() }

// Discard closes the body of a reply. It reads a short one first, so that the connection can serve again.
func Discard(reply *http.Response) {
	if reply.ContentLength > 0 && reply.ContentLength <= bufferSize {
		_, _ = io.Copy(io.Discard, reply.Body)
	}
	_ = reply.Body.Close()
}

// lentBody guards against net/http, which goes on sending a body after an early reply.
type lentBody struct {
	io.ReadCloser
	mu        sync.Mutex
	takenBack bool
}

func (b *lentBody) Read(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.takenBack {
		return 0, io.EOF
	}
	return b.ReadCloser.Read(p)
}

func (b *lentBody) takeBack() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.takenBack = true
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	conn, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return watchedConn{conn}, nil
}

// watchedConn moves both deadlines with each call, since a read waits all the while that a long body is written.
type watchedConn struct{ net.Conn }

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout)) // It fails only on a closed connection, which Read reports.
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout))
	return c.Conn.Write(p)
}
