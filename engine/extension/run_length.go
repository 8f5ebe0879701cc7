package extension

// runLength is how many of a user's values are encoded together. Their size is not known before that, so it starts
// small, and follows the size of the run before.
type runLength struct{ rows, most int }

func newRunLength(most int) *runLength {
	const first = 8
	return &runLength{rows: min(first, most), most: most}
}

// observe takes the bytes of one value, on average, in the latest run.
func (l *runLength) observe(bytesPerRow int64) {
	const runBytes, growth = 512 << 10, 8
	l.rows = max(min(growth*l.rows, l.most, int(runBytes/max(bytesPerRow, 1))), 1)
}
