// Package deltalake runs the Python package of that name, the peer for Delta tables, in a process of its own.
//
// The process speaks as the shell does with the format json-strings. It reads Python code up to a line that is only a
// semicolon, and answers with a line of JSON: an error, or the value of the last expression as rows of text. The code
// may use what serve.py defines, and what earlier code has.
package deltalake
