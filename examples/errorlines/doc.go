// Errorlines counts the ERROR lines of a log, and shows the first few. The log may be a file, a folder or a glob.
package main
