// Package commit changes the files of a folder all at once, and durably. It is part of the engine's inside, and may
// change.
//
// New files are written into a hidden stage inside the folder. A commit locks the folder, and puts in place a journal
// that lists the files to move in and to remove: from that moment the change has happened. Whoever locks the folder
// next and finds a journal, reader or writer, completes it first. Start at stage.go, then journal.go.
package commit
