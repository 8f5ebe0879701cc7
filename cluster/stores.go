package cluster

import (
	"maps"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/storage/store"
)

// reach is the stores of an executor.
type reach struct {
	stores  []store.Store
	secrets map[string]string
}

// Store lets an executor read the URLs of a store, such as s3.New(). It is for [Serve] and [MainWith]. The executor
// has credentials of its own: it is sent the session's settings for stores, but not those that are secret.
func Store(s store.Store) Option {
	return func(o *options) { o.reach.stores = append(o.reach.stores, s) }
}

// secretsOf returns the settings for stores that tasks do not carry.
func secretsOf(settings conf.Settings) map[string]string {
	secrets := conf.StoreSettings(settings)
	maps.DeleteFunc(secrets, func(key, _ string) bool { return !redact.IsSecret(key) })
	return secrets
}

func withStores(stores []store.Store, secrets map[string]string) Option {
	return func(o *options) {
		o.reach.stores = stores
		o.reach.secrets = secrets
	}
}

// openStores returns those of an executor. They have no fence, since the driver has checked each path that it sends.
func (o *options) openStores() (*storage.Stores, error) {
	var all []store.Store
	for _, s := range o.reach.stores {
		if s == nil {
			return nil, errArgument.Errorf("a store is nil")
		}
		if configurable, ok := s.(store.Configurable); ok {
			s = storeWithSecrets{configurable, o.reach.secrets}
		}
		all = append(all, s)
	}
	return storage.NewStores(all, nil)
}

// storeWithSecrets adds the executor's secrets to the settings that come with tasks.
type storeWithSecrets struct {
	store.Configurable
	secrets map[string]string
}

func (s storeWithSecrets) Configure(config store.Config) (store.Store, error) {
	config.Settings = maps.Clone(config.Settings)
	maps.Copy(config.Settings, s.secrets)
	return s.Configurable.Configure(config)
}
