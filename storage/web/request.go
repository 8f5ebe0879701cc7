package web

import (
	"context"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/flint/flint/storage/internal/transport"
	"github.com/flint/flint/storage/store"
)

const mostRedirects = 10

var redirects = []int{
	http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect,
	http.StatusPermanentRedirect,
}

// get returns the first reply that is not a redirect. It follows those itself, since http.Client would pass the URL on
// as a Referer, and quote it in errors.
func (s *Store) get(ctx context.Context, path string, header http.Header) (*http.Response, error) {
	address, err := url.Parse(path)
	if err != nil || !isWeb(address) {
		return nil, store.ErrFailed.Errorf("the path is not a valid URL; write a %% in it as %%25")
	}
	for range mostRedirects + 1 {
		reply, err := s.send(ctx, address, header)
		if err != nil || !slices.Contains(redirects, reply.StatusCode) {
			return reply, err
		}
		transport.Discard(reply)
		address, err = s.follow(address, reply.Header.Get("Location"))
		if err != nil {
			return nil, err
		}
	}
	return nil, store.ErrFailed.Errorf("the server redirects more than %d times", mostRedirects)
}

func isWeb(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != ""
}

func (s *Store) send(ctx context.Context, address *url.URL, header http.Header) (*http.Response, error) {
	// A space would end the request line early, and package url lets one pass in a query.
	address.RawQuery = strings.ReplaceAll(address.RawQuery, " ", "%20")
	request := &http.Request{Method: http.MethodGet, URL: address, Header: header.Clone()}
	request.Header.Set("Accept-Encoding", "identity")
	if address.User != nil {
		password, _ := address.User.Password()
		request.SetBasicAuth(address.User.Username(), password)
	}
	reply, err := s.client.Do(request.WithContext(ctx))
	if err != nil {
		return nil, transport.Failure(ctx, err, "check the URL and the network")
	}
	return reply, nil
}

// follow returns where a redirect leads, if the request may go there. A password goes along only to the same server.
func (s *Store) follow(from *url.URL, location string) (*url.URL, error) {
	to, err := from.Parse(location)
	if err != nil || location == "" || !isWeb(to) {
		return nil, store.ErrFailed.Errorf("the server redirects to something that is not an http or https URL")
	}
	if from.Scheme == "https" && to.Scheme == "http" {
		return nil, store.ErrFailed.Errorf("the server redirects from https to http, which is not safe")
	}
	if to.User == nil && to.Scheme == from.Scheme && to.Host == from.Host {
		to.User = from.User
	}
	if s.allow == nil {
		return to, nil
	}
	// The error of allow may quote what it is given.
	place := url.URL{Scheme: to.Scheme, Host: to.Host, Path: to.Path, RawPath: to.RawPath}
	return to, s.allow(place.String())
}

func refusal(reply *http.Response) error {
	if reply.StatusCode == http.StatusNotFound || reply.StatusCode == http.StatusGone {
		return fs.ErrNotExist
	}
	const advice = "check the URL's password or signature, which may have expired"
	return transport.Refusal{Status: reply.StatusCode}.Err(advice)
}
