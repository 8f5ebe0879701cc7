// Package coding declares the functions that turn bytes into text and back: hex, Base64, character sets, URLs and AES.
// It is part of the engine's inside, and may change.
package coding
