package azure

import (
	"context"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/flint/flint/storage/internal/transport"
	"github.com/flint/flint/storage/store"
)

// credentialsTimeout bounds a source that hangs. Where there is no source, the chain ends much sooner.
const credentialsTimeout = 10 * time.Second

// client reaches one container.
type client struct {
	*container.Client
	name      string
	anonymous bool
}

func (s *Store) client(authority string) (*client, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.clients[authority]; ok {
		return known, nil
	}
	found, name, err := s.options.resolve(authority)
	if err != nil {
		return nil, err
	}
	found, err = s.settings.apply(found, name)
	if err != nil {
		return nil, err
	}
	api, err := s.connect(found, name)
	if err != nil {
		return nil, err
	}
	s.clients[authority] = &client{Client: api, name: name, anonymous: found.anonymous}
	return s.clients[authority], nil
}

func (s *Store) connect(a account, name string) (*container.Client, error) {
	address := a.endpoint + "/" + name
	options := &container.ClientOptions{}
	options.Transport = s.http
	options.Retry.MaxRetries = -1
	switch {
	case a.anonymous:
		return container.NewClientWithNoCredential(address, options)
	case a.key != "":
		key, err := container.NewSharedKeyCredential(a.name, a.key)
		if err != nil || a.name == "" {
			return nil, store.ErrNoCredentials.Errorf("an account key must be in base64, and have an account's name")
		}
		return container.NewClientWithSharedKeyCredential(address, key, options)
	case a.signature != "":
		query, err := url.ParseQuery(strings.TrimPrefix(strings.TrimSpace(a.signature), "?"))
		if err != nil {
			return nil, store.ErrNoCredentials.Errorf("the shared access signature is not the query part of a URL")
		}
		return container.NewClientWithNoCredential(address+"?"+query.Encode(), options)
	case !strings.HasPrefix(address, "https:"):
		return nil, store.ErrNoCredentials.Errorf("a token is sent only over HTTPS; %s", credentialsAdvice)
	}
	return container.NewClient(address, s.credential, options)
}

// defaultCredential is Azure's chain of credentials, loaded at first use, with errors that have a name and no secrets.
type defaultCredential func() (*azidentity.DefaultAzureCredential, error)

func newDefaultCredential(http *transport.Client) defaultCredential {
	return sync.OnceValues(func() (*azidentity.DefaultAzureCredential, error) {
		options := &azidentity.DefaultAzureCredentialOptions{}
		options.Transport = http
		options.Retry = policy.RetryOptions{MaxRetries: 2, RetryDelay: 200 * time.Millisecond}
		return azidentity.NewDefaultAzureCredential(options)
	})
}

func (load defaultCredential) GetToken(
	ctx context.Context, request policy.TokenRequestOptions,
) (azcore.AccessToken, error) {
	chain, err := load()
	if err != nil {
		return azcore.AccessToken{}, store.ErrNoCredentials.Errorf("%v", err)
	}
	ctx, cancel := context.WithTimeout(ctx, credentialsTimeout)
	defer cancel()
	token, err := chain.GetToken(ctx, request)
	if err != nil {
		return token, store.ErrNoCredentials.Errorf("found no valid Azure credentials; %s", credentialsAdvice)
	}
	return token, nil
}
