package variant

import (
	"bytes"
	"strconv"
	"strings"
)

// Path leads into a value. The empty Path leads to the value itself. It serves one goroutine.
type Path []step

// step takes the field with a name, or if that is nil, the element at an index. The index of a field is
// where it was last found, as most objects have the fields of the one before.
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

// Follow sets v to the value that the path leads to in a row of a vector, if there is one. It checks only that value,
// and the way there.
func (p Path) Follow(row []byte, v *Value) (found bool, err error) {
	names, data := Parts(row)
	nameWidth := dictionary(names).width()
	nameCount := unsigned(names, 1, nameWidth)
	namesAt := 1 + (nameCount+2)*nameWidth
	for i := range p {
		s := &p[i]
		isObject := s.name != nil
		if basic := data[0] & 3; basic < basicObject || isObject != (basic == basicObject) {
			return false, nil
		}
		countWidth, idWidth, offsetWidth := widths(data[0])
		if len(data) <= countWidth {
			return false, errValue
		}
		count := unsigned(data, 1, countWidth)
		offsetsAt := 1 + countWidth + count*idWidth
		valuesAt := offsetsAt + (count+1)*offsetWidth
		if valuesAt > len(data) {
			return false, errValue
		}
		found = s.index < count
		if found && isObject {
			id := unsigned(data, 1+countWidth+s.index*idWidth, idWidth)
			at := 1 + (id+1)*nameWidth
			found = id < nameCount && bytes.Equal(s.name,
				names[namesAt+unsigned(names, at, nameWidth):namesAt+unsigned(names, at+nameWidth, nameWidth)])
		}
		if !found && isObject {
			found, err = s.search(Value{names, data})
		}
		if !found {
			return false, err
		}
		start := valuesAt + unsigned(data, offsetsAt+s.index*offsetWidth, offsetWidth)
		if start >= len(data) {
			return false, errValue
		}
		data = data[start:]
	}
	if size := int(plainSizes[data[0]]); size > 0 && size <= len(data) {
		v.names, v.data = names, data
		return true, nil
	}
	*v, err = Metadata{names}.Check(data)
	return err == nil, err
}

// search moves the index to the field with the step's name, in an object whose ids are known to be inside its bytes.
func (s *step) search(object Value) (found bool, _ error) {
	items, names := object.Items(), object.names.count()
	for i := range items.Len {
		if items.id(i) >= names {
			return false, errValue
		}
	}
	at := items.Find(s.name)
	if at >= 0 {
		s.index = at
	}
	return at >= 0, nil
}
