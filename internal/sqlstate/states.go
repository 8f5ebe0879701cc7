package sqlstate

import (
	_ "embed" // for states.txt
	"strings"
	"sync"

	"github.com/flint/flint/types"
)

// General is the state of an error that has none of its own.
const General = "HY000"

// listing has each state, and after it its classes, which are longer. Most are Spark 4.1.2's.
//
//go:embed states.txt
var listing string

var states = sync.OnceValue(func() map[string]string {
	byClass := map[string]string{}
	state := General
	for word := range strings.FieldsSeq(listing) {
		if len(word) == len(General) {
			state = word
		} else {
			byClass[word] = state
		}
	}
	return byClass
})

// Of returns the state of a class, and reports whether there is such a class.
func Of(class types.ErrorClass) (state string, isKnown bool) {
	main, _, _ := strings.Cut(string(class), ".")
	if state, ok := states()[main]; ok {
		return state, true
	}
	return General, strings.HasPrefix(main, "DELTA_")
}
