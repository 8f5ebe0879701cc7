package conf

import (
	"strings"
)

// storeKey returns a key as a store knows it, and whether it is one of theirs. Spark hands Hadoop the keys that start
// with spark.hadoop, and a session's own.
func storeKey(key string) (string, bool) {
	key = strings.TrimPrefix(key, "spark.hadoop.")
	return key, strings.HasPrefix(key, "fs.")
}

// IsStoreKey reports whether a key is one of those that StoreSettings returns.
func IsStoreKey(key string) bool {
	_, ok := storeKey(key)
	return ok
}

// StoreSettings returns the settings for stores, by Hadoop's keys. A key without the prefix wins, as in Spark.
func StoreSettings(s Settings) map[string]string {
	found := map[string]string{}
	for key, value := range s.values {
		bare, ok := storeKey(key)
		_, isOverridden := s.values[bare]
		if ok && (bare == key || !isOverridden) {
			found[bare] = value
		}
	}
	return found
}
