// Package profile makes the page that shows where the time of a query or job went. It is part of the engine's inside,
// and may change.
//
// A Run becomes a Page, which is plain data. That is put as JSON in one HTML file, whose script draws it. The script
// sets only text, never markup, and the file's policy lets nothing else run or load. Start at page.go, then page.js.
package profile
