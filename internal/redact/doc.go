// Package redact keeps secrets out of what people see: errors, warnings, listings, profiles and the history.
//
// There are two kinds: the value of a key for which IsSecret holds, and the user, password and query of a web address.
// Text need not be valid SQL, since errors and the history quote what is not. In doubt, too much is hidden.
package redact
