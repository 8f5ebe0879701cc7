// Package xml reads and writes single XML documents, for SQL's functions; it is no format of files. It is part of the
// engine's inside, and may change.
//
// A document becomes a tree (tree.go), which XPath walks, or which is read as a struct. No entity is known but the five
// that XML defines, so a document can neither name a file nor grow as it is read.
package xml
