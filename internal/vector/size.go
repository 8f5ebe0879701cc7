package vector

// RowsWithin returns how many rows, from one on, can be copied in so many bytes: all, if they fit; otherwise about half
// as many as would fit, or more; and at least one. A value that rows share counts in full for each.
func (b *Batch) RowsWithin(from int, bytes int64) int {
	if b.CopiedSize(from, b.Len, bytes) <= bytes {
		return b.Len - from
	}
	to := from
	for step := 1; to+step <= b.Len; step *= 2 {
		bytes -= b.CopiedSize(to, to+step, bytes)
		if bytes < 0 {
			break
		}
		to += step
	}
	return max(to-from, 1)
}

// CopiedSize returns about the bytes that a copy of some rows takes. It stops counting once they are over most.
func (b *Batch) CopiedSize(from, to int, most int64) (size int64) {
	for i := 0; i < len(b.Columns) && size <= most; i++ {
		size += b.Columns[i].copiedSize(from, to, most-size)
	}
	return size
}

func (v *Vector) copiedSize(from, to int, most int64) (size int64) {
	rows := int64(to - from)
	switch {
	case v.layout < Views:
		return rows * int64(v.layout.Width())
	case v.Encoding == Constant:
		return rows * v.storedSize(0, 1, most)
	case v.Encoding == Flat:
		return v.storedSize(from, to, most)
	}
	if v.layout == Views {
		// Looking up each row's length costs as much as hashing it, so short strings all count as the longest.
		const short, moderate = 80, 512
		if each := v.Dictionary.largestEntry(); each <= short || each <= moderate && rows*each <= most/4 {
			return rows * each
		}
	}
	for _, code := range v.Codes()[from:to] {
		size += v.Dictionary.Values.storedSize(int(code), int(code)+1, most-size)
		if size > most {
			break
		}
	}
	return size
}

// storedSize is copiedSize for positions among the stored values.
func (v *Vector) storedSize(from, to int, most int64) int64 {
	size := int64(to-from) * int64(v.layout.Width())
	switch {
	case v.layout == Views && len(v.Buffers) > 0:
		for _, view := range Values[View](v)[from:to] {
			size += int64(view.Len)
		}
	case v.layout == Fields:
		for _, child := range v.Children {
			size += child.storedSize(from, to, most-size)
		}
	case v.layout == Spans:
		for _, span := range Values[Span](v)[from:to] {
			for _, child := range v.Children {
				size += child.storedSize(int(span.Offset), int(span.Offset+span.Len), most-size)
			}
			if size > most {
				break
			}
		}
	}
	return size
}

// largestEntry returns the most that a copy of one of a dictionary's strings takes.
func (d *Dictionary) largestEntry() int64 {
	if len(d.Values.Buffers) > 0 && d.longest.Load() == 0 {
		var longest uint32
		for _, view := range Values[View](d.Values) {
			longest = max(longest, view.Len)
		}
		d.longest.Store(int64(longest) + 1)
	}
	return int64(Views.Width()) + d.longest.Load()
}
