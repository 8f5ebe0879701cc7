package engine

import (
	"cmp"
	"slices"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/logical/unresolved"
)

func (st *statement) set(n *unresolved.Set) error {
	if n.Value != nil {
		if err := st.Set(n.Key, *n.Value); err != nil {
			return err
		}
	}
	settings, keys := st.Settings(), []string{n.Key}
	var rows [][]string
	if n.Verbose {
		for _, d := range conf.Declarations() {
			value, _ := settings.Text(d.Name)
			rows = append(rows, []string{d.Name, value, d.Doc})
		}
		return st.giveText([]string{"key", "value", "meaning"}, rows...)
	}
	if n.Key == "" {
		keys = settings.Changed()
	}
	for _, key := range keys {
		value, ok := settings.Text(key)
		if !ok {
			value = "<undefined>"
		}
		rows = append(rows, []string{key, value})
	}
	return st.giveText([]string{"key", "value"}, rows...)
}

// Set changes a setting for the statements that start from now on.
func (s *Session) Set(key, value string) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settings, err = s.settings.With(key, value)
	return err
}

// reset goes back to what the session was opened with.
func (st *statement) reset(n *unresolved.Reset) (err error) {
	st.mu.Lock()
	if n.Key == "" {
		st.settings = st.opening
	} else if st.settings = st.settings.Without(n.Key); slices.Contains(st.opening.Changed(), n.Key) {
		value, _ := st.opening.Text(n.Key)
		st.settings, err = st.settings.With(n.Key, value)
	}
	st.mu.Unlock()
	return cmp.Or(err, st.give(nil, nil))
}
