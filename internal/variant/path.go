package variant

import (
	"strconv"
	"strings"
)

// Path leads into a value. The empty Path leads to the value itself.
type Path []step

// step takes the field with a name, or if that is nil, the element at an index.
type step struct {
	name  []byte
	index int
}

// ParsePath reads a $ and then any of .name, ['name'], ["name"] and [index].
func ParsePath(text string) (path Path, ok bool) {
	rest, ok := strings.CutPrefix(text, "$")
	for ok && rest != "" {
		var next step
		next, rest, ok = cutStep(rest)
		path = append(path, next)
	}
	return path, ok
}

func cutStep(text string) (_ step, rest string, ok bool) {
	switch {
	case text[0] == '.':
		end := 1 + strings.IndexAny(text[1:], ".[")
		if end == 0 {
			end = len(text)
		}
		return step{name: []byte(text[1:end])}, text[end:], end > 1
	case strings.HasPrefix(text, "['"), strings.HasPrefix(text, `["`):
		name, rest, _ := strings.Cut(text[2:], text[1:2])
		rest, ok = strings.CutPrefix(rest, "]")
		return step{name: append([]byte{}, name...)}, rest, ok
	case text[0] == '[':
		digits, rest, ok := strings.Cut(text[1:], "]")
		index, err := strconv.ParseUint(digits, 10, 31)
		return step{index: int(index)}, rest, ok && err == nil
	}
	return step{}, "", false
}

// Follow returns the value that the path leads to, if there is one.
func (p Path) Follow(v Value) (_ Value, found bool) {
	var items Items
	for _, s := range p {
		wanted := byte(basicObject)
		if s.name == nil {
			wanted = basicArray
		}
		if v.data[0]&3 != wanted {
			return v, false
		}
		items.open(v)
		at := s.index
		if s.name != nil {
			at = items.Find(s.name)
		}
		if at < 0 || at >= items.Len {
			return v, false
		}
		v = items.At(at)
	}
	return v, true
}
