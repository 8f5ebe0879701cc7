package format

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/storage"
)

// Skipper decides which files a read may do without, and warns of each once. Nil skips none. It is safe for
// concurrent use.
type Skipper struct {
	corrupt, missing bool
	warn             func(message string)
	warned           sync.Map // by path
}

// NewSkipper follows ignoreCorruptFiles and ignoreMissingFiles: the options of a read, or else the session's settings.
func NewSkipper(o *Options, session conf.Settings, warn func(message string)) *Skipper {
	s := &Skipper{
		corrupt: o.Bool("ignoreCorruptFiles", conf.IgnoreCorruptFiles.Get(session)),
		missing: o.Bool("ignoreMissingFiles", conf.IgnoreMissingFiles.Get(session)),
		warn:    warn,
	}
	if !s.corrupt && !s.missing {
		return nil
	}
	return s
}

// String tells apart the skippers that give different rows.
func (s *Skipper) String() string {
	if s == nil {
		return ""
	}
	return fmt.Sprintf("skip corrupt=%t missing=%t", s.corrupt, s.missing)
}

// SkipsCorrupt reports whether a damaged file is passed over.
func (s *Skipper) SkipsCorrupt() bool { return s != nil && s.corrupt }

// Filter returns an error that was met in a file, or nil if the rest of that file is to be skipped.
func (s *Skipper) Filter(file storage.File, err error) error {
	if s == nil || err == nil {
		return err
	}
	var reason string
	switch {
	case s.missing && errors.Is(err, storage.ErrGone):
		reason = "ignoreMissingFiles"
	case s.corrupt && isDamage(file, err):
		reason = "ignoreCorruptFiles"
	default:
		return err
	}
	if _, again := s.warned.LoadOrStore(file.Path, true); !again {
		s.warn(fmt.Sprintf("rows of %s were skipped, as %s allows: %v", file.Path, reason, err))
	}
	return nil
}

// isDamage reports whether an error lies in a file's bytes: not in the query, in access to the file, or in a change
// to it since it was listed.
func isDamage(file storage.File, err error) bool {
	if !errors.Is(err, storage.ErrRead) && !errors.Is(err, ErrFooter) {
		return false
	}
	input, err := file.Open(context.Background()) // which makes no request
	if err != nil {
		return false
	}
	_ = input.Close()
	return true
}
