// Package gcs is the store for gs:// paths, on Google Cloud Storage. It speaks the JSON API.
//
// Credentials are Google's application default credentials, unless an option of New or the session's fs.gs.auth.type
// says otherwise. With STORAGE_EMULATOR_HOST set, requests go there, without credentials. Start at store.go.
package gcs
