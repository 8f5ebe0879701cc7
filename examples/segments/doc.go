// Segments defines an RDD of its own, over segments of a text file, and finds the longest line with it.
package main
