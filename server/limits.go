package server

import (
	"github.com/flint/flint/types"
)

// What clients may ask of a server. docs/pyspark.md states these.
const (
	// mostMessageBytes is the client's own limit.
	mostMessageBytes = 128 << 20
	// mostNesting bounds the messages inside one another. A step of a DataFrame takes two.
	mostNesting    = 5000
	mostSessions   = 1000
	mostOperations = 256
	// mostUploadBytes bounds what one session has uploaded, and mostCollectedBytes a result that becomes part of a plan.
	mostUploadBytes    = 2 << 30
	mostCollectedBytes = 64 << 20
	mostRemembered     = 10000
)

const errLimit types.ErrorClass = "SERVER_LIMIT_EXCEEDED"

// recent is a set that forgets its oldest members.
type recent[K comparable] struct{ newer, older map[K]bool }

func (r *recent[K]) add(key K) {
	if r.newer == nil || len(r.newer) >= mostRemembered {
		r.newer, r.older = map[K]bool{}, r.newer
	}
	r.newer[key] = true
}

func (r *recent[K]) has(key K) bool { return r.newer[key] || r.older[key] }
