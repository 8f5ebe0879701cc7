package callsite

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"

	"github.com/flint/flint/types"
)

const module = "github.com/flint/flint"

// Site is the top of a stack, as program counters that only an error resolves. The zero Site is no place.
type Site struct{ stack *[depth]uintptr }

// depth is more than the calls that the root package makes between a program and Here.
const depth = 10

// Here returns the site of the call that led to its caller.
func Here() Site {
	const ownFrames = 3 // Callers, Here, and its caller
	stack := new([depth]uintptr)
	runtime.Callers(ownFrames, stack[:])
	return Site{stack}
}

// IsKnown reports whether the site came from Here.
func (s Site) IsKnown() bool { return s.stack != nil }

// Blame returns a named error with the site's file and line before its message. Any other, such as a context's, stays
// as it is.
func (s Site) Blame(err error) error {
	named, isNamed := errors.AsType[*types.Error](err)
	place := s.place()
	if !isNamed || place == "" {
		return err
	}
	if _, isOutermost := err.(*types.Error); !isOutermost {
		return fmt.Errorf("%s: %w", place, err)
	}
	blamed := *named
	blamed.Message = place + ": " + named.Message
	return &blamed
}

// place returns the first line outside the root package, with its file's folder, or "" if that is of no use.
func (s Site) place() string {
	if !s.IsKnown() {
		return ""
	}
	frames := runtime.CallersFrames(s.stack[:])
	frame, more := frames.Next()
	for more && strings.HasPrefix(frame.Function, module+".") {
		frame, more = frames.Next()
	}
	// The shell and the driver only pass on SQL that was written elsewhere.
	isRelay := strings.HasPrefix(frame.Function, module+"/cmd/") || strings.HasPrefix(frame.Function, module+"/sqldriver.")
	if isRelay || frame.File == "" {
		return ""
	}
	folder, file := path.Split(frame.File)
	return fmt.Sprintf("%s:%d", path.Join(path.Base(folder), file), frame.Line)
}
