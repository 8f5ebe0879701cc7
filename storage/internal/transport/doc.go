// Package transport is the HTTP that all network stores share: a client made for many large requests at once, and the
// named errors that its failures become. No error made here repeats a URL or a server's text, which can hold secrets.
//
// It is the engine's inside, and may change.
package transport
