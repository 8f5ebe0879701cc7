package text

// CellReader reads the text of one value, rather than a file, into a row of the vector that it was made for. It reports
// whether the text was well formed; if not, the row holds what could be read. It serves one goroutine.
type CellReader func(text []byte, row int) bool
