package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/types"
)

const errFixedSetting types.ErrorClass = "CANNOT_MODIFY_CONFIG"

func (st *statement) set(n *unresolved.Set) error {
	if _, _, isVariable := st.locate(strings.Split(n.Key, "."), nil); isVariable && n.Value != nil {
		return (types.UnsupportedFeature + ".SET_VARIABLE_USING_SET").Errorf("%s is a variable, which SET VAR changes", n.Key)
	}
	if n.Value != nil {
		if err := st.checkChangeable(n.Key); err != nil {
			return err
		}
		if err := st.Set(n.Key, *n.Value); err != nil {
			return err
		}
		for _, warning := range st.Warnings(n.Key) {
			st.warn(warning)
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
		shown := "<undefined>"
		if ok {
			shown = redact.Value(key, value)
		}
		rows = append(rows, []string{redact.SQL(key), shown}) // with : for =, a value is a part of its key
	}
	return st.giveText([]string{"key", "value"}, rows...)
}

// checkChangeable keeps a statement inside a fence from sending the session's credentials elsewhere, or taking others.
func (st *statement) checkChangeable(key string) error {
	if st.Stores.IsFenced() && (conf.IsStoreKey(key) || strings.HasPrefix(key, conf.CatalogPrefix)) {
		return errFixedSetting.Errorf("%s cannot be changed, as this session is allowed only some paths; "+
			"set it when the session is opened", redact.SQL(key))
	}
	return nil
}

// Set changes a setting for the statements that start from now on.
func (s *Session) Set(key, value string) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settings, err = s.settings.With(key, value)
	return err
}

// Warnings says which of some keys are set to values that will not have their effect.
func (s *Session) Warnings(keys ...string) (warnings []string) {
	settings := s.Settings()
	for _, key := range keys {
		if key == conf.ExcludedRules.Name {
			warnings = append(warnings, optimizer.ExclusionWarnings(settings)...)
		} else if warning := settings.Warning(key); warning != "" {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// reset goes back to what the session was opened with.
func (st *statement) reset(n *unresolved.Reset) (err error) {
	if err := st.checkChangeable(n.Key); err != nil {
		return err
	}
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
