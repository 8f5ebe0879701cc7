// Totals writes some sales to the folder sales, joins them with a slice, and reads the totals back in two ways.
package main
