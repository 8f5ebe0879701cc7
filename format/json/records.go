package json

import (
	"bytes"

	"github.com/flint/flint/format/text"
)

// records finds the values that become rows: those at the top, or the items of an array that is there.
//
// As Spark reads JSON, a record is a line or a file, only its first value counts, and a fault spoils all of it.
// Detection, and a file too large to hold, take a flow of values instead, in which a fault in the syntax is final.
type records struct {
	cursor
	format *decoding
	// flow is set for the second way, and lines if a record is a line.
	flow, lines bool
	// inArray is set among the items of a top-level array, and pending if one has been begun.
	inArray, pending bool
	finished         bool // the one value of a file has been read
	// start and end enclose the present record.
	start, end int
	// following is where the next one starts.
	following int
}

func (f *decoding) newRecords(doc *text.Document) records {
	lines := !doc.Sequential
	return records{cursor: cursor{syntax: f.syntax}, format: f, lines: lines, flow: f.Settings.Detect && (!lines || f.Settings.Mode == text.FailFast)}
}

// next moves the cursor to the value of the next row, if the chunk has one. The cursor may already have a fault.
func (r *records) next(chunk *text.Chunk) bool {
	if r.comments && chunk.At == 0 {
		chunk.Data = r.withoutComments(chunk.Data)
	}
	if r.flow = r.flow || !r.lines && !chunk.Last; r.flow {
		return r.nextInFlow(chunk)
	}
	for {
		if r.inArray {
			if r.inArray = r.more(']'); r.inArray {
				return true
			}
			chunk.At = r.following
		}
		if !r.nextRecord(chunk) {
			return false
		} else if r.peek() != '[' || r.format.variantColumn != "" {
			return true
		}
		open := r.at
		for more := r.enter(']'); more; more = r.more(']') {
			if r.peek() != '{' {
				r.expected("an object")
			}
			r.skip()
		}
		if r.fault != "" {
			return true
		}
		if r.at = open; r.enter(']') {
			r.inArray, chunk.At = true, r.start
			return true
		}
	}
}

// nextRecord narrows the cursor to the next line that is not blank or, if a record is a file, to the rest of the chunk.
func (r *records) nextRecord(chunk *text.Chunk) bool {
	for chunk.At < len(chunk.Data) {
		r.cursor = cursor{data: chunk.Data, at: chunk.At, scratch: r.scratch, syntax: r.syntax}
		if r.format.Settings.LineEnd != nil {
			r.start = chunk.At
			r.end, r.following = r.format.Settings.NextLine(r.data, r.start)
		} else {
			r.peek()
			r.start = chunk.At + text.CutLines(r.data[chunk.At:r.at])
			r.end = len(r.data)
			if r.lines {
				r.end = text.LineEnd(r.data, r.at)
			}
			r.following = r.end
		}
		r.data = r.data[:r.end]
		chunk.At = r.following
		if r.peek(); r.at < r.end {
			return true
		}
	}
	return false
}

// nextInFlow relies on a chunk ending only between values, or after the comma between two items.
func (r *records) nextInFlow(chunk *text.Chunk) bool {
	r.data, r.at = chunk.Data, chunk.At
	for !r.finished {
		if r.pending {
			r.pending = false
			r.inArray = r.more(']')
			r.finished = !r.inArray && !r.format.Settings.Detect
		}
		first := r.peek()
		if r.fault == "" && (r.finished || r.at == len(r.data) && (!chunk.Last || !r.inArray)) {
			break
		} else if first == '[' && !r.inArray && (r.format.variantColumn == "" || r.format.Settings.Detect) {
			r.inArray = r.enter(']')
			continue
		}
		r.start, r.pending, r.finished = r.at, r.inArray, !r.inArray && !r.format.Settings.Detect
		return true
	}
	chunk.At = len(chunk.Data)
	return false
}

// finish ends a row, and returns the text of its record. It gives an error for a fault that cannot be set aside.
func (r *records) finish(chunk *text.Chunk) ([]byte, error) {
	if r.flow {
		if r.end, chunk.At = r.at, r.at; r.inArray && r.at == len(r.data) {
			r.expected("a comma")
		}
		if r.fault != "" {
			return nil, r.syntaxError(chunk)
		}
	}
	return chunk.Data[r.start:r.end], nil
}

func (r *records) syntaxError(chunk *text.Chunk) error {
	if r.fault == tooDeep {
		return chunk.Errorf(text.ErrLimit, r.faultAt, "%s", r.fault)
	}
	return chunk.Errorf(text.ErrMalformed, r.faultAt, "%s", r.fault)
}

// cutValues returns the length of the whole values, or items of a top-level array, at the start of some text. The
// text may start inside such an array.
func cutValues(data []byte) (whole int) {
	depth := 0 // of all but that array
	for at := 0; at < len(data); at++ {
		switch b := data[at]; b {
		case '"', '\'':
			at = stringEnd(data, at)
		case '{':
			if depth++; depth == 1 && at > 0 && !opensArray(data[:at]) {
				whole = at
			}
		case '[':
			if depth > 0 {
				depth++
			}
		case '}', ']':
			depth = max(0, depth-1)
		}
	}
	return whole
}

// opensArray reports whether the last thing in some text is the start of an array.
func opensArray(before []byte) bool { return bytes.HasSuffix(bytes.TrimSpace(before), []byte("[")) }
