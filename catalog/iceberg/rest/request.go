package rest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/types"
)

// The errors of requests.
const (
	// ErrConflict tells that a requirement was not met, or that something exists already.
	ErrConflict types.ErrorClass = "CATALOG_CONFLICT"
	// ErrNoAnswer tells that a request may or may not have been carried out.
	ErrNoAnswer types.ErrorClass = "CATALOG_UNAVAILABLE"
	errDenied   types.ErrorClass = "CATALOG_ACCESS_DENIED"
	errNotFound types.ErrorClass = "CATALOG_RESOURCE_NOT_FOUND"
	errRefused  types.ErrorClass = "CATALOG_REQUEST_REFUSED"
)

const (
	mostTries       = 4
	mostAnswerBytes = 512 << 20
)

type request struct {
	method, path string
	query        url.Values
	// body is JSON, or nil.
	body []byte
}

// nothing is the answer to a request whose answer does not matter.
type nothing struct{}

func (*nothing) UnmarshalJSON([]byte) error { return nil }

// call is send for a path below the catalog's prefix. What is not found there is a namespace, unless its caller knows better.
func call[T any](ctx context.Context, c *Client, r request) (answer T, _ error) {
	config, err := c.configured(ctx)
	if err != nil {
		return answer, err
	}
	if prefix := strings.Trim(config["prefix"], "/"); prefix != "" {
		r.path = prefix + "/" + r.path
	}
	answer, err = send[T](ctx, c, r)
	return answer, renamed(err, errNotFound, warehouse.ErrNoDatabase)
}

func send[T any](ctx context.Context, c *Client, r request) (answer T, _ error) {
	status := 0
	for try := 1; ; try++ {
		token, err := c.bearer(ctx, status == http.StatusUnauthorized)
		if err != nil {
			return answer, err
		}
		var body []byte
		status, body, err = c.exchange(ctx, r, token)
		switch {
		case ctx.Err() != nil && r.method == http.MethodGet:
			return answer, ctx.Err()
		case err != nil:
			err = ErrNoAnswer.Errorf("the catalog %s did not answer: %s", c.name, c.shown(err.Error()))
		case status >= http.StatusMultipleChoices:
			err = c.failure(status, body)
		case len(body) == 0 && r.method != http.MethodGet:
			return answer, nil
		case json.Unmarshal(body, &answer) != nil:
			return answer, ErrNoAnswer.Errorf("the catalog %s did not answer as an Iceberg REST catalog does; check its uri", c.name)
		default:
			return answer, nil
		}
		mayBeStale := status == http.StatusUnauthorized && try == 1 && c.settings["credential"] != ""
		mayPass := status == http.StatusTooManyRequests || r.method == http.MethodGet && errors.Is(err, ErrNoAnswer)
		if try == mostTries || !mayBeStale && !mayPass {
			return answer, err
		}
		Pause(ctx, rand.N(100*time.Millisecond<<try))
	}
}

// Pause waits for some time, or until a context ends.
func Pause(ctx context.Context, wait time.Duration) {
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
}

func (c *Client) exchange(ctx context.Context, r request, token string) (status int, body []byte, _ error) {
	address := c.root + r.path
	if len(r.query) > 0 {
		address += "?" + r.query.Encode()
	}
	sent, err := http.NewRequestWithContext(ctx, r.method, address, bytes.NewReader(r.body))
	if err != nil {
		return 0, nil, err
	}
	sent.Header.Set("Content-Type", "application/json")
	sent.Header.Set("X-Iceberg-Access-Delegation", "vended-credentials")
	for key, value := range c.settings {
		if header, ok := strings.CutPrefix(key, "header."); ok {
			sent.Header.Set(header, value)
		}
	}
	if token != "" {
		sent.Header.Set("Authorization", "Bearer "+token)
	}
	answer, err := c.http.Do(sent)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = answer.Body.Close() }()
	body, err = io.ReadAll(http.MaxBytesReader(nil, answer.Body, mostAnswerBytes))
	return answer.StatusCode, body, err
}

func (c *Client) failure(status int, body []byte) error {
	var answer struct {
		Error struct{ Message string }
	}
	_ = json.Unmarshal(body, &answer) // a proxy may answer with anything
	class := errRefused
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		class = errDenied
	case status == http.StatusNotFound:
		class = errNotFound
	case status == http.StatusConflict:
		class = ErrConflict
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		class = ErrNoAnswer
	}
	return class.Errorf("the catalog %s answered %d: %s", c.name, status, c.shown(cmp.Or(answer.Error.Message, http.StatusText(status))))
}

// renamed gives an error of one class another.
func renamed(err error, from, to types.ErrorClass) error {
	if named, ok := errors.AsType[*types.Error](err); ok && named.Class == from {
		return to.Errorf("%s", named.Message)
	}
	return err
}
