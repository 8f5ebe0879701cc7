package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/storage/store"
)

// Failure names the error of a request that got no whole reply. The advice says where the address came from.
func Failure(ctx context.Context, err error, advice string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	unreachable := func(reason string) error { return store.ErrUnreachable.Errorf("%s; %s", reason, advice) }
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return unreachable("there is no host named " + lookup.Name)
	}
	if invalid, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return unreachable(invalid.Error())
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return unreachable("the server does not speak HTTPS")
	}
	operation, isNetwork := errors.AsType[*net.OpError](err)
	if isNetwork && (operation.Op == "dial" || operation.Op == "proxyconnect") {
		return store.Transient(unreachable(operation.Error()))
	}
	if late, ok := errors.AsType[net.Error](err); ok && late.Timeout() {
		return store.Transient(unreachable("the server did not answer in time"))
	}
	if isNetwork {
		return store.Transient(store.ErrFailed.Errorf("the connection broke: %v", operation))
	}
	return store.Transient(store.ErrFailed.Errorf("the reply was cut short, or is malformed"))
}

// Refusal is a reply that reports an error.
type Refusal struct {
	Status int
	// Code is the service's name for the error, if it gave one.
	Code string
}

var plainCode = lazy.Regexp(`^[A-Za-z][A-Za-z0-9_.]{0,63}$`)

// String returns the status, and the code if that is one word.
func (r Refusal) String() string {
	name := http.StatusText(r.Status)
	if plainCode().MatchString(r.Code) {
		name = r.Code
	}
	return strings.TrimSpace(fmt.Sprintf("%d %s", r.Status, name))
}

// Err returns the error for a refusal that means the same in every store. The advice is for a denied request.
func (r Refusal) Err(advice string) error {
	failed := store.ErrFailed.Errorf("the server answered %s", r)
	switch r.Status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return r.Denied(advice)
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway,
		http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return store.Transient(failed)
	}
	return failed
}

// Denied returns the refusal as a store.ErrDenied.
func (r Refusal) Denied(advice string) error {
	return store.ErrDenied.Errorf("the server answered %s; %s", r, advice)
}

// Changed returns the error for a read that found another version than the one it is pinned to.
func Changed() error {
	return store.ErrChanged.Errorf("the file was replaced while it was being read; run the query again")
}
