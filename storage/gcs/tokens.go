package gcs

import (
	"context"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	"golang.org/x/sync/singleflight"

	"github.com/flint/flint/storage/store"
)

const (
	// scope is wider than storage, since credentials that impersonate an account need that.
	scope = "https://www.googleapis.com/auth/cloud-platform"
	// credentialsTimeout bounds a source that hangs.
	credentialsTimeout = 8 * time.Second
	credentialsAdvice  = "name a key file in GOOGLE_APPLICATION_CREDENTIALS, or run gcloud auth application-default " +
		"login; to read a public bucket, set " + authTypeKey + " to UNAUTHENTICATED"
)

// tokens gets access tokens, and keeps each until it expires.
type tokens struct {
	keyFile string
	current atomic.Pointer[oauth2.Token]
	renewal singleflight.Group
}

// get waits for a renewal in the background, as package oauth2 takes no context for one token.
func (t *tokens) get(ctx context.Context) (*oauth2.Token, error) {
	if token := t.current.Load(); token.Valid() {
		return token, nil
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(credentialsTimeout):
		return nil, store.ErrNoCredentials.Errorf("no source of Google credentials answered; %s", credentialsAdvice)
	case result := <-t.renewal.DoChan("", func() (any, error) { return nil, t.renew() }):
		return t.current.Load(), result.Err
	}
}

// renew leaves the causes out of its errors, as they can quote a key or a token.
func (t *tokens) renew() error {
	client := &http.Client{
		Timeout:   credentialsTimeout,
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
	}
	credentials, err := t.find(context.WithValue(context.Background(), oauth2.HTTPClient, client))
	if err != nil {
		return store.ErrNoCredentials.Errorf("found no valid Google credentials; %s", credentialsAdvice)
	}
	token, err := credentials.TokenSource.Token()
	if err != nil {
		return store.ErrNoCredentials.Errorf("got no token for the Google credentials; %s", credentialsAdvice)
	}
	t.current.Store(token)
	return nil
}

func (t *tokens) find(ctx context.Context) (*google.Credentials, error) {
	if t.keyFile == "" {
		return google.FindDefaultCredentials(ctx, scope)
	}
	key, err := os.ReadFile(t.keyFile)
	if err != nil {
		return nil, err
	}
	return google.CredentialsFromJSONWithType(ctx, key, google.ServiceAccount, scope)
}
